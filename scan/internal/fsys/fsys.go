// Package fsys reads directories and files relative to open directories, with
// as few system calls and allocations as each platform allows. Errors are bare
// system errors: callers know the path to attach.
package fsys

import (
	"io"
	"slices"
	"strings"

	"fsu/internal/sys"
)

// Kind is the type of a directory entry.
type Kind uint8

// The kinds of entry. Special covers FIFOs, sockets and devices.
const (
	Special Kind = iota
	Regular
	Directory
	Symlink
)

// An Entry is a name in a directory.
type Entry struct {
	Name string
	Kind Kind
	// Hidden is the attribute that Windows has.
	Hidden bool
	// Tag is zero unless the entry came from an index, which gives it a meaning.
	Tag uint32
}

// Info is what a stat tells of a file. Times are nanoseconds since 1970.
type Info struct {
	Kind              Kind
	Links             uint32
	Size              int64
	Modified, Changed int64
	ID                ID
}

// An ID tells one file from every other on the machine.
type ID = sys.FileID

// A Lister lists directories through buffers that it reuses.
type Lister struct {
	raw     []byte
	entries []Entry
}

// List returns the entries of d in byte order. The slice is valid until the
// next call; the names may be kept. A directory can be listed once.
func (l *Lister) List(d Dir) ([]Entry, error) {
	l.entries = l.entries[:0]
	err := l.read(d)
	slices.SortFunc(l.entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return l.entries, err
}

// Local reports whether d is on a file system that stores real files and that
// only this kernel writes. There a short read is the end of the file, no call
// waits long, and times and events tell of every change; in /proc, FUSE or a
// network mount none of that need hold.
func (d Dir) Local() bool { return d.local }

// Fill reads from offset until p is full or the file ends. In a local
// directory that takes one read, not two.
func (f File) Fill(p []byte, offset int64) (int, error) {
	total := 0
	for total < len(p) {
		n, err := f.readAt(p[total:min(len(p), total+maxRead)], offset+int64(total))
		if err != nil {
			return total, err
		}
		total += n
		if n == 0 || f.local && n < maxRead {
			break
		}
	}
	return total, nil
}

// Reader reads the file from offset on.
func (f File) Reader(offset int64) io.Reader { return &reader{f, offset} }

type reader struct {
	file   File
	offset int64
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.file.Fill(p, r.offset)
	r.offset += int64(n)
	if n == 0 && err == nil && len(p) > 0 {
		err = io.EOF
	}
	return n, err
}

// maxRead is below the size at which any platform cuts a read short.
const maxRead = 1 << 30
