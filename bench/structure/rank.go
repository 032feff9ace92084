package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fsu/match/code"
)

const (
	namesToRank = 200
	costly      = 8 << 20 // bytes to parse for one name
)

// A lookup is what a search for one name finds in a tree.
type lookup struct {
	caller    string // the file that the name was drawn from
	parsed    int    // bytes, of the files that MayDefine let through
	rank      int
	path      string // of the first definition
	first     code.Definition
	signature string
}

// keywords look like calls.
var keywords = strings.Fields("while switch return catch sizeof defined static_assert decltype noexcept func super this function async")

var callSite = regexp.MustCompile(`(?m)^[ \t]+(?:.*[=(.] ?)?([A-Za-z_]\w{3,})\(`)

// measureRank looks up names from call sites in the whole tree. The first
// result is right if the oracle has a definition on its line, and it has a body.
func measureRank(c corpus) error {
	if c.kind == "Markdown" {
		return nil // it has no calls
	}
	lookups, err := drawNames(c)
	if err != nil {
		return err
	}
	if err := lookUpAll(c, lookups); err != nil {
		return err
	}
	var firsts []source
	var sizes []int
	for name, l := range lookups {
		sizes = append(sizes, l.parsed)
		if l.parsed > costly {
			note("costly", l.caller, 0, name, l.parsed>>20, "MB")
		}
		if l.path != "" && !slices.Contains(pathsOf(firsts), l.path) {
			text, err := os.ReadFile(l.path)
			if err != nil {
				return err
			}
			firsts = append(firsts, source{l.path, code.ForFile(l.path), text})
		}
	}
	slices.SortFunc(firsts, func(a, b source) int { return strings.Compare(a.path, b.path) })
	oracle, err := askOracle(c.kind, firsts)
	if err != nil {
		return err
	}
	right, prototypes, undefined := 0, 0, 0
	for name, l := range lookups {
		isKnown := slices.ContainsFunc(oracle[l.path], func(e expected) bool { return e.describes(&l.first) })
		switch {
		case l.path == "":
			undefined++
			note("undefined", l.caller, 0, name)
		case isKnown && l.first.Prototype:
			prototypes++
			note("prototype", l.path, l.first.Line, l.signature)
		case isKnown:
			right++
			note("first", l.path, l.first.Line, l.signature)
		default:
			note("wrong", l.path, l.first.Line, l.signature)
		}
	}
	slices.Sort(sizes)
	n := len(sizes)
	fmt.Printf("%-10s %d names: first comes a body for %d, a prototype for %d, what the oracle lacks for %d, nothing for %d; KB parsed: median %d, p90 %d, p99 %d\n",
		c.kind, n, right, prototypes, n-right-prototypes-undefined, undefined, sizes[n/2]>>10, sizes[n*9/10]>>10, sizes[n*99/100]>>10)
	return nil
}

func drawNames(c corpus) (map[string]*lookup, error) {
	sources, err := c.sample()
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(2, 2))
	lookups := map[string]*lookup{}
	var f code.File
	for _, s := range sources {
		calls := callSite.FindAllSubmatchIndex(s.text, -1)
		if len(calls) == 0 || len(lookups) == namesToRank {
			continue
		}
		if err := f.Parse(s.lang, s.text); err != nil {
			return nil, err
		}
		call := calls[random.IntN(len(calls))]
		if f.RegionAt(call[2]) == code.Code && !slices.Contains(keywords, string(s.text[call[2]:call[3]])) {
			lookups[string(s.text[call[2]:call[3]])] = &lookup{caller: s.path}
		}
	}
	if len(lookups) == 0 {
		return nil, fmt.Errorf("the sample of %s has no calls", c.kind)
	}
	return lookups, nil
}

func lookUpAll(c corpus, lookups map[string]*lookup) error {
	var f code.File
	for _, path := range slices.Sorted(slices.Values(c.paths)) {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		lang := code.ForFile(path)
		names := candidates(lang, text, lookups)
		if len(names) == 0 {
			continue
		}
		if err := f.Parse(lang, text); err != nil {
			return err
		}
		relative := filepath.ToSlash(strings.TrimPrefix(path, c.root))[1:]
		for _, name := range names {
			l := lookups[name]
			l.parsed += len(text)
			for _, d := range f.Lookup(name) {
				if rank := code.Rank(relative, d); l.path == "" || rank < l.rank {
					l.rank, l.path, l.first, l.signature = rank, path, *d, d.Signature()
				}
			}
		}
	}
	return nil
}

// candidates returns the names that some line of text may define.
func candidates(lang *code.Language, text []byte, lookups map[string]*lookup) []string {
	var names []string
	for line := range bytes.Lines(text) {
		start := 0
		for at := 0; at <= len(line); at++ {
			if at < len(line) && (line[at] == '_' || line[at]|0x20-'a' < 26 || line[at]-'0' < 10) {
				continue
			}
			if word := line[start:at]; len(word) > 3 && lookups[string(word)] != nil {
				if name := string(word); !slices.Contains(names, name) && lang.MayDefine(line, name) {
					names = append(names, name)
				}
			}
			start = at + 1
		}
	}
	return names
}
