package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/text"
)

// A selection says which part of a file to read, and how to print it.
type selection struct {
	first, count int   // count lines from line first, which starts at 1
	fromEnd      bool  // the last count lines instead
	skip         int64 // bytes to pass over at the start
	charset      encoding.Encoding
	numbered     bool
	// room bounds the printed text, as measured by cost.
	room int
	cost func(printed string) int
}

func byteCost(printed string) int { return len(printed) }

// An excerpt is the part of a file that fits a selection, ready to print.
type excerpt struct {
	path        string // real
	hash        edit.Hash
	content     string // with LF for CRLF
	first, last int    // last is below first if there is no line to show
	total       int
	// cutAt is how many bytes of line last are shown, if not all of it fits.
	cutAt int
	// midLine says that the start of line first is not shown.
	midLine bool
	// traits are what the content does not show about the file's bytes.
	traits []string
}

// streamBuffers are small enough to stay in the processor's cache between the
// read, the hash and the count of lines.
var streamBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// A contextReader stops a long read when its call is cancelled.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// stream passes the named file to consume, which must read all of it, and
// makes its hash the baseline. One pass gives both, so they always agree.
func (c *call) stream(name string, consume func(r io.Reader, buf []byte) error) (path string, hash edit.Hash, err error) {
	since := c.baselines.now()
	file, err := c.ws.OpenFile(name)
	if err != nil {
		return "", hash, err
	}
	defer file.Close()
	buf := streamBuffers.Get().(*[128 << 10]byte)
	defer streamBuffers.Put(buf)
	hasher := edit.NewHasher()
	if err := consume(io.TeeReader(contextReader{c.ctx, file}, hasher), buf[:]); err != nil {
		return "", hash, c.ws.Explain(file.Path, err)
	}
	c.baselines.saw(file.Path, hasher.Sum(), since)
	return file.Path, hasher.Sum(), nil
}

// readExcerpt reads a selection of the named file, in memory that does not
// depend on the file's size.
func (c *call) readExcerpt(name string, s selection) (*excerpt, error) {
	// One byte over the room, so that a line which was not kept whole cannot fit.
	window := text.NewHead(s.first, s.skip, s.room+1)
	if s.fromEnd {
		window = text.NewTail(s.room + 1)
	}
	var bom text.BOM
	path, hash, err := c.stream(name, func(r io.Reader, buf []byte) error {
		head, err := io.ReadAll(io.LimitReader(r, text.MaxBOMLen))
		if err != nil {
			return err
		}
		bom = text.SniffBOM(head)
		body := text.NewCodec(bom, s.charset).Reader(io.MultiReader(bytes.NewReader(head[bom.Len():]), r))
		_, err = io.CopyBuffer(window, struct{ io.Reader }{body}, buf) // hiding WriteTo makes it use buf
		return err
	})
	if err != nil {
		return nil, err
	}
	e := &excerpt{path: path, hash: hash, total: window.Lines()}
	var kept []byte
	kept, e.first, e.midLine = window.Kept()
	shown := e.fill(kept, s)
	if (s.charset == nil || bom != text.NoBOM) && unreadable(shown) {
		return nil, fmt.Errorf(`%s %w. For its bytes, use read_file with encoding:"base64"`, c.ws.Display(path), errBinary)
	}
	e.describe(shown, bom, s)
	return e, nil
}

var errBinary = errors.New(`is binary. If it is text with no byte order mark, name its encoding, such as "utf-16le"`)

// unreadable reports whether data makes no sense as text. A stray NUL in valid
// UTF-8 does no harm to a file that was asked for by name.
func unreadable(data []byte) bool {
	nuls := bytes.Count(data, []byte{0})
	return nuls > 0 && (3*nuls > len(data) || !utf8.Valid(data))
}

// fill prints as many of the kept lines as fit, and returns their bytes.
func (e *excerpt) fill(kept []byte, s selection) []byte {
	lines := slices.Collect(bytes.Lines(kept))
	if !s.fromEnd && len(kept) > s.room && len(lines) > 1 && kept[len(kept)-1] != '\n' {
		lines = lines[:len(lines)-1]
	}
	if s.fromEnd && e.midLine && len(lines) > 1 {
		lines, e.first, e.midLine = lines[1:], e.first+1, false
	}
	order := slices.All(lines)
	if s.fromEnd {
		order = slices.Backward(lines)
	}
	var printed []string
	room := s.room
	for i, line := range order {
		p := s.print(e.first+i, line)
		if room -= s.cost(p); room < 0 || len(printed) == s.count {
			break
		}
		printed = append(printed, p)
	}
	n := max(len(printed), min(1, len(lines)))
	if s.fromEnd {
		slices.Reverse(printed)
		e.first, lines = e.first+len(lines)-n, lines[len(lines)-n:]
	}
	e.last, e.content = e.first+n-1, strings.Join(printed, "")
	if len(printed) < n {
		return e.fillPart(lines[0], s)
	}
	return bytes.Join(lines[:n], nil)
}

// fillPart prints the part that fits of a line that does not.
func (e *excerpt) fillPart(line []byte, s selection) []byte {
	for s.cost(s.print(e.first, line)) > s.room {
		if s.fromEnd {
			line, e.midLine = line[text.RuneStart(line, len(line)/8+utf8.UTFMax):], true
		} else {
			line = line[:text.RuneStart(line, len(line)*7/8)]
			e.cutAt = len(line)
		}
	}
	e.content = s.print(e.first, line)
	return line
}

// print returns a line as edits see it: valid UTF-8, with LF for CRLF.
func (s selection) print(number int, line []byte) string {
	line, _ = text.Codec{}.Decode(text.KeepCRs(text.LF.Apply(line))) // UTF-8 always decodes
	if s.numbered {
		return fmt.Sprintf("%3d| %s", number, line)
	}
	return string(line)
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
func (e *excerpt) span() string {
	switch {
	case e.total == 0:
		return "empty"
	case e.last < e.first:
		return "nothing there, it has only " + count(e.total, "line")
	case e.cutAt > 0 || e.midLine && e.first == e.last:
		return fmt.Sprintf("part of line %d of %d", e.first, e.total)
	}
	return fmt.Sprintf("lines %d-%d of %d", e.first, e.last, e.total)
}
