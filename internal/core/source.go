package core

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// HugeFile is the size above which a read may leave out the hash and the total
// of lines, which take a pass over all of the file. Up to it the pass takes
// a few milliseconds, and hardly a file that people edit is larger.
const HugeFile = 16 << 20

// A source is a file that is being read for the caller. The version that they saw
// is remembered: by the hash of the bytes read, or else by the file's size and times.
type source struct {
	*workspace.File
	reader *Reader
	hasher *edit.Hasher // nil if a part is enough
}

// openSource opens the named file. Unless the result is partial, the caller must read all of it.
func (c *Reader) openSource(name string, needsHash bool) (*source, error) {
	file, err := c.WS.OpenFile(name)
	if err != nil {
		return nil, err
	}
	src := &source{File: file, reader: c}
	// The times of a file that has just changed may not show the next change. That
	// matters only if it is small enough to edit.
	if size := file.Info.Size(); needsHash || size <= HugeFile || size <= edit.MaxSize && seen.JustChanged(file.Info) {
		src.hasher = edit.NewHasher()
	}
	return src, nil
}

func (s *source) partial() bool { return s.hasher == nil }

// Read stops when the call is cancelled.
func (s *source) Read(p []byte) (int, error) {
	if err := s.reader.Ctx.Err(); err != nil {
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
	s.reader.Seen.Read(s.Path, page, s.reader.since)
}

// copyUntil copies r to window until it ends, or until enough, which may be nil, says so.
func copyUntil(window *text.Excerpt, r io.Reader, enough func() bool) (ended bool, err error) {
	// This stays in the processor's cache between the read, the hash and the count of lines.
	buf := make([]byte, 64<<10)
	for err == nil && (enough == nil || !enough()) {
		var n int
		n, err = r.Read(buf)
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
