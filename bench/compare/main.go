// Compare times fsu beside its peers and prints Markdown tables of the ratios.
// It checks first that both sides give the same answer, and fails if not.
//
// Usage:
//
//	compare [flags] [SUITE...]
//
// "make bench" builds and runs it. docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A suite is one table of the report.
type suite struct {
	name, title string
	run         func(*bench) error
}

var suites = []suite{
	{"queries", "Scanning the Linux tree", (*bench).linuxQueries},
	{"untuned", "Scanning Go's source tree", (*bench).untunedQueries},
	{"files", "Listing files", (*bench).listFiles},
	{"bigfile", "One file of 1 GiB", (*bench).bigFileQueries},
	{"small", "A directory of 10 files", (*bench).smallDirectory},
	{"wide", "Every mode, on many kinds of input", (*bench).wide},
	{"library", "The library, called in process", (*bench).library},
	{"memory", "Peak memory of a scan", (*bench).scanMemory},
	{"baseline", "A searcher built from stock libraries", (*bench).baseline},
	{"replace", "Replacing across the tree", (*bench).replaceAndUndo},
	{"edit", "Editing and reading over MCP", (*bench).editAndRead},
	{"reads", "Every tool that changes no file, and git", (*bench).reads},
	{"server", "search_files with the index", (*bench).serverQueries},
	{"calls", "search_files for names from call sites", (*bench).callSites},
	{"gocalls", "The same on Go's source tree", (*bench).goCallSites},
	{"definitions", "Definitions of names from call sites", (*bench).definitions},
	{"fff", "search_files beside fff", (*bench).besideFFF},
	{"identifiers", "search_files for random identifiers", (*bench).randomIdentifiers},
	{"broad", "Queries that an index hardly narrows", (*bench).broadQueries},
	{"names", "Searching by name", (*bench).nameSearch},
	{"indexed", "fsu-grep with an index and no server", (*bench).indexedQueries},
	{"project", "project_replace with the index", (*bench).projectReplace},
	{"index", "What the index costs", (*bench).indexCosts},
	{"writes", "Every tool that changes files", (*bench).writes},
	{"start", "Starting the server", (*bench).handshake},
}

// largeSuites need 20 GB of disk or many minutes, and run only when named.
var largeSuites = []suite{
	{"scale", "Ten copies of the Linux tree", (*bench).scale},
	{"bigreplace", "A replace across ten copies", (*bench).largeReplace},
	{"structural", "Structural search beside ast-grep", (*bench).structural},
}

// A bench is the setting of one suite.
type bench struct {
	runs    int
	seed    uint64 // 0 draws one
	only    *regexp.Regexp
	bin     string // holds the programs under test
	data    string // keeps downloads and corpora between runs
	tree    string // the Linux tree, or its stand-in
	chart   string // where to draw the ratios, if anywhere
	scratch string // empty at the start of each suite
}

func main() {
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each side; quick operations get a multiple")
	flag.StringVar(&b.bin, "bin", "bin", "`directory` that holds fsu-grep, fsu-mcp and baseline")
	flag.StringVar(&b.tree, "tree", "", "search this `directory` instead of the Linux tree")
	flag.StringVar(&b.chart, "chart", "", "draw the ratios to ripgrep in this SVG `file`")
	flag.Uint64Var(&b.seed, "seed", 0, "draw the same names from call sites as the run that printed this `number`")
	only := flag.String("only", "", "run only the queries that match this `regexp`")
	flag.Usage = usage
	flag.Parse()
	if err := b.main(*only, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: compare [flags] [SUITE...]")
	flag.PrintDefaults()
	fmt.Fprintln(os.Stderr, "suites:")
	for _, s := range slices.Concat(suites, largeSuites) {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", s.name, s.title)
	}
}

func (b *bench) main(only string, names []string) error {
	chosen, err := chooseSuites(names)
	if err != nil {
		return err
	}
	if err := b.prepare(only); err != nil {
		return err
	}
	version, err := program("", "rg", "--version").output()
	if err != nil {
		return err
	}
	version, _, _ = strings.Cut(version, "\n")
	fmt.Printf("%s/%s, %d cores, %s, %s, medians of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), version, b.runs)
	var errs []error
	var bars []bar
	for _, s := range chosen {
		ratios = nil
		if err := b.runSuite(s); err != nil {
			fmt.Println("\nThis suite failed.")
			errs = append(errs, fmt.Errorf("%s: %w", s.name, err))
		} else if label := charted[s.name]; label != "" && len(ratios) > 0 {
			bars = append(bars, newBar(label, ratios))
		}
	}
	if b.chart != "" {
		errs = append(errs, writeChart(b.chart, bars))
	}
	return errors.Join(errs...)
}

func chooseSuites(names []string) ([]suite, error) {
	if len(names) == 0 {
		return suites, nil
	}
	var chosen []suite
	known := slices.Concat(suites, largeSuites)
	for _, name := range names {
		i := slices.IndexFunc(known, func(s suite) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no suite is called %q; -h lists them", name)
		}
		chosen = append(chosen, known[i])
	}
	return chosen, nil
}

func (b *bench) prepare(only string) (err error) {
	if b.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if b.only, err = regexp.Compile(only); err != nil {
		return err
	}
	if b.bin, err = filepath.Abs(b.bin); err != nil {
		return err
	}
	if b.data, err = dataDirectory(); err != nil {
		return err
	}
	if b.tree == "" {
		b.tree, err = b.linuxTree()
	} else {
		b.tree, err = filepath.Abs(b.tree)
	}
	return err
}

// runSuite gives a suite its own journal and index, on the file system that
// holds the corpora, so that the user's own are neither read nor changed.
func (b *bench) runSuite(s suite) (err error) {
	if b.scratch, err = os.MkdirTemp(b.data, "scratch-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	// A writer takes a lock in the home directory too. That is not in the scratch
	// one, since the server does not index a directory that holds it.
	home, err := os.MkdirTemp(b.data, "home-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	defer useHome(home)()
	err = errors.Join(
		os.Setenv("FSU_STATE_DIR", filepath.Join(b.scratch, "state")),
		os.Setenv("FSU_CACHE_DIR", b.indexDirectory()),
		os.Unsetenv("RIPGREP_CONFIG_PATH"),
	)
	if err != nil {
		return err
	}
	printHeading(s.title)
	return s.run(b)
}

// userHome has the settings and caches with which go and npm fetch things.
var userHome = os.Getenv("HOME")

// useHome gives the programs that are started a home directory, until restore is called.
func useHome(dir string) (restore func()) {
	old := os.Getenv("HOME")
	_ = os.Setenv("HOME", dir) // It fails only for a NUL, which no path has.
	return func() { _ = os.Setenv("HOME", old) }
}

func (b *bench) indexDirectory() string { return filepath.Join(b.scratch, "cache") }

// grep is fsu-grep, run in dir.
func (b *bench) grep(dir string, args ...string) command {
	return program(dir, filepath.Join(b.bin, "fsu-grep"), args...)
}
