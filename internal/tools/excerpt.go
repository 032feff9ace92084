package tools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/seen"
	"fsu/internal/text"
)

// A selection says which part of a file to read, and how to print it.
type selection struct {
	first, count int   // count lines from line first, which starts at 1
	asked        int   // the lines asked for, if count is only our own limit
	fromEnd      bool  // the last count lines instead
	skip         int64 // bytes to pass over at the start
	charset      encoding.Encoding
	numbered     bool
	// room bounds the printed text, as a JSON string if asJSON is set.
	room   int
	asJSON bool
	// needsHash and needsTotal make even a huge file be read to its end.
	needsHash, needsTotal bool
}

// uncounted is the total of a file that was not read to its end.
const uncounted = seen.Uncounted

// An excerpt is the part of a file that fits a selection, ready to print.
type excerpt struct {
	path    string // real
	size    int64
	hash    edit.Hash // zero if only a part was read
	content string    // with LF for CRLF
	// last is below first if there is no line to show. At the end of a file that
	// is uncounted, only their difference has a meaning.
	first, last, total int
	// cutAt is how many bytes of line last are shown, if not all of it fits.
	cutAt int
	// midLine says that the start of line first is not shown.
	midLine bool
	// traits are what the content does not show about the file's bytes.
	traits []string
}

// readExcerpt reads a selection of the named file, in memory that does not
// depend on the file's size.
func (c *call) readExcerpt(name string, s selection) (*excerpt, error) {
	src, err := c.openSource(name, s.needsHash)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	bom, body, err := src.decode(s.charset)
	var e *excerpt
	var shown []byte
	if err == nil && src.partial() && s.fromEnd {
		e, shown, err = s.readEnd(src, bom)
	}
	if err == nil && e == nil {
		e, shown, err = s.read(body, src.partial() && !s.needsTotal && !s.fromEnd)
	}
	if err != nil {
		return nil, c.ws.Explain(src.Path, err)
	}
	e.path, e.size, e.hash = src.Path, src.Info.Size(), src.hash()
	if (s.charset == nil || bom != text.NoBOM) && unreadable(shown) {
		if c.find("read_file") == nil {
			return nil, fmt.Errorf("%s is binary", c.ws.Display(e.path))
		}
		return nil, fmt.Errorf(`%s %w. For its bytes, use read_file with encoding:"base64"`, c.ws.Display(e.path), errBinary)
	}
	e.describe(shown, bom, s)
	src.show(e.page(s))
	return e, nil
}

// page says which lines e shows to their end, and which s asked for.
func (e *excerpt) page(s selection) seen.Page {
	page := seen.Page{First: e.first, Last: e.last, Total: e.total}
	switch {
	case s.fromEnd && (e.total == uncounted || e.midLine):
		page.First = uncounted
	case !s.fromEnd:
		page.Wanted = s.first - 1 + min(cmp.Or(s.asked, s.count), e.total-s.first+1)
	}
	if e.cutAt > 0 {
		page.Last--
	}
	return page
}

// keep is one byte over the room, so that a line which was not kept whole cannot fit.
func (s selection) keep() int { return s.room + 1 }

// read takes the selection from the text in body, and returns the bytes that
// it shows. With stopEarly it reads no further than it has to.
func (s selection) read(body io.Reader, stopEarly bool) (*excerpt, []byte, error) {
	window := text.NewHead(s.first, s.skip, s.keep())
	if s.fromEnd {
		window = text.NewTail(s.keep())
	}
	ended, err := pour(window, body, func() bool {
		if !stopEarly {
			return false
		}
		kept, _, _ := window.Kept()
		return len(kept) == s.keep() || bytes.Count(kept, []byte(text.LF)) >= s.count
	})
	e := &excerpt{total: uncounted}
	if ended {
		e.total = window.Lines()
	}
	return e, e.fill(window, s), err
}

// readEnd is read for the last lines, without passing over those before. It
// returns no excerpt if it cannot tell where their characters start.
func (s selection) readEnd(src *source, bom text.BOM) (*excerpt, []byte, error) {
	// No charset has units of more than four bytes, and all fall into step at a newline.
	const unit = 4
	codec, length := text.NewCodec(bom, s.charset), int64(s.keep()+unit)
	if !codec.IsUTF8() {
		length *= unit
	}
	start := max(0, src.Info.Size()-length) / unit * unit
	var end bytes.Buffer
	end.Grow(int(length) + unit + bytes.MinRead)
	_, err := end.ReadFrom(codec.Reader(io.NewSectionReader(src.File, start, src.Info.Size()-start)))
	if err != nil || end.Len() <= s.keep() {
		return nil, nil, err
	}
	window, e := text.NewTail(s.keep()), &excerpt{total: uncounted}
	_, _ = end.WriteTo(window) // It never fails.
	shown := e.fill(window, s)
	if e.midLine && !codec.IsUTF8() {
		return nil, nil, nil
	}
	return e, shown, nil
}

var errBinary = errors.New(`is binary. If it is text with no byte order mark, name its encoding, such as "utf-16le"`)

