package scan

import (
	"errors"
	"strings"
	"testing"

	"fsu/match"
)

func TestLineLengthLimit(t *testing.T) {
	defer func(was int) { maxHeld = was }(maxHeld)
	maxHeld = 4 * blockSize
	for length, want := range map[int]error{maxHeld - 1: nil, maxHeld: errTooLong} {
		in, read := input{terminator: '\n'}, 0
		in.reset(source{stream: strings.NewReader("a\n" + strings.Repeat("b", length) + "\n")}, 0, noLimit)
		for block := in.next(); len(block) > 0; block = in.next() {
			read += len(block)
		}
		if !errors.Is(in.err, want) || want == nil && read != length+3 || want != nil && read != 2 {
			t.Errorf("a line of %d bytes: read %d, %v", length, read, in.err)
		}
	}
}

func TestReplacementLimit(t *testing.T) {
	defer func(was int) { maxAdded = was }(maxAdded)
	maxAdded = 4
	searcher := NewSearcher(compile(t, "a", match.Options{}), Options{Replace: match.LiteralTemplate("xy")})
	if err := searcher.Search("f", []byte("aaa\na\n"), new(transcript)); !errors.Is(err, errAdded) {
		t.Errorf("past the limit: got %v", err)
	}
	must(t, searcher.Search("f", []byte("aa\naa\n"), new(transcript)))
}
