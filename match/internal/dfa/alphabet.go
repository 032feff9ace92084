package dfa

import (
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"fsu/match/internal/nfa"
	"fsu/match/internal/syntax"
)

// An Automaton is a program with the tables that all of its DFAs share.
type Automaton struct {
	prog *nfa.Program
	// columns maps each byte to its column in the transition table. Bytes that the
	// program cannot tell apart share one.
	columns [256]uint8
	width   uint32
	// kinds maps each kind of character to the first that the program's assertions
	// treat alike when it is the one just read.
	kinds [syntax.NumKinds]syntax.Kind
	// holding is syntax.Holding for the character just read and the next.
	holding [syntax.NumKinds][syntax.NumKinds]syntax.Look
	// cuts are the sorted characters at which some class begins or ends.
	cuts func() []rune
}

// New prepares p for use by DFAs. If p has Unicode word boundaries, it must read
// characters.
func New(p *nfa.Program) *Automaton {
	a := &Automaton{prog: p}
	a.assignColumns()
	a.mergeKinds()
	a.cuts = sync.OnceValue(func() []rune { return slices.Compact(slices.Sorted(a.eachCut)) })
	return a
}

// eachCut yields the characters that the program may treat unlike the one before.
func (a *Automaton) eachCut(yield func(rune) bool) {
	p := a.prog
	classes := make([]syntax.Class, 0, len(p.Classes)+3)
	for i := range p.Classes {
		classes = append(classes, p.Classes[i].Ranges)
	}
	if p.Looks != 0 {
		classes = append(classes, kindRanges)
	}
	if p.Looks&syntax.LooksUnicode != 0 {
		classes = append(classes, syntax.Word())
	}
	if p.Chars {
		classes = append(classes, encodingRanges)
	}
	for _, class := range classes {
		for _, r := range class {
			if !yield(r.Lo) || !yield(r.Hi+1) {
				return
			}
		}
	}
}

var (
	// kindRanges are the ASCII characters that assertions tell apart.
	kindRanges = syntax.Class{
		{Lo: 0, Hi: 0}, {Lo: '\n', Hi: '\n'}, {Lo: '\r', Hi: '\r'},
		{Lo: '0', Hi: '9'}, {Lo: 'A', Hi: 'Z'}, {Lo: '_', Hi: '_'}, {Lo: 'a', Hi: 'z'},
	}
	// encodingRanges begin and end wherever UTF-8 changes length or validity.
	encodingRanges = syntax.Class{{Lo: 0x80, Hi: 0x7FF}, {Lo: 0xD800, Hi: 0xDFFF}, {Lo: 0x10000, Hi: utf8.MaxRune}}
)

func (a *Automaton) assignColumns() {
	var starts [257]bool
	for r := range a.eachCut {
		if r < utf8.RuneSelf || !a.prog.Chars {
			starts[r] = true
			continue
		}
		size := encodedLen(r)
		starts[0x80|r&0x3F] = true
		for range size - 2 {
			r >>= 6
			starts[0x80|r&0x3F], starts[0x81+r&0x3F] = true, true
		}
		lead := int(^byte(0xFF>>size) | byte(r>>6))
		starts[lead], starts[lead+1] = true, true
	}
	starts[0xC0] = starts[0xC0] || a.prog.Chars // continuation bytes end here
	for b := 1; b < len(a.columns); b++ {
		a.columns[b] = a.columns[b-1]
		if starts[b] {
			a.columns[b]++
		}
	}
	a.width = uint32(a.columns[255]) + 1
}

// encode is UTF-8 for any number above ASCII, even one that is no character.
func encode(r rune) (encoded [utf8.UTFMax]byte) {
	size := encodedLen(r)
	for i := size - 1; i > 0; i-- {
		encoded[i], r = 0x80|byte(r)&0x3F, r>>6
	}
	encoded[0] = ^byte(0xFF>>size) | byte(r)
	return encoded
}

func encodedLen(r rune) int { return (bits.Len32(uint32(r)) + 3) / 5 }

func (a *Automaton) mergeKinds() {
	for last := range syntax.NumKinds {
		for next := range syntax.NumKinds {
			before, after := last, next
			if a.prog.Reverse {
				before, after = next, last
			}
			a.holding[last][next] = syntax.Holding(before, after) & a.prog.Looks
		}
		a.kinds[last] = syntax.Kind(slices.Index(a.holding[:], a.holding[last]))
	}
}

// canonicalize replaces the first bytes of a character with the lowest ones that
// lead to the same result. Otherwise Chinese text would give each state hundreds
// of successors that differ in nothing.
func (a *Automaton) canonicalize(partial []byte) {
	size := bits.LeadingZeros8(^partial[0])
	first := rune(partial[0] & (0x7F >> size))
	for _, b := range partial[1:] {
		first = first<<6 | rune(b&0x3F)
	}
	count := rune(1) << (6 * (size - len(partial)))
	first *= count
	cuts := a.cuts()
	i, _ := slices.BinarySearch(cuts, first+1)
	if first+count <= cuts[i] {
		encoded := encode((cuts[i-1] + count - 1) &^ (count - 1))
		copy(partial, encoded[:])
	}
}
