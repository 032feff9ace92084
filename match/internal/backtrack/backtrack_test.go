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
