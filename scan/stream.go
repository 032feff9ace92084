package scan

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"golang.org/x/text/encoding"

	"fsu/internal/text"
)

// awaitTurn precedes the reading of a stream, which may stall for ever and can
// be read only once. It lets all earlier results out, and reports whether the
// search still runs after them.
func (w *worker) awaitTurn() bool {
	w.passRecord(true)
	w.queue.AwaitTurn(w.task)
	return !w.stopped.Load()
}

// searchStream searches standard input or a named pipe, which may stall, or a
// converted file, whose head is read in full however long that takes.
func (w *worker) searchStream(name fileName, r io.Reader, mayStall bool) {
	binary := w.opts.binary(name.named)
	w.chooseLanguage(name)
	if !w.opts.KeepBOM {
		buffered := bufio.NewReader(r)
		var charset encoding.Encoding
		charset, binary = w.opts.charset(peekBOM(buffered), binary)
		r = buffered
		if charset != nil {
			r = text.Decoding(charset, r)
		}
	}
	if mayStall {
		r = &probeReader{r: r}
	}
	w.in.reset(source{stream: r, live: mayStall}, 0, noLimit)
	w.in.read()
	w.in.live = true
	w.searchInput(name, binary)
}

// decoded returns the text of a file, or a part of one. Its buffer spares a
// system call for each 4 KiB that the decoder asks for.
func (w *worker) decoded(charset encoding.Encoding, raw io.Reader) source {
	if w.undecoded == nil {
		w.undecoded = bufio.NewReaderSize(nil, blockSize/4)
	}
	w.undecoded.Reset(raw)
	return source{stream: text.Decoding(charset, w.undecoded)}
}

// peekBOM consumes a byte order mark. It waits for more than one byte only
// when the first could start a mark. A failed read fails again later.
func peekBOM(r *bufio.Reader) text.BOM {
	if first, _ := r.Peek(1); len(first) == 0 || first[0] < 0xef {
		return text.NoBOM
	}
	head, _ := r.Peek(text.MaxBOMLen)
	bom := text.SniffBOM(head)
	_, _ = r.Discard(bom.Len())
	return bom
}

// headWait is how long the first read of a stream waits to fill the binary
// probe. A file sent through a pipe arrives well within it, and so is judged
// as the file itself would be; a person following a log does not notice it.
const headWait = 100 * time.Millisecond

// A probeReader makes its first read as long as BinaryProbe, unless the
// stream ends or stalls first.
type probeReader struct {
	r       io.Reader
	started bool
	// late delivers what the background reads got after the wait was over.
	late <-chan chunk
	rest bytes.Reader
	err  error
}

type chunk struct {
	data []byte
	err  error
}

func (p *probeReader) Read(buf []byte) (int, error) {
	if !p.started {
		p.started = true
		p.rest.Reset(p.readHead())
	}
	if p.rest.Len() == 0 && p.late != nil {
		c := <-p.late
		p.rest.Reset(c.data)
		p.late, p.err = nil, c.err
	}
	switch {
	case p.rest.Len() > 0:
		return p.rest.Read(buf)
	case p.err != nil:
		return 0, p.err
	}
	return p.r.Read(buf)
}

func (p *probeReader) readHead() []byte {
	head := make([]byte, BinaryProbe)
	var n int
	n, p.err = io.ReadAtLeast(p.r, head, 1)
	deadline := time.After(headWait)
	for n < len(head) && p.err == nil {
		result := make(chan chunk, 1)
		go func(space []byte) {
			got, err := p.r.Read(space)
			result <- chunk{space[:got], err}
		}(head[n:])
		select {
		case c := <-result:
			n, p.err = n+len(c.data), c.err
		case <-deadline:
			p.late = result
			return head[:n]
		}
	}
	return head[:n]
}
