package syntax

import (
	"slices"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestFoldOfLargeClassesMissesNoCharacter(t *testing.T) {
	filler := Class{{0x4E00, 0x9FFF}}
	for r := range unicode.MaxRune {
		if other := unicode.SimpleFold(r); other != r && !filler.union(Class{{r, r}}).fold().Contains(other) {
			t.Errorf("%U does not fold to %U", r, other)
		}
	}
}

func TestEncodingsAreExact(t *testing.T) {
	for _, c := range []Class{allChars, Word(), {{0x7F, 0x801}, {0xFFFF, 0x40041}}} {
		c = c.intersect(allChars)
		var got []rune
		var expand func(prefix []byte, rest []Range)
		expand = func(prefix []byte, rest []Range) {
			if len(rest) == 0 {
				r, _ := Decode(prefix)
				got = append(got, r)
				return
			}
			for b := range Class(rest[:1]).Members {
				expand(append(prefix, byte(b)), rest[1:])
			}
		}
		c.Encodings(func(ranges []Range) { expand(make([]byte, 0, utf8.UTFMax), ranges) })
		if !slices.Equal(got, slices.Collect(c.Members)) {
			t.Errorf("a class of %d members has %d encodings, or other ones", c.Count(), len(got))
		}
	}
}
