package journal

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"fsu/edit"
	"fsu/internal/workspace"
)

// injectFault, which only tests set, is asked before each change to the disk.
var injectFault func() error

func faultPoint() error {
	if injectFault != nil {
		return injectFault()
	}
	return nil
}

// bufferSize holds most source files whole.
const bufferSize = 256 << 10

// A stream is the reusable means of passing bytes to a writer and hashing them.
type stream struct {
	buffer *bufio.Writer
	hasher *edit.Hasher
	out    io.Writer
	size   int64
}

var streams = sync.Pool{New: func() any {
	s := &stream{hasher: edit.NewHasher()}
	s.buffer = bufio.NewWriterSize(s, bufferSize)
	return s
}}

// writebackStep is how much of a file gathers before it is sent to the disk,
// which then works while the rest is written.
const writebackStep = 4 << 20

// Write goes in pieces, each of which is hashed while it is in the cache.
func (s *stream) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, bufferSize) {
		if s.out != nil {
			if err = faultPoint(); err == nil {
				_, err = s.out.Write(piece)
			}
			if err != nil {
				return n, err
			}
		}
		_, _ = s.hasher.Write(piece)
		n, s.size = n+len(piece), s.size+int64(len(piece))
		if f, ok := s.out.(*os.File); ok && s.size%writebackStep < int64(len(piece)) {
			startWriteback(f)
		}
	}
	return n, nil
}

// fillHashed passes what fill writes to out, if that is not nil, and returns
// its hash and size.
func fillHashed(out io.Writer, fill func(io.Writer) error) (edit.Hash, int64, error) {
	s, _ := streams.Get().(*stream)
	defer func() { s.out = nil; streams.Put(s) }()
	s.buffer.Reset(s)
	s.hasher.Reset()
	s.out, s.size = out, 0
	err := fill(s.buffer)
	if err == nil {
		err = s.buffer.Flush()
	}
	return s.hasher.Sum(), s.size, err
}

func copyHashed(out io.Writer, in io.Reader) (edit.Hash, error) {
	sum, _, err := fillHashed(out, func(w io.Writer) error {
		// Hiding the reader's WriteTo lets it read straight into the buffer.
		_, err := io.Copy(w, struct{ io.Reader }{in})
		return err
	})
	return sum, err
}

func requireRegular(info fs.FileInfo) error {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return workspace.ErrIsDir
	case mode&fs.ModeSymlink != 0:
		return workspace.ErrSwapped
	case mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0:
		return workspace.ErrSpecial
	}
	return nil
}

func openRegular(path string) (*os.File, fs.FileInfo, error) {
	f, info, err := workspace.OpenReal(path)
	if err == nil && info.IsDir() {
		f.Close()
		return nil, nil, workspace.ErrIsDir
	}
	return f, info, err
}

func (c *cursor) create(path string, perm fs.FileMode) (*os.File, error) {
	return c.open(path, os.O_CREATE|os.O_EXCL, perm)
}

func createFile(path string, perm fs.FileMode) (*os.File, error) {
	var c cursor
	defer c.close()
	return c.create(path, perm)
}

func openForWriting(path string) (*os.File, error) {
	var c cursor
	defer c.close()
	return c.open(path, writeFlags, 0)
}

func renameNew(from, to string) error {
	var source, dest cursor
	defer source.close()
	defer dest.close()
	return source.renameNew(from, &dest, to)
}

func hashFile(path string) (edit.Hash, error) { return content{path: path}.hash() }

// inodeAt returns the inode number of the entry at path.
func (c *cursor) inodeAt(path string) (uint64, error) {
	info, err := c.lstat(path)
	if err != nil {
		return 0, err
	}
	id, _ := identify(path, info)
	return id.inode, nil
}

func inodeAt(path string) (uint64, error) {
	var c cursor
	defer c.close()
	return c.inodeAt(path)
}

func inodeOfFile(f *os.File) (uint64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	id, _ := identify(f.Name(), info)
	return id.inode, nil
}

// A fileID is the identity of a file.
type fileID struct{ device, inode uint64 }

// A volume is the reach of a rename.
type volume struct{ device, mount uint64 }
