// Command structure measures match/code on real source trees.
//
//	structure [flags] SUITE TYPE=DIRECTORY...
//
// TYPE is a language, such as c, cpp or ts. The suites are:
//
//	definitions  definitions and cuts, against each language's parser or Ctags
//	speed        tokenizing and finding, beside Ctags
//	rank         whether the definition comes first, for names from call sites
//	patterns     structural search, against ast-grep
//	growth       whether time stays in proportion on repetitive text
//
// It needs ctags, python3, java and node on PATH. "make bench-structure" fetches
// the trees and the other oracles, and runs it on every language.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fsu/match/code"
)

var (
	sampleSize = flag.Int("files", 300, "how many files to draw from each tree")
	skip       = flag.Int("skip", 0, "pass over this many files first, to get a fresh sample")
	verbose    = flag.Bool("v", false, "list every disagreement")
)

// maxFileSize keeps one generated file from deciding a sample's result.
const maxFileSize = 300 << 10

// A corpus is the files of one language in a tree, in a fixed random order.
type corpus struct {
	kind, root string
	paths      []string
}

type source struct {
	path string
	lang *code.Language
	text []byte
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	suites := map[string]func(corpus) error{
		"definitions": measureDefinitions, "speed": measureSpeed, "rank": measureRank, "patterns": measurePatterns,
		"growth": measureGrowth,
	}
	suite := suites[flag.Arg(0)]
	if suite == nil || flag.NArg() < 2 {
		log.Fatal("usage: structure [flags] definitions|speed|rank|patterns|growth TYPE=DIRECTORY...")
	}
	for _, arg := range flag.Args()[1:] {
		c, err := listCorpus(arg)
		if err == nil {
			err = suite(c)
		}
		if err != nil {
			log.Fatalf("%s: %v", arg, err)
		}
	}
}

func listCorpus(arg string) (corpus, error) {
	kind, root, _ := strings.Cut(arg, "=")
	lang := code.ForType(kind)
	if lang == nil {
		return corpus{}, fmt.Errorf("%q is not a known language", kind)
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return corpus{}, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return corpus{}, err
	}
	c := corpus{kind: lang.String(), root: root}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.Type().IsRegular() && (code.ForFile(path) == lang || c.kind == "C" && filepath.Ext(path) == ".h"):
			c.paths = append(c.paths, path)
		}
		return nil
	})
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(c.paths), func(i, j int) { c.paths[i], c.paths[j] = c.paths[j], c.paths[i] })
	return c, err
}

func (c corpus) sample() ([]source, error) {
	var sources []source
	for _, path := range c.paths[min(*skip, len(c.paths)):min(*skip+*sampleSize, len(c.paths))] {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if len(text) <= maxFileSize {
			sources = append(sources, source{path, code.ForFile(path), text})
		}
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no %s files are left to draw", c.kind)
	}
	return sources, nil
}

func pathsOf(sources []source) []string {
	var paths []string
	for _, s := range sources {
		paths = append(paths, s.path)
	}
	return paths
}

// note lists one disagreement.
func note(what, path string, line int, detail ...any) {
	if *verbose {
		fmt.Println(slices.Concat([]any{fmt.Sprintf("  %s %s:%d", what, path, line)}, detail)...)
	}
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(max(whole, 1)))
}
