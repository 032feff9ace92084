package backtrack

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"fsu/match/internal/syntax"
)

func TestTimeLimit(t *testing.T) {
	tree, fault := syntax.Parse([]string{`^(a|a?)+\1(?!.)`}, syntax.Config{Perl: true, MaxSize: 100})
	if fault != nil {
		t.Fatal(fault)
	}
	p, err := Compile(tree.Root, len(tree.Names), 1<<20, time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	s, text := p.Searcher(), append(bytes.Repeat([]byte("a"), 100), '!')
	s.Load(text, 0, len(text))
	if _, err := s.Matches(); err == nil || !strings.Contains(err.Error(), "backtracked for more than 1ms") {
		t.Errorf("got %v", err)
	}
}

func TestRawBytesAreNotTakenForLatin1(t *testing.T) {
	compile := func(expr string) (*Program, error) {
		tree, fault := syntax.Parse([]string{expr}, syntax.Config{Perl: true, Flags: syntax.Unicode, MaxSize: 1000})
		if fault != nil {
			t.Fatal(fault)
		}
		return Compile(tree.Root, len(tree.Names), 1<<20, time.Minute)
	}
	for _, expr := range []string{`(?-u:\xA8)\X`, `\b(?-u:\xA9)(?=x)`} {
		if _, err := compile(expr); err == nil || !strings.Contains(err.Error(), "raw bytes") {
			t.Errorf("%s: got %v", expr, err)
		}
	}
	p, err := compile(`(?i-u)(.)\1`)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"aA": true, "\xc3\xc3": true, "\xc3\xe3": false} {
		s := p.Searcher()
		s.Load([]byte(text), 0, len(text))
		if got, err := s.Matches(); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