// unreadable reports whether data makes no sense as text. A stray NUL in valid
// UTF-8 does no harm to a file that was asked for by name.
func unreadable(data []byte) bool {
	nuls := bytes.Count(data, []byte{0})
	return nuls > 0 && (3*nuls > len(data) || !utf8.Valid(data))
}

// fill prints as many of the window's lines as fit, and returns their bytes.
func (e *excerpt) fill(window *text.Excerpt, s selection) []byte {
	var kept []byte
	kept, e.first, e.midLine = window.Kept()
	// A line that was kept in part is shown only if there is no other.
	if last := text.LineStart(kept, len(kept)); !s.fromEnd && len(kept) > s.room && last > 0 {
		kept = kept[:last]
	}
	if second := text.LineEnd(kept, 0); s.fromEnd && e.midLine && second < len(kept) {
		kept, e.first, e.midLine = kept[second:], e.first+1, false
	}
	if s.fromEnd {
		kept, e.first = s.lastThatFit(kept, e.first)
	}
	out, used, room := make([]byte, 0, len(kept)), 0, s.room
	e.last = e.first - 1
	for line := range bytes.Lines(kept) {
		longer := s.print(out, e.last+1, line)
		if room -= s.cost(longer[len(out):]); room < 0 && used == 0 {
			e.last++
			return e.fillPart(line, s)
		} else if room < 0 {
			break
		}
		if out, used, e.last = longer, used+len(line), e.last+1; e.last-e.first+1 == s.count {
			break
		}
	}
	e.content = string(out)
	return kept[:used]
}

// lastThatFit returns the last lines to show, which are at least one, and the
// number of the first of them. The lines given start at number first.
func (s selection) lastThatFit(lines []byte, first int) ([]byte, int) {
	start, number, room := len(lines), first+text.CountLines(lines), s.room
	var printed []byte
	for n := 0; n < s.count && start > 0; n++ {
		previous := text.LineStart(lines, start-1)
		printed = s.print(printed[:0], number-1, lines[previous:start])
		if room -= s.cost(printed); room < 0 && n > 0 {
			break
		}
		start, number = previous, number-1
	}
	return lines[start:], number
}

// fillPart prints the part that fits of a line that does not.
func (e *excerpt) fillPart(line []byte, s selection) []byte {
	printed := s.print(nil, e.first, line)
	for ; s.cost(printed) > s.room; printed = s.print(printed[:0], e.first, line) {
		if s.fromEnd {
			line, e.midLine = line[text.RuneStart(line, len(line)/8+utf8.UTFMax):], true
		} else {
			line = line[:text.RuneStart(line, len(line)*7/8)]
			e.cutAt = len(line)
		}
	}
	e.content = string(printed)
	return line
}

// print appends a line as edits see it: valid UTF-8, with LF for CRLF.
func (s selection) print(out []byte, number int, line []byte) []byte {
	if s.numbered {
		out = fmt.Appendf(out, "%3d| ", number)
	}
	if bytes.HasSuffix(line, []byte(text.CRLF)) {
		line = text.KeepCRs(text.LF.Apply(line))
	}
	line, _ = text.Codec{}.Decode(line) // UTF-8 always decodes
	return append(out, line...)
}

// cost is how much of the room printed text takes.
func (s selection) cost(printed []byte) int {
	if s.asJSON {
		return jsonLength(printed)
	}
	return len(printed)
}

// describe notes how the shown bytes differ from the printed content.
func (e *excerpt) describe(shown []byte, bom text.BOM, s selection) {
	note := func(holds bool, trait string) {
		if holds {
			e.traits = append(e.traits, trait)
		}
	}
	mixed := text.Mixed(shown)
	note(bom != text.NoBOM, bom.String())
	note(mixed, "mixed CRLF and LF")
	note(!mixed && bytes.Contains(shown, []byte(text.CRLF)), "CRLF")
	note(len(shown) > 0 && e.cutAt == 0 && shown[len(shown)-1] != '\n', "no final newline")
	note(!utf8.Valid(shown), "not valid UTF-8: U+FFFD stands for the invalid bytes, so pass encoding if you know the charset")
	note(!text.NewCodec(bom, s.charset).IsUTF8() && text.HasReplacement(shown), "U+FFFD may stand for bytes that are not valid in this encoding")
	note(text.BinaryAt(shown) >= 0, "holds NUL bytes")
}

// span says which lines are shown.
func (e *excerpt) span(fromEnd bool) string {
	total, partOfOne := strconv.Itoa(e.total), e.cutAt > 0 || e.midLine && e.first == e.last
	if e.total == uncounted {
		total = "a file of " + byteSize(e.size)
	}
	switch {
	case e.total == 0:
		return "empty"
	case e.last < e.first:
		return "nothing there, it has only " + count(e.total, "line")
	case e.total == uncounted && fromEnd && partOfOne:
		return "part of the last line of " + total
	case e.total == uncounted && fromEnd:
		return fmt.Sprintf("the last %s of %s", count(e.last-e.first+1, "line"), total)
	case partOfOne:
		return fmt.Sprintf("part of line %d of %s", e.first, total)
	}
	return fmt.Sprintf("lines %d-%d of %s", e.first, e.last, total)
}
