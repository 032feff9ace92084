package replace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"fsu/edit"
	"fsu/scan/walk"
)

// A memoryTx keeps new contents by base name, and changes no file.
type memoryTx struct {
	mu        sync.Mutex
	staged    map[string]string
	committed bool
	// before, if set, runs at the start of each Stage and may fail it.
	before func(name string) error
}

func (tx *memoryTx) Stage(name string, old edit.Hash, write func(io.Writer) error) error {
	if raw, err := os.ReadFile(name); err != nil || edit.Sum(raw) != old {
		return fmt.Errorf("%s was given the wrong hash", name)
	}
	if tx.before != nil {
		if err := tx.before(name); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	err := write(&out)
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.staged == nil {
		tx.staged = map[string]string{}
	}
	tx.staged[filepath.Base(name)] = out.String()
	return err
}

// apply stages req in tx, and notes whether there is anything to commit.
func apply(ctx context.Context, req Request, tx *memoryTx) (Result, error) {
	result, err := Stage(ctx, req, tx)
	tx.committed = err == nil && len(tx.staged) > 0
	return result, err
}

func writeFile(t testing.TB, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func makeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		writeFile(t, dir, name, content)
	}
	return dir
}

func newRequest(t testing.TB, dir, find, replacement string, opts Options) Request {
	t.Helper()
	rule, err := Compile([]string{find}, replacement, opts)
	if err != nil {
		t.Fatal(err)
	}
	req := Request{Rule: rule}
	req.Search.Scope.Roots = []walk.Root{{Path: dir}}
	return req
}

// replaced returns what a rule makes of a file in dir that holds content.
func replaced(t *testing.T, dir, content, find, replacement string, opts Options) string {
	t.Helper()
	writeFile(t, dir, "f", content)
	var tx memoryTx
	if _, err := apply(t.Context(), newRequest(t, dir, find, replacement, opts), &tx); err != nil {
		t.Fatalf("%q to %q in %.200q: %v", find, replacement, content, err)
	}
	if !tx.committed {
		return content
	}
	return tx.staged["f"]
}
