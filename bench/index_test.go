package bench

import (
	"os"
	"testing"
	"time"

	"fsu/scan"
	"fsu/scan/index"
	"fsu/scan/print"
)

func BenchmarkIndex(b *testing.B) {
	const files = 1000
	tree, cache := index.Tree{Dir: sourceTree(b, files)}, &index.Cache{Dir: b.TempDir()}
	build := func(b *testing.B) {
		if stats, err := cache.Build(b.Context(), tree, nil); err != nil || stats.Files != files {
			b.Fatalf("indexed %+v, with error %v", stats, err)
		}
	}
	search := func(b *testing.B, source index.Source) {
		searchLoop(b, scan.Request{Scope: scopeOf(tree.Dir), Pattern: compile(b, rareName), Index: source}, print.Lines, files)
	}
	build(b)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			if err := os.RemoveAll(cache.Dir); err != nil {
				b.Fatal(err)
			}
			build(b)
		}
	})
	b.Run("swept", func(b *testing.B) { search(b, cache) })
	b.Run("live", func(b *testing.B) {
		live, err := cache.Watch(tree)
		if err != nil {
			b.Fatal(err)
		}
		defer live.Close()
		for deadline := time.Now().Add(time.Minute); !live.Status().Ready; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				b.Fatalf("the index is not ready: %+v", live.Status())
			}
		}
		search(b, live)
	})
}
