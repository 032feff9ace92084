package core

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/workspace"
	"fsu/scan"
)

// A Selection says which part of a file to read, and how to print it.
type Selection struct {
	// Count lines are read from line First, which starts at 1, or else FromEnd.
	First, Count int
	FromEnd      bool
	// Asked is how many lines the caller wanted, if Count is only a default limit.
	Asked int
	// Skip is how many bytes to pass over at the start.
	Skip     int64
	Charset  encoding.Encoding
	Numbered bool
	// Room bounds the printed text, as a JSON string if AsJSON is set.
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
	Size    int64
	Hash    edit.Hash // zero if only a part was read
	Content string    // with LF for CRLF
	// Last is below First if there is no line to show. At the end of a file that
	// is uncounted, only their difference has a meaning.
	First, Last, Total int
	// CutAt is how many bytes of line Last are shown, if not all of it fits.
	CutAt int
	// MidLine says that the start of line First is not shown.
	MidLine bool
	Traits  Traits
}

// ReadExcerpt reads a selection of the named file, in memory that does not
// depend on the file's size.
func (c *Reader) ReadExcerpt(name string, s Selection) (*Excerpt, error) {
	src, err := c.openSource(name, s.NeedsHash)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	bom, body, err := src.decode(s.Charset)
	var e *Excerpt
	var shown []byte
	if err == nil && src.partial() && s.FromEnd {
		e, shown, err = s.readEnd(src, bom)
	}
	if err == nil && e == nil {
		e, shown, err = s.Read(body, src.partial() && !s.NeedsTotal && !s.FromEnd)
	}
	if err != nil {
		return nil, c.WS.Explain(src.Path, err)
	}
	e.Path, e.Size, e.Hash = src.Path, src.Info.Size(), src.hash()
	if (s.Charset == nil || bom != text.NoBOM) && Unreadable(shown) {
		return nil, fmt.Errorf("%s %w", c.WS.Display(e.Path), ErrBinary)
	}
	e.Traits = e.traits(shown, bom, s.Charset)
	src.show(e.page(s))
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
	ended, err := copyUntil(window, body, func() bool {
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

// readEnd is Read for the last lines, without passing over those before. It
// returns no excerpt if it cannot tell where their characters start.
func (s Selection) readEnd(src *source, bom text.BOM) (*Excerpt, []byte, error) {
	// No charset has units of more than four bytes, and each decodes rightly from a newline on.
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

// ErrBinary follows the name of a file that is not text.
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
		room -= s.cost(longer[len(out):])
		if room < 0 && used > 0 {
			break
		}
		e.Last++
		if room < 0 {
			return e.fillPart(line, s)
		}
		out, used = longer, used+len(line)
		if e.Last-e.First+1 == s.Count {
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
		room -= s.cost(printed)
		if room < 0 && n > 0 {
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

// Traits are what printed text does not show about the bytes behind it.
type Traits struct {
	BOM text.BOM
	// MixedEndings says that there are LF endings beside the CRLF ones.
	CRLF, MixedEndings, NoFinalNewline, HasNUL bool
	// OnlyCRs says that there is a CR and no LF, as old Macs saved text.
	OnlyCRs bool
	// InvalidUTF8 says that U+FFFD stands for some bytes. MaybeInvalid says that
	// it may, in a text that was decoded from another encoding.
	InvalidUTF8, MaybeInvalid bool
}

func (e *Excerpt) traits(shown []byte, bom text.BOM, charset encoding.Encoding) Traits {
	return Traits{
		BOM: bom, CRLF: bytes.Contains(shown, []byte(text.CRLF)), MixedEndings: text.Mixed(shown),
		NoFinalNewline: len(shown) > 0 && e.CutAt == 0 && shown[len(shown)-1] != '\n',
		OnlyCRs:        e.Total == 1 && bytes.IndexByte(shown, '\r') >= 0 && bytes.IndexByte(shown, '\n') < 0 && e.CutAt == 0,
		HasNUL:         text.BinaryAt(shown) >= 0,
		InvalidUTF8:    !utf8.Valid(shown),
		MaybeInvalid:   !text.NewCodec(bom, charset).IsUTF8() && text.HasReplacement(shown),
	}
}

// A ByteRange is a part of a file, as it is on the disk.
type ByteRange struct {
	Path string    // real
	Size int64     // of the file
	Hash edit.Hash // zero if only a part was read
	Data []byte
}

// ReadBytes returns up to most bytes of the named file, from offset on.
func (c *Reader) ReadBytes(name string, offset int64, most int) (*ByteRange, error) {
	src, err := c.openSource(name, false)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	r := &ByteRange{Path: src.Path, Size: src.Info.Size()}
	window := text.NewHead(1, offset, most)
	if src.partial() {
		window = text.NewHead(1, 0, most)
		_, err = copyUntil(window, io.NewSectionReader(src.File, offset, int64(most)), nil)
	} else if _, err = copyUntil(window, src, nil); err == nil {
		r.Size, err = src.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return nil, c.WS.Explain(src.Path, err)
	}
	r.Data, _, _ = window.Kept()
	r.Hash = src.hash()
	skipped := int(min(offset, r.Size))
	src.show(seen.Page{First: skipped + 1, Last: skipped + len(r.Data), Total: int(r.Size), Wanted: int(r.Size), InBytes: true})
	return r, nil
}

// CountLines returns the byte order mark of an open file and its number of lines,
// or ErrBinary if its head holds a NUL. It does not count as showing the file.
func (c *Reader) CountLines(file *workspace.File) (text.BOM, int, error) {
	bom, body, err := (&source{File: file, reader: c}).decode(nil)
	if err != nil {
		return bom, 0, err
	}
	window := text.NewHead(1, 0, scan.BinaryProbe)
	ended, err := copyUntil(window, body, func() bool {
		head, _, _ := window.Kept()
		return !bom.IsUTF16() && text.BinaryAt(head) >= 0
	})
	if err == nil && !ended {
		err = ErrBinary
	}
	return bom, window.Lines(), err
}
