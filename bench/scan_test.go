package bench

import (
	"errors"
	"io"
	"path/filepath"
	"testing"

	"fsu/scan"
	"fsu/scan/print"
	"fsu/scan/walk"
)

func scopeOf(path string) walk.Scope { return walk.Scope{Roots: []walk.Root{{Path: path}}} }

// searchLoop times a search that covers so many files, with its printing.
func searchLoop(b *testing.B, request scan.Request, format print.Format, files int64) {
	config := print.DefaultConfig()
	config.Format = format
	for b.Loop() {
		printer := print.New(io.Discard, config, &request.Options)
		summary, err := scan.Search(b.Context(), request, printer)
		if err := errors.Join(err, printer.Finish(summary, 0)); err != nil || summary.Problems > 0 || summary.Files != files {
			b.Fatalf("searched %+v, with error %v", summary, err)
		}
	}
}

func BenchmarkTree(b *testing.B) {
	const files = 1000
	scope := scopeOf(sourceTree(b, files))
	b.Run("files", func(b *testing.B) {
		searchLoop(b, scan.Request{Scope: scope}, print.Files, files)
	})
	b.Run("rare", func(b *testing.B) {
		searchLoop(b, scan.Request{Scope: scope, Pattern: compile(b, rareName)}, print.Lines, files)
	})
	b.Run("common", func(b *testing.B) {
		searchLoop(b, scan.Request{Scope: scope, Pattern: compile(b, "return")}, print.Lines, files)
	})
}

func BenchmarkSmallDirectory(b *testing.B) {
	searchLoop(b, scan.Request{Scope: scopeOf(sourceTree(b, 10)), Pattern: compile(b, rareName)}, print.Lines, 10)
}

func BenchmarkLargeFile(b *testing.B) {
	path := filepath.Join(b.TempDir(), "large.c")
	writeFile(b, path, newGenerator().text(48<<20))
	searchLoop(b, scan.Request{Scope: scopeOf(path), Pattern: compile(b, rareName)}, print.Lines, 1)
}
