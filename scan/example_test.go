package scan_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"fsu/match"
	"fsu/scan"
	"fsu/scan/walk"
)

// lineSink prints each line, and ends the search at the first problem.
type lineSink struct{}

func (lineSink) Line(file *scan.File, line *scan.Line) error {
	_, err := fmt.Printf("%s:%d:%s", filepath.Base(file.Path), line.Number, line.Text)
	return err
}

func (lineSink) File(*scan.File) error   { return nil }
func (lineSink) Problem(err error) error { return err }
func (lineSink) Flush() error            { return nil }

func ExampleSearch() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	err = os.CopyFS(dir, fstest.MapFS{
		".ignore":     {Data: []byte("*.log\n")},
		"build.log":   {Data: []byte("func Stale()\n")},
		"cart/tax.go": {Data: []byte("package cart\n\nfunc Tax() {}\n")},
		"main.go":     {Data: []byte("package main\n\nfunc main() {}\nfunc Run() {}\n")},
	})
	if err != nil {
		log.Panic(err)
	}

	pattern, err := match.Compile([]string{`^func [A-Z]`}, match.Options{})
	if err != nil {
		log.Panic(err)
	}
	summary, err := scan.Search(context.Background(), scan.Request{
		Pattern:     pattern,
		Scope:       walk.Scope{Roots: []walk.Root{{Path: dir}}},
		LineNumbers: true,
	}, lineSink{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(summary.Files, "searched,", summary.Ignored, "ignored")
	// Output:
	// tax.go:3:func Tax() {}
	// main.go:4:func Run() {}
	// 2 searched, 1 ignored
}

func ExampleSearcher() {
	pattern, err := match.Compile([]string{"beta"}, match.Options{})
	if err != nil {
		log.Fatal(err)
	}
	searcher := scan.NewSearcher(pattern, scan.Options{LineNumbers: true, After: 1})
	if err := searcher.Search("letters", []byte("alpha\nbeta\ngamma\ndelta\n"), lineSink{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// letters:2:beta
	// letters:3:gamma
}
