package scan

import (
	"bytes"
	"errors"
	"io"
	"math"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/internal/fsys"
)

// blockSize is the size of a read. It holds 99% of source files whole, and
// leaves room in a core's second-level cache.
const blockSize = 256 << 10

// keptBuffer is the largest buffer that is reused after long lines have made it
// grow. Faulting in a new one costs several times as much as reading into it.
const keptBuffer = 8 << 20

// lineSlack is how far past the end of a stretch a read goes, to finish the
// last line without another.
const lineSlack = 2 << 10

// maxHeld bounds a line, or a stream that is searched whole. Past it one file
// fails, where running out of memory would end the process.
var maxHeld = 1 << 30

var errTooLong = errors.New("a line, or a stream that is searched whole, must be under 1 GiB")

// cacheLine is what a byte's place in the buffer and its offset in the file agree
// modulo. The kernel's copy is a tenth slower if they do not.
const cacheLine = 64

const noLimit = math.MaxInt64

// A source is an open file, or a stream if stream is set.
type source struct {
	file  fsys.File
	start int64 // where the text starts: past any byte order mark

	stream io.Reader
	// live marks a stream that may stall, so that what has come is searched at once.
	live bool
	// partial marks a stream that ends before its file does.
	partial bool
}

// An input cuts a source into blocks of whole lines, in a buffer that it reuses.
type input struct {
	source
	terminator byte
	// splitAtNUL makes each NUL a line end, which keeps lines short in binaries.
	splitAtNUL bool
	// limit ends the stretch with the line that holds the byte before it.
	limit int64

	buf        []byte
	begin, end int   // the bytes read and not yet returned
	offset     int64 // of buf[begin] in the text
	eof        bool
	firstNUL   int64 // among the bytes inspected, or -1
	inspected  int
	err        error
}

func (in *input) reset(src source, offset, limit int64) {
	if in.buf == nil || in.capacity() > keptBuffer {
		in.buf = make([]byte, blockSize+cacheLine)
	}
	*in = input{source: src, terminator: in.terminator, limit: limit, buf: in.buf, offset: offset, firstNUL: -1}
	lead := int((src.start + offset) % cacheLine)
	in.begin, in.end = lead, lead
}

func (in *input) pending() []byte { return in.buf[in.begin:in.end] }

// capacity is how many bytes can be pending, wherever in a cache line they start.
func (in *input) capacity() int { return len(in.buf) - cacheLine }

// read appends to the pending bytes, and grows the buffer if they fill it.
func (in *input) read() {
	if lead := in.begin % cacheLine; lead < in.begin {
		in.inspected -= in.begin - lead
		in.begin, in.end = lead, lead+copy(in.buf[lead:], in.pending())
	}
	held := len(in.pending())
	if held == in.capacity() {
		if held >= maxHeld {
			in.end, in.inspected, in.eof, in.err = in.begin, 0, true, errTooLong
			return
		}
		// Pages cost only once they are read into, and then more than the reading.
		grown := make([]byte, min(max(2*held, 4*blockSize), maxHeld)+cacheLine)
		copy(grown, in.buf)
		in.buf = grown
	}
	at := in.offset + int64(held)
	// However large the buffer has become, a read fills one block, or adds to a long line.
	space := in.buf[in.end : in.begin+min(in.capacity(), max(blockSize, held+max(blockSize/4, held/8)))]
	if left := in.limit - at; left < int64(len(space)) {
		// Past the limit, the reads for the last line start small.
		space = space[:min(int64(len(space)), max(left, -left/2)+lineSlack)]
	}
	var n int
	switch {
	case in.stream == nil:
		n, in.err = in.file.Fill(space, in.start+at)
		in.eof = n < len(space)
	case in.live:
		n, in.err = io.ReadAtLeast(in.stream, space, 1)
	default:
		n, in.err = fill(in.stream, space)
	}
	in.end += n
	if in.err != nil {
		in.eof = true
		if errors.Is(in.err, io.EOF) {
			in.err = nil
		}
	}
}

// fill is io.ReadFull, except that it keeps a clean end apart from a stream's
// own io.ErrUnexpectedEOF, as from a truncated archive.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// dropMark removes a byte order mark from the first bytes of a file.
func (in *input) dropMark(length int) {
	in.start, in.begin = int64(length), length
}

// inspect looks for a NUL in the bytes read since the last call.
func (in *input) inspect() {
	fresh := in.buf[max(in.inspected, in.begin):in.end]
	in.inspected = in.end
	// Counting takes 128 bytes or more a step, and finding only 32.
	if match.Count(fresh, 0) == 0 {
		return
	}
	i := text.BinaryAt(fresh)
	if in.firstNUL < 0 {
		in.firstNUL = in.offset + int64(len(in.pending())-len(fresh)+i)
	}
	if in.splitAtNUL {
		for j, b := range fresh[i:] {
			if b == 0 {
				fresh[i+j] = in.terminator
			}
		}
	}
}

func (in *input) readLines() {
	in.read()
	if in.splitAtNUL {
		in.inspect()
	}
}

func (in *input) take(n int) []byte {
	block := in.pending()[:n]
	in.begin += n
	in.offset += int64(n)
	return block
}

// skipLine drops the end of the line that belongs to the stretch before.
func (in *input) skipLine() {
	for !in.eof && in.offset < in.limit {
		in.readLines()
		if i := bytes.IndexByte(in.pending(), in.terminator); i >= 0 {
			in.take(i + 1)
			return
		}
		in.take(len(in.pending()))
	}
}

// next returns the next block, which is empty at the end of the stretch.
func (in *input) next() []byte {
	for searched := 0; in.offset < in.limit; in.readLines() {
		pending := in.pending()
		if in.eof && len(pending) == 0 {
			return nil
		}
		if last := in.limit - 1 - in.offset; last < int64(len(pending)) {
			from := max(int(last), searched)
			if i := bytes.IndexByte(pending[from:], in.terminator); i >= 0 {
				return in.take(from + i + 1)
			}
		}
		if in.eof {
			return in.take(len(pending))
		}
		if i := match.LastIndex(pending[searched:], in.terminator); i >= 0 {
			return in.take(searched + i + 1)
		}
		searched = len(pending)
	}
	return nil
}

// exhausted reports whether the block just taken ends the file.
func (in *input) exhausted() bool { return in.eof && in.begin == in.end && !in.partial }
