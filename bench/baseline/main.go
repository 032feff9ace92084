// Baseline is the searcher that stock libraries give: fastwalk to walk,
// go-gitignore to filter, x/exp/mmap to read and regexp to match. It exists to
// be measured, as the evidence for what fsu uses in their place.
//
// Usage:
//
//	baseline PATTERN
//
// It searches the working directory and prints path:line, in no fixed order.
package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/charlievieth/fastwalk"
	gitignore "github.com/sabhiram/go-gitignore"
	"golang.org/x/exp/mmap"
)

type searcher struct {
	pattern *regexp.Regexp
	rules   sync.Map // from a directory to its *gitignore.GitIgnore
	buffers sync.Pool
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: baseline PATTERN")
	}
	pattern, err := regexp.Compile("(?m)" + os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	s := &searcher{pattern: pattern, buffers: sync.Pool{New: func() any { return new([]byte) }}}
	if err := fastwalk.Walk(nil, ".", s.visit); err != nil {
		log.Fatal(err)
	}
}

func (s *searcher) visit(path string, entry fs.DirEntry, err error) error {
	path = filepath.Clean(path)
	skip := path != "." && (strings.HasPrefix(filepath.Base(path), ".") || s.isIgnored(path))
	switch {
	case err != nil:
		return err
	case entry.IsDir() && skip:
		return fs.SkipDir
	case entry.IsDir():
		if rules, err := gitignore.CompileIgnoreFile(filepath.Join(path, ".gitignore")); err == nil {
			s.rules.Store(path, rules)
		}
	case entry.Type().IsRegular() && !skip:
		return s.search(path)
	}
	return nil
}

func (s *searcher) isIgnored(path string) bool {
	for dir := path; dir != "."; {
		dir = filepath.Dir(dir)
		rules, ok := s.rules.Load(dir)
		if ok && rules.(*gitignore.GitIgnore).MatchesPath(strings.TrimPrefix(path, dir+string(filepath.Separator))) {
			return true
		}
	}
	return false
}

func (s *searcher) search(path string) error {
	mapping, err := mmap.Open(path)
	if err != nil {
		return err
	}
	defer mapping.Close()
	if mapping.Len() == 0 {
		return nil
	}
	// The package exposes no slice of the mapping, so it has to be copied out.
	buffer := s.buffers.Get().(*[]byte)
	defer s.buffers.Put(buffer)
	if len(*buffer) < mapping.Len() {
		*buffer = make([]byte, mapping.Len())
	}
	data := (*buffer)[:mapping.Len()]
	if _, err := mapping.ReadAt(data, 0); err != nil || bytes.IndexByte(data, 0) >= 0 {
		return err
	}
	if out := s.matchingLines(path, data); len(out) > 0 {
		_, err = os.Stdout.Write(out)
	}
	return err
}

func (s *searcher) matchingLines(path string, data []byte) (out []byte) {
	for len(data) > 0 {
		found := s.pattern.FindIndex(data)
		if found == nil {
			break
		}
		var line []byte
		line, data, _ = bytes.Cut(data[bytes.LastIndexByte(data[:found[0]], '\n')+1:], []byte("\n"))
		out = fmt.Appendf(out, "%s:%s\n", path, line)
	}
	return out
}
