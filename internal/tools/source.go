package tools

import (
	"bytes"
	"io"
	"sync"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/seen"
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
	hasher *edit.Hasher // nil if a part is enough
}

// openSource opens the named file. Unless the result is partial, the caller must read all of it.
func (c *call) openSource(name string, needsHash bool) (*source, error) {
	file, err := c.ws.OpenFile(name)
	if err != nil {
		return nil, err
	}
	src := &source{File: file, call: c}
	// A file that is too large to edit needs no baseline that can be trusted.
	if size := file.Info.Size(); needsHash || size <= hugeFile || size <= edit.MaxSize && seen.JustChanged(file.Info) {
		src.hasher = edit.NewHasher()
	}
	return src, nil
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

// hash returns the hash of what has been read, or zero for a partial source.
func (s *source) hash() edit.Hash {
	if s.partial() {
		return edit.Hash{}
	}
	return s.hasher.Sum()
}

// show records that the reply holds a page of the file, whose version it fills in.
func (s *source) show(page seen.Page) {
	page.Version = seen.Content(s.hash())
	if s.partial() {
		page.Version = seen.Stamp(s.Info)
	}
	s.call.baselines.Read(s.Path, page, s.call.since)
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
