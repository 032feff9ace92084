package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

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

const (
	// writerPatience outlasts an editor's save. It also outlasts a child of ours
	// that has yet to exec, and until then shares the descriptors of staged files.
	writerPatience = 200 * time.Millisecond
	writerRetry    = 5 * time.Millisecond
)

// keepsWriter reports whether f, which is open for reading only, has a writer
// now and still has one after patience.
func keepsWriter(f *os.File, patience time.Duration) bool {
	for waited := time.Duration(0); sys.HasWriter(f.Fd()); waited += writerRetry {
		if waited >= patience {
			return true
		}
		time.Sleep(writerRetry)
	}
	return false
}

// CheckNoWriters fails if one of the files at paths keeps a writer. It is for
// changes that git makes, outside a transaction.
func CheckNoWriters(ws *workspace.Workspace, paths []string) error {
	for _, path := range paths {
		f, _, err := openRegular(path)
		if err != nil {
			continue // It is missing, or nothing that can be tested.
		}
		refused := keepsWriter(f, writerPatience)
		_ = f.Close()
		if refused {
			return fmt.Errorf("%s: %w", ws.Display(path), ErrOpenForWriting)
		}
	}
	return nil
}

// awaitNoWriter fails if f keeps a writer.
func (tx *Tx) awaitNoWriter(f *os.File) error {
	patience := writerPatience
	if tx.metWriter.Load() {
		patience = 0 // After one refusal, a thousand more must not each take their time.
	}
	if keepsWriter(f, patience) {
		tx.metWriter.Store(true)
		return ErrOpenForWriting
	}
	return nil
}

// awaitNoWriterAt is awaitNoWriter for the file at path.
func (tx *Tx) awaitNoWriterAt(path string) error {
	f, _, err := openRegular(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return tx.awaitNoWriter(f)
}

// awaitNoWriters is awaitNoWriter for every file in t.
func (tx *Tx) awaitNoWriters(ctx context.Context, t *tree) error {
	if top := t.items[0].origin; top == "" || !sys.ShowsWriters(parent(top)) {
		return nil
	}
	err := t.each(ctx, func(c *sys.Cursor, m *member) error {
		if m.isFile() && m.origin != "" && c.HasWriter(m.origin) {
			return tx.awaitNoWriterAt(m.origin)
		}
		return nil
	})
	return tx.explainIn(t, err)
}
