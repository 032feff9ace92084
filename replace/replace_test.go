package replace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"fsu/edit"
	"fsu/internal/testenv"
	"fsu/scan/walk"
)

func TestTotalsAndOrder(t *testing.T) {
	files := map[string]string{"binary": "old\x00", "other": "none\n"}
	var want, got []string
	for i := range 2000 {
		want = append(want, fmt.Sprintf("f%04d", i))
		files[want[i]] = "old old\n"
	}
	req := newRequest(t, makeTree(t, files), "old", "new", literal)
	req.Visit = func(c *Change) error {
		got = append(got, filepath.Base(c.Path))
		return nil
	}
	var tx memoryTx
	result, err := apply(t.Context(), req, &tx)
	if err != nil || result.Files != 2000 || result.Replacements != 4000 || result.Search.Binary != 1 || len(tx.staged) != 2000 {
		t.Errorf("got %+v, %v with %d files staged", result, err, len(tx.staged))
	}
	if !slices.Equal(got, want) {
		t.Error("the files were not visited in path order")
	}
}

func TestMatchesThatChangeNothing(t *testing.T) {
	var tx memoryTx
	result, err := apply(t.Context(), newRequest(t, makeTree(t, map[string]string{"f": "a a"}), "a|b", "a", regex), &tx)
	if err != nil || result.Files != 0 || result.Unchanged != 2 || tx.staged != nil || tx.committed {
		t.Errorf("got %+v, %v, %q", result, err, tx.staged)
	}
}

func TestExpectations(t *testing.T) {
	dir := makeTree(t, map[string]string{"a": "x x\n", "b": "x\n"})
	req := newRequest(t, dir, "x", "y", literal)
	preview, err := Preview(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	try := func(req Request, expect Expect, holds bool) {
		t.Helper()
		var tx memoryTx
		req.Expect = expect
		result, err := apply(t.Context(), req, &tx)
		if _, refused := errors.AsType[*ExpectError](err); refused == holds || tx.committed != holds || result.Replacements != 3 {
			t.Errorf("%+v: got %+v, %v; committed: %t", expect, result, err, tx.committed)
		}
	}
	try(req, Expect{Count: new(int64(3)), MaxFiles: 2, Plan: preview.Plan}, true)
	try(req, Expect{Count: new(int64(0))}, false)
	try(req, Expect{Count: new(int64(4))}, false)
	try(req, Expect{MaxFiles: 1}, false)
	try(newRequest(t, dir, "x", "z", literal), Expect{Plan: preview.Plan}, false)
	writeFile(t, dir, "b", "x\nmore\n")
	try(req, Expect{Plan: preview.Plan}, false)
}

func TestAFileChangesOnce(t *testing.T) {
	dir := makeTree(t, map[string]string{"a": "log\n"})
	if err := errors.Join(os.Link(filepath.Join(dir, "a"), filepath.Join(dir, "hard")), testenv.Symlink(t, "a", filepath.Join(dir, "soft"))); err != nil {
		t.Fatal(err)
	}
	req := newRequest(t, dir, "log", "catalog", literal)
	req.Search.Scope = walk.Scope{Follow: true, Roots: []walk.Root{{Path: dir}, {Path: filepath.Join(dir, "a")}}}
	var tx memoryTx
	if result, err := apply(t.Context(), req, &tx); err != nil || result.Files != 1 || len(tx.staged) != 1 || tx.staged["a"] != "catalog\n" {
		t.Errorf("got %+v, %v, %q", result, err, tx.staged)
	}
}

func TestNothingIsCommittedAfterAFailure(t *testing.T) {
	dir := makeTree(t, map[string]string{"a": "x\n", "b": "x gr\xfcn\n", "c": "x\n"})
	failure := errors.New("disk full")
	tests := map[error]func(*Request, *memoryTx, context.CancelFunc){
		fs.ErrNotExist: func(req *Request, _ *memoryTx, _ context.CancelFunc) {
			req.Search.Scope.Roots = append(req.Search.Scope.Roots, walk.Root{Path: filepath.Join(dir, "missing")})
		},
		fs.ErrPermission: func(req *Request, _ *memoryTx, _ context.CancelFunc) {
			req.Open = func(string) (*os.File, error) { return nil, fs.ErrPermission }
		},
		edit.ErrMixesEncodings: func(req *Request, _ *memoryTx, _ context.CancelFunc) {
			*req = newRequest(t, dir, "x", "é", literal)
		},
		failure: func(_ *Request, tx *memoryTx, _ context.CancelFunc) {
			tx.before = func(string) error { return failure }
		},
		context.Canceled: func(req *Request, _ *memoryTx, cancel context.CancelFunc) {
			req.Visit = func(*Change) error { cancel(); return nil }
		},
	}
	for want, arrange := range tests {
		ctx, cancel := context.WithCancel(t.Context())
		req, tx := newRequest(t, dir, "x", "y", literal), new(memoryTx)
		arrange(&req, tx, cancel)
		if _, err := apply(ctx, req, tx); !errors.Is(err, want) || tx.committed {
			t.Errorf("got %v, want %v; committed: %t", err, want, tx.committed)
		}
		cancel()
	}
}

func TestCharset(t *testing.T) {
	req := newRequest(t, makeTree(t, map[string]string{"f": "gr\xfcn \xe9\n"}), "grün", "weiß", literal)
	req.Charset = charmap.ISO8859_1
	var tx memoryTx
	if _, err := apply(t.Context(), req, &tx); err != nil || tx.staged["f"] != "wei\xdf \xe9\n" {
		t.Errorf("got %q, %v", tx.staged, err)
	}
}

func TestFilesOfManyBlocks(t *testing.T) {
	line := strings.Repeat(".", 995) + " log\r\n"
	content := "\xef\xbb\xbf" + strings.Repeat(line, 2500) + strings.Repeat("-", 2*blockSize) + "log\r\n" + strings.Repeat(line, 2000) + "log"
	dir := t.TempDir()
	if replaced(t, dir, content, "log", "cata\nlog", literal) != strings.ReplaceAll(content, "log", "cata\r\nlog") {
		t.Error("wrong contents")
	}

	req := newRequest(t, dir, "log", "x", literal)
	req.Search.MaxCount = 2400
	tx := new(memoryTx)
	if _, err := apply(t.Context(), req, tx); err != nil || tx.staged["f"] != strings.Replace(content, "log", "x", 2400) {
		t.Errorf("wrong contents with MaxCount: %v", err)
	}

	tx = &memoryTx{before: func(name string) error { return os.WriteFile(name, []byte(content+"!"), 0o644) }}
	if _, err := apply(t.Context(), req, tx); !errors.Is(err, ErrChanged) || tx.committed {
		t.Errorf("a change between the two reads gave %v", err)
	}
}

func TestEntriesThatGoAwayDuringTheSearch(t *testing.T) {
	dir := makeTree(t, map[string]string{"kept": "old\n", "file.tmp": "other\n"})
	if err := os.Mkdir(filepath.Join(dir, "dir.tmp"), 0o700); err != nil {
		t.Fatal(err)
	}
	req := newRequest(t, dir, "old", "new", literal)
	req.Search.Scope.Skip = func(rel string, _ bool) bool {
		if filepath.Ext(rel) == ".tmp" {
			_ = os.Remove(filepath.Join(dir, rel))
		}
		return false
	}
	if result, err := Preview(t.Context(), req); err != nil || result.Files != 1 || len(result.Warnings) != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := Preview(t.Context(), newRequest(t, filepath.Join(dir, "dir.tmp"), "old", "new", literal)); err == nil {
		t.Error("a missing root is no error")
	}
}
