package grepflags

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, line string) *Settings {
	t.Helper()
	s, err := Parse(strings.Fields(line), "", nil)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return s
}

func TestEquivalentCommandLines(t *testing.T) {
	for _, pair := range [][2]string{
		{"-inA2 x", "x --ignore-case --line-number --after-context=2"},
		{"-A=2", "--after-context 2"},
		{"-e -v", "--regexp=-v"},
		{"-i -S -s", ""},
		{"-w -x", "-x"},
		{"-l -c", "-c"},
		{"--json --no-json", ""},
		{"-c --no-json", "-c"},
		{"-A1 --passthru -B2", "-B2"},
		{"-A2 -C1", "-C1 -A2"},
		{"-z --pre=x", "--pre=x"},
		{"--pre=x -z", "-z"},
		{"-U --stop-on-nonmatch", "--stop-on-nonmatch"},
		{"--null-data --crlf", "--crlf"},
		{"-a --binary", "--binary"},
		{"-P --engine=default", ""},
		{"--no-ignore --ignore", ""},
		{"--maxdepth=2", "-d2"},
		{"--max-filesize=2K", "--max-filesize=2048"},
		{"--context-separator=\\x41\\q", "--context-separator=A\\\\q"},
		{"-h --files", "-h"},
	} {
		if a, b := mustParse(t, pair[0]), mustParse(t, pair[1]); !reflect.DeepEqual(a, b) {
			t.Errorf("%q gives\n%+v, but %q gives\n%+v", pair[0], a, pair[1], b)
		}
	}
}

func TestArguments(t *testing.T) {
	s := mustParse(t, "a -n - -- -v --")
	if want := []string{"a", "-", "-v", "--"}; !slices.Equal(s.Args, want) || s.Invert {
		t.Errorf("got %q and invert %v, want %q", s.Args, s.Invert, want)
	}
}

func TestErrors(t *testing.T) {
	for line, want := range map[string]string{
		"--hiden":                           "did you mean --hidden?",
		"--smart":                           "did you mean --smart-case?",
		"--=x":                              "unrecognized flag --",
		"-né":                               "unrecognized flag -é",
		"--heading=1":                       `--heading takes no value, but was given "1"`,
		"-n=1":                              "-n takes no value",
		"-A x":                              `-A: "x" is not a whole number`,
		"-m -1":                             "not a whole number",
		"--max-filesize=1KK":                "not a size",
		"--max-filesize=99999999999999999G": "too large",
		"--sort=size":                       "not one of none, path,",
		"-uuuu":                             "at most three times",
		"--colors=match:fg:256":             `unknown color "256"`,
		"--hyperlink-format=x://{line}":     "no {path}",
		"--path-separator=ab":               "more than one byte",
	} {
		if _, err := Parse(strings.Fields(line), "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", line, err, want)
		}
	}
}

func TestLimitOnLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list")
	for n, want := range map[int]error{maxLines: nil, maxLines + 1: errManyLines} {
		if err := os.WriteFile(path, []byte(strings.Repeat("\n", n)), 0o644); err != nil {
			t.Fatal(err)
		}
		if lines, err := ReadLines(path); !errors.Is(err, want) || err == nil && len(lines) != n {
			t.Errorf("%d lines: read %d, %v", n, len(lines), err)
		}
	}
}

func TestTableIsSound(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range spellings() {
		if seen[s.text] {
			t.Errorf("%s is defined twice", s.text)
		}
		seen[s.text] = true
	}
	for f := range allFlags() {
		if f.arg != "" && f.set == nil || f.negation != "" && f.turn == nil || f.set == nil && f.turn == nil {
			t.Errorf("--%s lacks a function", f.long)
		}
	}
	for line := range strings.Lines(Help(false) + Help(true)) {
		if len(line) > helpWidth+1 {
			t.Errorf("help is too wide: %s", line)
		}
	}
}

func TestHasAllOfRipgrepsFlags(t *testing.T) {
	version, _ := exec.Command("rg", "-V").Output()
	if !strings.HasPrefix(string(version), "ripgrep 15.") {
		t.Skip("needs ripgrep 15 on PATH")
	}
	script, err := exec.Command("rg", "--generate=complete-bash").Output()
	if err != nil {
		t.Fatal(err)
	}
	ours := spellings()
	for name := range strings.FieldsSeq(string(regexp.MustCompile(`opts="(-[^<]*)`).FindSubmatch(script)[1])) {
		if !slices.ContainsFunc(ours, func(s spelling) bool { return s.text == name }) {
			t.Errorf("%s is missing", name)
		}
	}
}
