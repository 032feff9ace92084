package text

import "bytes"

// Excerpt is an [io.Writer] that counts the lines of a stream and keeps a
// bounded part of it, so that its memory does not depend on the stream's size.
type Excerpt struct {
	limit    int
	fromEnd  bool
	line     int   // newlines still to pass before keeping
	skip     int64 // and then bytes
	kept     []byte
	before   int  // newlines before kept
	midLine  bool // kept starts inside a line
	newlines int
	openLine bool // the stream does not end in a newline
}

// NewHead keeps limit bytes, starting skip bytes after the start of line, which
// counts from 1.
func NewHead(line int, skip int64, limit int) *Excerpt {
	return &Excerpt{limit: limit, line: line - 1, skip: skip}
}

// NewTail keeps at least the last limit bytes, and at most twice as many.
func NewTail(limit int) *Excerpt { return &Excerpt{limit: limit, fromEnd: true} }

// Write implements [io.Writer]. It never fails.
func (e *Excerpt) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	newlines := bytes.Count(p, []byte(LF))
	e.newlines += newlines
	e.openLine = p[len(p)-1] != '\n'
	switch {
	case e.fromEnd:
		e.keepTail(p)
	case newlines < e.line:
		e.line -= newlines
		e.before += newlines
	case len(e.kept) < e.limit:
		e.keepHead(p)
	}
	return len(p), nil
}

func (e *Excerpt) keepHead(p []byte) {
	for ; e.line > 0; e.line-- {
		p = p[LineEnd(p, 0):]
		e.before++
	}
	if n := int(min(e.skip, int64(len(p)))); n > 0 {
		e.before += bytes.Count(p[:n], []byte(LF))
		e.skip -= int64(n)
		e.midLine = p[n-1] != '\n'
		p = p[n:]
	}
	e.kept = append(e.kept, p[:min(len(p), e.limit-len(e.kept))]...)
}

func (e *Excerpt) keepTail(p []byte) {
	if len(p) > e.limit {
		cut := len(p) - e.limit
		e.kept, e.midLine, p = e.kept[:0], p[cut-1] != '\n', p[cut:]
	}
	e.kept = append(e.kept, p...)
	if cut := len(e.kept) - e.limit; cut > e.limit {
		e.midLine = e.kept[cut-1] != '\n'
		e.kept = append(e.kept[:0], e.kept[cut:]...)
	}
}

// Kept returns the bytes that were kept, the number of the line that they start
// on, and whether they start inside it.
func (e *Excerpt) Kept() (data []byte, line int, midLine bool) {
	if e.fromEnd {
		return e.kept, e.newlines - bytes.Count(e.kept, []byte(LF)) + 1, e.midLine
	}
	return e.kept, e.before + 1, e.midLine
}

// Lines returns the number of lines in the whole stream, as [CountLines] does.
func (e *Excerpt) Lines() int {
	if e.openLine {
		return e.newlines + 1
	}
	return e.newlines
}
