package print

import (
	"io"
	"strconv"
)

// bufferSize is how much output gathers before it is written: the usual capacity
// of a Linux pipe, so that a write seldom has to wait for the reader twice.
const bufferSize = 64 << 10

// output is a write buffer whose first error sticks, so that the code that
// formats a line need not check for one.
type output struct {
	w       io.Writer
	buf     []byte
	limit   int // lineDone writes a buffer longer than this
	eager   bool
	written int64
	err     error
}

func newOutput(w io.Writer, mode Buffering) output {
	const slack = 4 << 10 // room for the line that passes the limit
	o := output{w: w, buf: make([]byte, 0, bufferSize+slack), limit: bufferSize - slack, eager: mode != WhenFull}
	if mode == EachLine {
		o.limit = 0
	}
	return o
}

func (o *output) str(s string) { o.buf = append(o.buf, s...) }
func (o *output) byte(c byte)  { o.buf = append(o.buf, c) }
func (o *output) int(n int64)  { o.buf = strconv.AppendInt(o.buf, n, 10) }

// bytes adds p, which may be a line of any length.
func (o *output) bytes(p []byte) {
	if len(p) > bufferSize {
		o.writeThrough(p)
		return
	}
	o.buf = append(o.buf, p...)
}

func (o *output) writeThrough(p []byte) {
	o.send(o.buf)
	o.buf = o.buf[:0]
	o.send(p)
}

// lineDone marks a good place to write.
func (o *output) lineDone() {
	if len(o.buf) > o.limit {
		o.writeThrough(nil)
	}
}

// midLine follows each match, since what is printed for those of a long line can dwarf it.
func (o *output) midLine() {
	if len(o.buf) > bufferSize {
		o.lineDone()
	}
}

// count returns the bytes of output so far.
func (o *output) count() int64 { return o.written + int64(len(o.buf)) }

// Flush writes the buffer, unless it is to be written only when full.
func (o *output) Flush() error {
	if o.eager {
		return o.write()
	}
	return o.err
}

func (o *output) write() error {
	o.writeThrough(nil)
	return o.err
}

func (o *output) send(p []byte) {
	if len(p) > 0 && o.err == nil {
		_, o.err = o.w.Write(p)
	}
	o.written += int64(len(p))
}
