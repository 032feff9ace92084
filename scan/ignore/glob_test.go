package ignore

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPathGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		match, covers bool
	}{
		{"*.go", "a/b.go", true, true},
		{"*.go", "a.go/b", false, true},
		{"a/*.go", "x/a/b.go", false, false},
		{"./b.go", "a/b.go", false, false},
		{"a/**/*.{go,c}", "a/b.c", true, true},
		{"{*.c,a/b}", "x/y.c", true, true},
		{"*.js{,x}", "a.js", true, true},
		{"a/**", "a", false, false},
		{"a/**", "a/b/c", true, true},
		{"a/", "a", false, false},
		{"a/", "x/a/b", false, true},
		{"?.[à-ü]", "é.é", true, true},
		{"É*", "école", true, true},
		{"readme", "README", true, true},
		{"!a", "!a", true, true},
		{`\*`, "a", false, false},
	} {
		g, err := CompileGlobs([]string{c.pattern}, true)
		if err != nil {
			t.Fatal(err)
		}
		if match, covers := g.Match(c.path, false), g.Covers(c.path, false); match != c.match || covers != c.covers {
			t.Errorf("%q on %q: Match = %v, Covers = %v", c.pattern, c.path, match, covers)
		}
	}
}

func TestBadGlobs(t *testing.T) {
	for pattern, want := range map[string]string{
		"[a": "unclosed character class", "{a": "unclosed alternate", "a}": "unopened alternate",
		`a\`: "dangling", "[z-a]": "invalid range", strings.Repeat("{a,b}", 40): "more than",
		strings.Repeat("{a,b}", 14) + strings.Repeat("?", 1000): "more than", strings.Repeat("{", 1e5) + strings.Repeat("}", 1e5): "more than",
	} {
		if _, err := New(Config{Globs: []Glob{{Pattern: pattern}}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.200v, want %s", pattern, err, want)
		}
	}
}

// A matcher that backtracks into earlier stars would not finish these.
func TestStarsDoNotMultiply(t *testing.T) {
	d := withGitignore(strings.Repeat("a*", 50) + "b?\n" + strings.Repeat("**/a/", 50) + "b\n")
	if isIgnored(d, strings.Repeat("a", 250)) || isIgnored(d, strings.Repeat("a/", 250)+"c") {
		t.Error("a rule matched without its last part")
	}
}

func TestManyRules(t *testing.T) {
	var rules strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&rules, "shared_*_%d.c\n*<%d>*\n/d%d/e\n", i, i, i)
	}
	d := withGitignore(rules.String())
	for i := range 4000 {
		for _, shape := range []string{"shared_x_%d.c", "a<%d>b", "d%d/e"} {
			if name := fmt.Sprintf(shape, i); isIgnored(d, name) != (i < 2000) {
				t.Fatalf("wrong verdict on %s", name)
			}
		}
	}
}

// FuzzGlob feeds any text to every parser, and holds the matcher to path.Match
// where the two share a syntax.
func FuzzGlob(f *testing.F) {
	f.Add("*.[a-c]?", "x.ab")
	f.Add("a/**/{b,c}\n![[:alpha:]]\\ ", "a/b")
	f.Add("[core \"a\\\"\"]\nb = \"c\\\n\" ; d", "é")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		isIgnored(withGitignore(pattern), name)
		for key := range configEntries(pattern) {
			if !strings.Contains(key, ".") {
				t.Errorf("setting %q has no section", key)
			}
		}
		g, err := CompileGlobs([]string{pattern}, false)
		want, stdErr := path.Match(pattern, name)
		differs := strings.ContainsAny(pattern, `/{}!\`) || strings.Contains(name, "/") || name == "" ||
			!utf8.ValidString(pattern) || strings.Contains(pattern, "*") && utf8.RuneCountInString(name) != len(name) ||
			!utf8.ValidString(name)
		if _, syntaxErr := path.Match(pattern, ""); err != nil || stdErr != nil || syntaxErr != nil || differs {
			return
		}
		if got := g.Match(name, false); got != want {
			t.Errorf("%q on %q = %v, path.Match says %v", pattern, name, got, want)
		}
	})
}

func TestEmptyAlternativesAreDroppedAsInRipgrep(t *testing.T) {
	box := sandbox(t)
	tree{"x": "", "xa": "", "y": ""}.write(t, box)
	wantFiles(t, Config{Globs: []Glob{{Pattern: "x{,a}"}, {Pattern: "y{}"}}}, box, []string{"xa", "y"})
}

func TestGlobLengthLimit(t *testing.T) {
	var list ruleList
	if err := list.add(strings.Repeat("a", maxGlobLen), syntax{}); err != nil {
		t.Error(err)
	}
	if err := list.add(strings.Repeat("a", maxGlobLen+1), syntax{}); !errors.Is(err, errTooLong) || len(err.Error()) > 300 {
		t.Errorf("got %.400v", err)
	}
}

func TestReaches(t *testing.T) {
	for glob, dirs := range map[string]map[string]bool{
		"net/ipv4/**": {"net": true, "net/ipv4": true, "NET/ipv4/a/b": true, "net/ipv6": false, "drivers": false, "drivers/net": false},
		"/net/*.c":    {"net": true, "net/a.c": true, "net/a.c/b": true, "net/ipv4": false},
		"*.c":         {"a/b": true},
		"a/**/b/*.c":  {"a/x/y": true, "b": false},
	} {
		g, err := CompileGlobs([]string{glob}, true)
		if err != nil {
			t.Fatal(err)
		}
		for dir, want := range dirs {
			if got := g.Reaches(dir); got != want {
				t.Errorf("%s reaches %s: got %v", glob, dir, got)
			}
		}
	}
}

func TestRulesPastTheirMemoryAreReported(t *testing.T) {
	defer func(size int) { maxListSize = size }(maxListSize)
	maxListSize = 1 << 20
	many := strings.Repeat("{a,b}", 12)
	root, errs := parseRules("f", []byte("first\n"+many+"\nlast\n"), syntax{})
	rules := cursors{}.with(root, 0)
	if len(errs) != 1 || !strings.Contains(errs[0].Error(), "line 2: the rules") || rules.match("first", false) == 0 || rules.match("last", false) != 0 {
		t.Errorf("got %v", errs)
	}
	if _, err := CompileGlobs([]string{many}, false); !errors.Is(err, errListSize) {
		t.Errorf("got %v", err)
	}
}
