package journal

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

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

// cpuWorkers is the width of work on many files. Each worker holds up to four
// descriptors, and the whole must fit under a limit of 64.
func cpuWorkers() int { return min(runtime.GOMAXPROCS(0), 8) }

// inParallel calls do for each number below n, and stops at the first error.
// Workers take runs of numbers, which keeps them in different directories.
func inParallel(ctx context.Context, n, workers int, do func(i int) error) error {
	const longestRun = 64
	run := max(1, min(longestRun, n/(4*workers)))
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		wg      sync.WaitGroup
	)
	work := func() {
		for start := 0; start < n; {
			start = int(next.Add(int64(run))) - run
			for i := start; i < min(start+run, n); i++ {
				if failure.Load() != nil {
					return
				}
				err := ctx.Err()
				if err == nil {
					err = do(i)
				}
				if err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		}
	}
	for range min(workers, n) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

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

func (s *stream) Write(p []byte) (int, error) {
	_, _ = s.hasher.Write(p)
	s.size += int64(len(p))
	if s.out == nil {
		return len(p), nil
	}
	if err := faultPoint(); err != nil {
		return 0, err
	}
	return s.out.Write(p)
}

// fillHashed passes what fill writes to out, if that is not nil, and returns
// its hash and size.
func fillHashed(out io.Writer, fill func(io.Writer) error) (edit.Hash, int64, error) {
	s, _ := streams.Get().(*stream)
	defer streams.Put(s)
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

func hashFile(path string) (edit.Hash, error) { return content{path: path}.hash() }

// inodeAt returns the inode number of the entry at path.
func inodeAt(path string) (uint64, error) {
	info, err := workspace.LstatReal(path)
	if err != nil {
		return 0, err
	}
	id, _ := identify(path, info)
	return id.inode, nil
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

// removeTree deletes one of our own temporary entries, even where the modes of
// directories in it forbid that.
func removeTree(path string) error {
	if err := faultPoint(); err != nil {
		return err
	}
	err := os.RemoveAll(path)
	if workspace.IsMissing(err) {
		return nil
	}
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			if dir, _, err := workspace.OpenReal(path); err == nil {
				_ = setMode(dir, privateDir)
				dir.Close()
			}
		}
		return nil
	})
	return os.RemoveAll(path)
}

// syncWorkers is how many syncs are in flight. They wait on the device, which
// serves them together, and each holds one descriptor.
const syncWorkers = 16

// syncPaths makes files and directories durable. size is about how many bytes
// they hold that are not yet on disk.
func syncPaths(paths []string, size int64) error {
	if err := faultPoint(); err != nil {
		return err
	}
	paths, err := syncInBulk(paths, size)
	if err != nil {
		return err
	}
	err = inParallel(context.Background(), len(paths), syncWorkers, func(i int) error { return syncPath(paths[i]) })
	if err != nil {
		return err
	}
	return flushDevices(paths)
}
