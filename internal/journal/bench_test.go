package journal_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/parallel"
)

func BenchmarkEdit130KB(b *testing.B) {
	r := newRig(b, "a="+strings.Repeat("x", 130_000))
	for b.Loop() {
		_, err := r.Do(b.Context(), r.ws, journal.Options{Lock: true}, func(tx *journal.Tx) error {
			data, hash, err := tx.ReadFile(r.path("a"))
			if err != nil {
				return err
			}
			data[0]++
			return tx.Write(r.path("a"), hash, data)
		})
		ok(b, err)
	}
}

// manyFiles makes n files of the given size, spread over directories in "tree".
func manyFiles(b *testing.B, n, size int) (r *rig, paths []string) {
	r = newRig(b)
	for i := range n {
		name := fmt.Sprintf("tree/d%d/f%d", i/10, i)
		r.make(name + "=" + strings.Repeat("x", size))
		paths = append(paths, r.path(name))
	}
	ok(b, disk.SyncPaths(paths, int64(n*size)))
	return r, paths
}

func (r *rig) rewriteAll(b *testing.B, paths []string, data []byte) {
	_, err := r.Do(b.Context(), r.ws, journal.Options{}, func(tx *journal.Tx) error {
		return parallel.For(b.Context(), len(paths), disk.Workers(), func(i int) error { return tx.Write(paths[i], edit.Hash{}, data) })
	})
	ok(b, err)
}

func BenchmarkRewrite(b *testing.B) {
	for _, c := range []struct{ files, size int }{{1265, 35_000}, {50_000, 100}} {
		b.Run(fmt.Sprint(c.files, "files"), func(b *testing.B) {
			r, paths := manyFiles(b, c.files, c.size)
			data := make([]byte, c.size)
			for b.Loop() {
				data[0]++
				r.rewriteAll(b, paths, data)
			}
		})
	}
}

func BenchmarkUndo1265Files(b *testing.B) {
	r, paths := manyFiles(b, 1265, 35_000)
	r.rewriteAll(b, paths, bytes.Repeat([]byte("y"), 35_000))
	id := r.entries()[0].ID
	for b.Loop() {
		id = r.undo(history.UndoRequest{ID: id}).ID
	}
}

func BenchmarkCopy10000Files(b *testing.B) {
	r, _ := manyFiles(b, 10_000, 4000)
	for i := 0; b.Loop(); i++ {
		r.do(fmt.Sprint("copy tree copy", i))
	}
}

// The time for each undo should not grow with the length of the chain.
func BenchmarkChainOfUndos(b *testing.B) {
	r := layouts[0].rig(b, "a=start")
	for i := range b.N {
		r.do(fmt.Sprint("write a ", i))
	}
	b.ResetTimer()
	for range b.N {
		r.undo(history.UndoRequest{})
	}
}
