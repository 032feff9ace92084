package disk

import (
	"bufio"
	"io"
	"os"
	"slices"
	"sync"

	"fsu/edit"
	"fsu/internal/sys"
)

// A Filler writes the content of a file.
type Filler = func(io.Writer) error

// FillWith returns the filler that writes data.
func FillWith(data []byte) Filler {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

const (
	// bufferSize holds nearly all source files whole.
	bufferSize = 512 << 10
	// writebackStep is how much of a file gathers before it is sent to the disk,
	// which then works while the rest is written.
	writebackStep = 8 * bufferSize
)

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}

// A hashingWriter counts and hashes bytes, and passes them on.
type hashingWriter struct {
	out    io.Writer // may be nil
	hasher *edit.Hasher
	size   int64
}

func (w *hashingWriter) Write(p []byte) (int, error) {
	for part := range slices.Chunk(p, bufferSize) {
		_, _ = w.hasher.Write(part)
		w.size += int64(len(part))
		if w.out == nil {
			continue
		}
		if err := sys.FaultPoint(); err != nil {
			return 0, err
		}
		if _, err := w.out.Write(part); err != nil {
			return 0, err
		}
		if f, ok := w.out.(*os.File); ok && w.size%writebackStep < int64(len(part)) {
			sys.StartWriteback(f)
		}
	}
	return len(p), nil
}

// FillHashed passes what fill writes to out, if that is not nil, and returns
// its hash and size.
func FillHashed(out io.Writer, fill Filler) (edit.Hash, int64, error) {
	w := &hashingWriter{out: out, hasher: edit.NewHasher()}
	buffer := buffers.Get().(*bufio.Writer)
	buffer.Reset(w)
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	err := fill(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	return w.hasher.Sum(), w.size, err
}

// CopyHashed copies in to out, if that is not nil, and returns its hash.
func CopyHashed(out io.Writer, in io.Reader) (edit.Hash, error) {
	sum, _, err := FillHashed(out, func(w io.Writer) error {
		// Hiding the reader's WriteTo leads to ReadFrom.
		_, err := io.Copy(w, struct{ io.Reader }{in})
		return err
	})
	return sum, err
}
