package tools

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/fileid"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// hugeFile is the size above which a read may leave out the hash and the total
// of lines, which take a pass over all of the file. Up to it the pass takes
// a few milliseconds, and hardly a file that people edit is larger.
const hugeFile = 16 << 20

// A source is a file that a tool shows. What is read of it becomes the
// session's baseline: its hash, from the very bytes that were shown, or else its stamp.
type source struct {
	*workspace.File
	call   *call
	since  uint64
	hasher *edit.Hasher // nil if a part is enough
}

// openSource opens the named file. Unless the result is partial, the caller must read all of it.
func (c *call) openSource(name string, needsHash bool) (*source, error) {
	since := c.baselines.now()
	file, err := c.ws.OpenFile(name)
	if err != nil {
		return nil, err
	}
	src := &source{File: file, call: c, since: since}
	// A file that is too large to edit needs no baseline that can be trusted.
	if size := file.Info.Size(); needsHash || size <= hugeFile || size <= edit.MaxSize && justChanged(file.Info) {
		src.hasher = edit.NewHasher()
	}
	return src, nil
}

// justChanged reports whether another change might leave the file's time the same.
func justChanged(info fs.FileInfo) bool {
	margin := 50 * time.Millisecond // several ticks of a kernel's clock
	if info.ModTime().Nanosecond()%int(10*time.Millisecond) == 0 {
		margin = 3 * time.Second // FAT counts in twos
	}
	return time.Since(info.ModTime()).Abs() < margin
}

// stampOf stands in for the hash in the baseline of a file that was read in part.
func stampOf(info fs.FileInfo) edit.Hash {
	return edit.Sum(fmt.Append(nil, info.Size(), info.ModTime().UnixNano(), fileid.Changed(info)))
}

func (s *source) partial() bool { return s.hasher == nil }

// Read stops when the call is cancelled.
func (s *source) Read(p []byte) (int, error) {
	if err := s.call.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.File.Read(p)
	if !s.partial() {
		_, _ = s.hasher.Write(p[:n]) // It never fails.
	}
	return n, err
}

// decode returns the file's mark, and its text as UTF-8.
func (s *source) decode(charset encoding.Encoding) (text.BOM, io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(s, text.MaxBOMLen))
	bom := text.SniffBOM(head)
	return bom, text.NewCodec(bom, charset).Reader(io.MultiReader(bytes.NewReader(head[bom.Len():]), s)), err
}

// finish sets the baseline. It returns the hash, which is zero for a partial source.
func (s *source) finish() edit.Hash {
	if s.partial() {
		s.call.baselines.saw(s.Path, stampOf(s.Info), s.since)
		return edit.Hash{}
	}
	s.call.baselines.saw(s.Path, s.hasher.Sum(), s.since)
	return s.hasher.Sum()
}

// pourBuffers are small enough to stay in the processor's cache between the
// read, the hash and the count of lines.
var pourBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// pour copies r to window until it ends, or until enough, which may be nil, says so.
func pour(window *text.Excerpt, r io.Reader, enough func() bool) (ended bool, err error) {
	buf := pourBuffers.Get().(*[128 << 10]byte)
	defer pourBuffers.Put(buf)
	for err == nil && (enough == nil || !enough()) {
		var n int
		n, err = r.Read(buf[:])
		_, _ = window.Write(buf[:n]) // It never fails.
	}
	if err == io.EOF {
		return true, nil
	}
	return false, err
}
