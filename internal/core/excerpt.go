package core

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
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/text"
)

// A Selection says which part of a file to read, and how to print it.
type Selection struct {
	First, Count int   // count lines from line first, which starts at 1
	Asked        int   // the lines asked for, if count is only our own limit
	FromEnd      bool  // the last count lines instead
	Skip         int64 // bytes to pass over at the start
	Charset      encoding.Encoding
	Numbered     bool
	// Room bounds the printed text, as a JSON string if asJSON is set.
	Room   int
	AsJSON bool
	// NeedsHash and NeedsTotal make even a huge file be read to its end.
	NeedsHash, NeedsTotal bool
}

// Uncounted is the total of a file that was not read to its end.
const Uncounted = seen.Uncounted

// An Excerpt is the part of a file that fits a selection, ready to print.
type Excerpt struct {
	Path    string // real
	size    int64
	Hash    edit.Hash // zero if only a part was read
	Content string    // with LF for CRLF
	// Last is below first if there is no line to show. At the end of a file that
	// is uncounted, only their difference has a meaning.
	First, Last, Total int
	// CutAt is how many bytes of line last are shown, if not all of it fits.
	CutAt int
	// MidLine says that the start of line first is not shown.
	MidLine bool
	// Traits are what the content does not show about the file's bytes.
	Traits []string
}

// ReadExcerpt reads a selection of the named file, in memory that does not
// depend on the file's size.
func (c *Reader) ReadExcerpt(name string, s Selection) (*Excerpt, error) {
	src, err := c.OpenSource(name, s.NeedsHash)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	bom, body, err := src.Decode(s.Charset)
	var e *Excerpt
	var shown []byte
	if err == nil && src.Partial() && s.FromEnd {
		e, shown, err = s.readEnd(src, bom)
	}
	if err == nil && e == nil {
		e, shown, err = s.Read(body, src.Partial() && !s.NeedsTotal && !s.FromEnd)
	}
	if err != nil {
		return nil, c.WS.Explain(src.Path, err)
	}
	e.Path, e.size, e.Hash = src.Path, src.Info.Size(), src.Hash()
	if (s.Charset == nil || bom != text.NoBOM) && Unreadable(shown) {
		return nil, fmt.Errorf("%s %w", c.WS.Display(e.Path), ErrBinary)
	}
	e.describe(shown, bom, s)
	src.Show(e.page(s))
	return e, nil
}

// page says which lines e shows to their end, and which s asked for.
func (e *Excerpt) page(s Selection) seen.Page {
	page := seen.Page{First: e.First, Last: e.Last, Total: e.Total}
	switch {
	case s.FromEnd && (e.Total == Uncounted || e.MidLine):
		page.First = Uncounted
	case !s.FromEnd:
		page.Wanted = s.First - 1 + min(cmp.Or(s.Asked, s.Count), e.Total-s.First+1)
	}
	if e.CutAt > 0 {
		page.Last--
	}
	return page
}

// keep is one byte over the room, so that a line which was not kept whole cannot fit.
func (s Selection) keep() int { return s.Room + 1 }

// Read takes the selection from the text in body, and returns the bytes that
// it shows. With stopEarly it reads no further than it has to.
func (s Selection) Read(body io.Reader, stopEarly bool) (*Excerpt, []byte, error) {
	window := text.NewHead(s.First, s.Skip, s.keep())
	if s.FromEnd {
		window = text.NewTail(s.keep())
	}
	ended, err := CopyUntil(window, body, func() bool {
		if !stopEarly {
			return false
		}
		kept, _, _ := window.Kept()
		return len(kept) == s.keep() || bytes.Count(kept, []byte(text.LF)) >= s.Count
	})
	e := &Excerpt{Total: Uncounted}
	if ended {
		e.Total = window.Lines()
	}
	return e, e.fill(window, s), err
}

// readEnd is read for the last lines, without passing over those before. It
// returns no excerpt if it cannot tell where their characters start.
func (s Selection) readEnd(src *Source, bom text.BOM) (*Excerpt, []byte, error) {
	// No charset has units of more than four bytes, and all fall into step at a newline.
	const unit = 4
	codec, length := text.NewCodec(bom, s.Charset), int64(s.keep()+unit)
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
	window, e := text.NewTail(s.keep()), &Excerpt{Total: Uncounted}
	_, _ = end.WriteTo(window) // It never fails.
	shown := e.fill(window, s)
	if e.MidLine && !codec.IsUTF8() {
		return nil, nil, nil
	}
	return e, shown, nil
}

var ErrBinary = errors.New(`is binary. If it is text with no byte order mark, name its encoding, such as "utf-16le"`)

// Unreadable reports whether data makes no sense as text. A stray NUL in valid
// UTF-8 does no harm to a file that was asked for by name.
func Unreadable(data []byte) bool {
	nuls := bytes.Count(data, []byte{0})
	return nuls > 0 && (3*nuls > len(data) || !utf8.Valid(data))
}

