package journal

import (
	"context"
	"errors"
	"os"
	"time"

	"fsu/internal/sys"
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

// awaitNoWriter fails if f, which is open for reading only, keeps a writer.
func (tx *Tx) awaitNoWriter(f *os.File) error {
	for waited := time.Duration(0); sys.HasWriter(f.Fd()); waited += writerRetry {
		// After one refusal, a thousand more must not each take their time.
		if waited >= writerPatience || tx.metWriter.Load() {
			tx.metWriter.Store(true)
			return ErrOpenForWriting
		}
		time.Sleep(writerRetry)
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
	if top := t.items[0].origin; top == "" || !showsWriters(parent(top)) {
		return nil
	}
	err := t.each(ctx, func(c *cursor, m *member) error {
		if m.isFile() && m.origin != "" && c.hasWriter(m.origin) {
			return tx.awaitNoWriterAt(m.origin)
		}
		return nil
	})
	return tx.explainIn(t, err)
}
