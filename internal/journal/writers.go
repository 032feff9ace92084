package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A program that has a file open goes on writing to it after it has been
// replaced or removed, where nobody will look. So such a file is refused when
// its change is staged. One that is replaced, or moved by a copy, is tested again
// once it has left its place, when no new writer can reach it.
//
// The test holds a lease for a few microseconds. Someone who opens the file just
// then makes the kernel send us SIGIO, which Go ignores.

// ErrOpenForWriting refuses a change that would lose another program's writes.
var ErrOpenForWriting = errors.New("another program has it open for writing, and what it writes next would be lost")

// A writerCheck tests files for writers on behalf of one change.
type writerCheck struct {
	ws *workspace.Workspace
	// refused says that a file has been refused. A thousand more must not each take their time.
	refused atomic.Bool
}

// CheckNoWriters fails if one of the files at paths keeps a writer. It is for
// changes that git makes, outside a transaction.
func CheckNoWriters(ws *workspace.Workspace, paths []string) error {
	for _, path := range paths {
		// Any other error means that it is missing, or nothing that can be tested.
		if err := new(writerCheck).checkPath(path); errors.Is(err, ErrOpenForWriting) {
			return fmt.Errorf("%s: %w", ws.Display(path), err)
		}
	}
	return nil
}

// checkFile fails if f, which is open for reading only, keeps a writer.
func (w *writerCheck) checkFile(f *os.File) error {
	for waited := time.Duration(0); sys.HasWriter(f.Fd()); waited += disk.WriterRetry {
		if waited >= disk.WriterPatience || w.refused.Load() {
			w.refused.Store(true)
			return ErrOpenForWriting
		}
		time.Sleep(disk.WriterRetry)
	}
	return nil
}

// checkPath is checkFile for the file at path.
func (w *writerCheck) checkPath(path string) error {
	f, _, err := disk.OpenRegular(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return w.checkFile(f)
}

// checkTree is checkFile for every file in t.
func (w *writerCheck) checkTree(ctx context.Context, t *overlay.Tree) error {
	if top := t.Items[0].Origin; top == "" || !sys.ShowsWriters(filepath.Dir(top)) {
		return nil
	}
	err := t.Each(ctx, func(c *sys.Cursor, m *overlay.Member) error {
		if m.IsFile() && m.Origin != "" && c.HasWriter(m.Origin) {
			return w.checkPath(m.Origin)
		}
		return nil
	})
	return t.Explain(w.ws, err)
}