// fill prints as many of the window's lines as fit, and returns their bytes.
func (e *Excerpt) fill(window *text.Excerpt, s Selection) []byte {
	var kept []byte
	kept, e.First, e.MidLine = window.Kept()
	// A line that was kept in part is shown only if there is no other.
	if last := text.LineStart(kept, len(kept)); !s.FromEnd && len(kept) > s.Room && last > 0 {
		kept = kept[:last]
	}
	if second := text.LineEnd(kept, 0); s.FromEnd && e.MidLine && second < len(kept) {
		kept, e.First, e.MidLine = kept[second:], e.First+1, false
	}
	if s.FromEnd {
		kept, e.First = s.lastThatFit(kept, e.First)
	}
	out, used, room := make([]byte, 0, len(kept)), 0, s.Room
	e.Last = e.First - 1
	for line := range bytes.Lines(kept) {
		longer := s.print(out, e.Last+1, line)
		if room -= s.cost(longer[len(out):]); room < 0 && used == 0 {
			e.Last++
			return e.fillPart(line, s)
		} else if room < 0 {
			break
		}
		if out, used, e.Last = longer, used+len(line), e.Last+1; e.Last-e.First+1 == s.Count {
			break
		}
	}
	e.Content = string(out)
	return kept[:used]
}

// lastThatFit returns the last lines to show, which are at least one, and the
// number of the first of them. The lines given start at number first.
func (s Selection) lastThatFit(lines []byte, first int) ([]byte, int) {
	start, number, room := len(lines), first+text.CountLines(lines), s.Room
	var printed []byte
	for n := 0; n < s.Count && start > 0; n++ {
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
func (e *Excerpt) fillPart(line []byte, s Selection) []byte {
	printed := s.print(nil, e.First, line)
	for ; s.cost(printed) > s.Room; printed = s.print(printed[:0], e.First, line) {
		if s.FromEnd {
			line, e.MidLine = line[text.RuneStart(line, len(line)/8+utf8.UTFMax):], true
		} else {
			line = line[:text.RuneStart(line, len(line)*7/8)]
			e.CutAt = len(line)
		}
	}
	e.Content = string(printed)
	return line
}

// print appends a line as edits see it: valid UTF-8, with LF for CRLF.
func (s Selection) print(out []byte, number int, line []byte) []byte {
	if s.Numbered {
		out = fmt.Appendf(out, "%3d| ", number)
	}
	if bytes.HasSuffix(line, []byte(text.CRLF)) {
		line = text.KeepCRs(text.LF.Apply(line))
	}
	line, _ = text.Codec{}.Decode(line) // UTF-8 always decodes
	return append(out, line...)
}

// cost is how much of the room printed text takes.
func (s Selection) cost(printed []byte) int {
	if s.AsJSON {
		return phrase.JSONLength(printed)
	}
	return len(printed)
}

// describe notes how the shown bytes differ from the printed content.
func (e *Excerpt) describe(shown []byte, bom text.BOM, s Selection) {
	note := func(holds bool, trait string) {
		if holds {
			e.Traits = append(e.Traits, trait)
		}
	}
	mixed := text.Mixed(shown)
	note(bom != text.NoBOM, bom.String())
	note(mixed, "mixed CRLF and LF")
	note(!mixed && bytes.Contains(shown, []byte(text.CRLF)), "CRLF")
	note(len(shown) > 0 && e.CutAt == 0 && shown[len(shown)-1] != '\n', "no final newline")
	note(!utf8.Valid(shown), "not valid UTF-8: U+FFFD stands for the invalid bytes, so pass encoding if you know the charset")
	note(!text.NewCodec(bom, s.Charset).IsUTF8() && text.HasReplacement(shown), "U+FFFD may stand for bytes that are not valid in this encoding")
	note(text.BinaryAt(shown) >= 0, "holds NUL bytes")
}

// Span says which lines are shown.
func (e *Excerpt) Span(fromEnd bool) string {
	total, partOfOne := strconv.Itoa(e.Total), e.CutAt > 0 || e.MidLine && e.First == e.Last
	if e.Total == Uncounted {
		total = "a file of " + phrase.Size(e.size)
	}
	switch {
	case e.Total == 0:
		return "empty"
	case e.Last < e.First:
		return "nothing there, it has only " + phrase.Count(e.Total, "line")
	case e.Total == Uncounted && fromEnd && partOfOne:
		return "part of the last line of " + total
	case e.Total == Uncounted && fromEnd:
		return fmt.Sprintf("the last %s of %s", phrase.Count(e.Last-e.First+1, "line"), total)
	case partOfOne:
		return fmt.Sprintf("part of line %d of %s", e.First, total)
	}
	return fmt.Sprintf("lines %d-%d of %s", e.First, e.Last, total)
}
