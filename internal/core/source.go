package core

import (
	"bytes"
	"io"
	"sync"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/text/charset"
	"fsu/internal/workspace"
)

// LookupCharset returns the named charset, or nil for no name.
func LookupCharset(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	return charset.Lookup(name)
}

// HugeFile is the size above which a read may leave out the hash and the total
// of lines, which take a pass over all of the file. Up to it the pass takes
// a few milliseconds, and hardly a file that people edit is larger.
const HugeFile = 16 << 20

// A Source is a file that a tool shows. What is read of it becomes the
// session's baseline: its hash, from the very bytes that were shown, or else its stamp.
type Source struct {
	*workspace.File
	Reader *Reader
	hasher *edit.Hasher // nil if a part is enough
}

// OpenSource opens the named file. Unless the result is partial, the caller must read all of it.
func (c *Reader) OpenSource(name string, needsHash bool) (*Source, error) {
	file, err := c.WS.OpenFile(name)
	if err != nil {
		return nil, err
	}
	src := &Source{File: file, Reader: c}
	// A file that is too large to edit needs no baseline that can be trusted.
	if size := file.Info.Size(); needsHash || size <= HugeFile || size <= edit.MaxSize && seen.JustChanged(file.Info) {
		src.hasher = edit.NewHasher()
	}
	return src, nil
}

func (s *Source) Partial() bool { return s.hasher == nil }

// Read stops when the call is cancelled.
func (s *Source) Read(p []byte) (int, error) {
	if err := s.Reader.Ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.File.Read(p)
	if !s.Partial() {
		_, _ = s.hasher.Write(p[:n]) // It never fails.
	}
	return n, err
}

// Decode returns the file's mark, and its text as UTF-8.
func (s *Source) Decode(charset encoding.Encoding) (text.BOM, io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(s, text.MaxBOMLen))
	bom := text.SniffBOM(head)
	return bom, text.NewCodec(bom, charset).Reader(io.MultiReader(bytes.NewReader(head[bom.Len():]), s)), err
}

// Hash returns the hash of what has been read, or zero for a partial source.
func (s *Source) Hash() edit.Hash {
	if s.Partial() {
		return edit.Hash{}
	}
	return s.hasher.Sum()
}

// Show records that the reply holds a page of the file, whose version it fills in.
func (s *Source) Show(page seen.Page) {
	page.Version = seen.Content(s.Hash())
	if s.Partial() {
		page.Version = seen.Stamp(s.Info)
	}
	s.Reader.Seen.Read(s.Path, page, s.Reader.since)
}

// pourBuffers are small enough to stay in the processor's cache between the
// read, the hash and the count of lines.
var pourBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// CopyUntil copies r to window until it ends, or until enough, which may be nil, says so.
func CopyUntil(window *text.Excerpt, r io.Reader, enough func() bool) (ended bool, err error) {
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

// ShowedLines records that the reply gives line numbers of the file at a real path.
func (c *Reader) ShowedLines(path string) {
	c.ShowedVersion(path, seen.OnDisk(path, c.began))
}

// ShowedVersion is ShowedLines for a caller that knows which version the lines are of.
func (c *Reader) ShowedVersion(path string, version seen.Version) {
	c.Seen.ShowedLines(path, version, c.since)
}
