package journal

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"

	"fsu/edit"
)

const (
	// bufferSize holds nearly all source files whole.
	bufferSize = 512 << 10
	// writebackStep is how much of a file gathers before it is sent to the disk,
	// which then works while the rest is written.
	writebackStep = 8 * bufferSize
)

// A stream buffers bytes, hashes them and passes them on. A full buffer is
// written in the background while the next one fills.
type stream struct {
	out           io.Writer // may be nil
	hasher        *edit.Hasher
	size          int64
	filling, full []byte
	writing       sync.WaitGroup
	err           error // of out; not to be read while writing
}

var streams = sync.Pool{New: func() any {
	return &stream{hasher: edit.NewHasher(), filling: make([]byte, 0, bufferSize)}
}}

// room returns the free part of the buffer, which is never empty.
func (s *stream) room() ([]byte, error) {
	if len(s.filling) == bufferSize {
		if err := s.take(); err != nil {
			return nil, err
		}
		if s.out != nil {
			if s.full == nil {
				s.full = make([]byte, 0, bufferSize)
			}
			s.filling, s.full = s.full, s.filling
			s.writing.Go(func() { s.pass(s.full) })
		}
		s.filling = s.filling[:0]
	}
	return s.filling[len(s.filling):bufferSize], nil
}

// take counts in the buffer, and waits until the one before has been written.
func (s *stream) take() error {
	_, _ = s.hasher.Write(s.filling)
	s.writing.Wait()
	s.size += int64(len(s.filling))
	return s.err
}

func (s *stream) pass(p []byte) {
	if s.err = faultPoint(); s.err == nil {
		_, s.err = s.out.Write(p)
	}
	if f, ok := s.out.(*os.File); ok && s.size%writebackStep == 0 {
		startWriteback(f)
	}
}

func (s *stream) Write(p []byte) (n int, _ error) {
	for n < len(p) {
		room, err := s.room()
		if err != nil {
			return n, err
		}
		copied := copy(room, p[n:])
		s.filling, n = s.filling[:len(s.filling)+copied], n+copied
	}
	return n, nil
}

// ReadFrom reads straight into the buffer.
func (s *stream) ReadFrom(r io.Reader) (total int64, err error) {
	for err == nil {
		var room []byte
		if room, err = s.room(); err != nil {
			return total, err
		}
		var n int
		n, err = r.Read(room)
		s.filling, total = s.filling[:len(s.filling)+n], total+int64(n)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return total, err
}

// fillHashed passes what fill writes to out, if that is not nil, and returns
// its hash and size.
func fillHashed(out io.Writer, fill filler) (edit.Hash, int64, error) {
	s, _ := streams.Get().(*stream)
	s.hasher.Reset()
	s.out, s.size, s.filling, s.err = out, 0, s.filling[:0], nil
	defer func() {
		s.writing.Wait()
		s.out = nil
		streams.Put(s)
	}()
	err := cmp.Or(fill(s), s.take())
	if err == nil && out != nil && len(s.filling) > 0 {
		s.pass(s.filling)
		err = s.err
	}
	return s.hasher.Sum(), s.size, err
}

func copyHashed(out io.Writer, in io.Reader) (edit.Hash, error) {
	sum, _, err := fillHashed(out, func(w io.Writer) error {
		// Hiding the reader's WriteTo leads to ReadFrom.
		_, err := io.Copy(w, struct{ io.Reader }{in})
		return err
	})
	return sum, err
}
