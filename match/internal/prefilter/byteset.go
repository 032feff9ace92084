package prefilter

import (
	"math/bits"
	"sync"
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) addRange(r syntax.Range) {
	for word := r.Lo >> 6; word <= r.Hi>>6; word++ {
		lo, hi := max(r.Lo-word<<6, 0), min(r.Hi-word<<6, 63)
		s[word] |= ^uint64(0) >> (63 - hi + lo) << lo
	}
}

func (s *byteSet) addSet(other *byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *byteSet) count() int {
	return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) + bits.OnesCount64(s[2]) + bits.OnesCount64(s[3])
}

// lows returns a bit for the low half of each member with the given high half.
func (s *byteSet) lows(high int) uint16 { return uint16(s[high/4] >> (high % 4 * 16)) }

// pattern returns the bits that vary among the members, and what each member
// becomes with those set.
func (s *byteSet) pattern() (mask, value byte) {
	common := byte(0xFF)
	for b := range s.members {
		common, value = common&b, value|b
	}
	return value &^ common, value
}

func (s *byteSet) members(yield func(byte) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// asciiFrequency is roughly how many of 10,000 bytes each ASCII character takes in
// a mix of source code, logs and English. Only the orders of magnitude matter.
var asciiFrequency = [utf8.RuneSelf]uint16{
	0: 10, '\t': 250, '\n': 280, '\r': 30, ' ': 1500,
	'!': 10, '"': 60, '#': 25, '$': 6, '%': 8, '&': 20, '\'': 20, '(': 100, ')': 100, '*': 70,
	'+': 15, ',': 130, '-': 80, '.': 120, '/': 80, ':': 50, ';': 70, '<': 20, '=': 70, '>': 45,
	'?': 4, '@': 4, '[': 20, '\\': 10, ']': 20, '^': 2, '_': 280, '`': 4, '{': 28, '|': 10, '}': 28, '~': 2,
	'0': 190, '1': 100, '2': 75, '3': 50, '4': 42, '5': 32, '6': 32, '7': 24, '8': 32, '9': 22,
	'A': 85, 'B': 35, 'C': 85, 'D': 65, 'E': 105, 'F': 48, 'G': 32, 'H': 25, 'I': 75, 'J': 4, 'K': 16,
	'L': 62, 'M': 55, 'N': 62, 'O': 55, 'P': 62, 'Q': 7, 'R': 80, 'S': 100, 'T': 95, 'U': 32, 'V': 20,
	'W': 15, 'X': 18, 'Y': 14, 'Z': 5,
	'a': 340, 'b': 80, 'c': 200, 'd': 200, 'e': 600, 'f': 140, 'g': 90, 'h': 130, 'i': 360, 'j': 8, 'k': 42,
	'l': 200, 'm': 130, 'n': 340, 'o': 290, 'p': 140, 'q': 14, 'r': 330, 's': 310, 't': 450, 'u': 160, 'v': 70,
	'w': 50, 'x': 55, 'y': 60, 'z': 14,
}

// frequencies holds the share of a text that each byte is expected to take.
type frequencies [256]float64

var (
	asciiFrequencies    = sync.OnceValue(func() *frequencies { return newFrequencies(false) })
	nonASCIIFrequencies = sync.OnceValue(func() *frequencies { return newFrequencies(true) })
)

// newFrequencies expects bytes above ASCII to be rare, unless the pattern asks for
// one: then the text is probably in its script, where the first byte of a character
// says little and the last says most.
func newFrequencies(nonASCII bool) *frequencies {
	var f frequencies
	scale := 0.002
	if nonASCII {
		scale = 1
	}
	for b := range f {
		switch {
		case 'A' <= b && b <= 'Z' || '0' <= b && b <= '9':
			// These come in runs, so once one has passed a test the next is likelier to.
			f[b] = 2.5 * float64(asciiFrequency[b]) / 10000
		case b < utf8.RuneSelf:
			f[b] = float64(max(asciiFrequency[b], 1)) / 10000
		case b <= 0x83: // also the middle byte of kana and common punctuation
			f[b] = 0.03 * scale
		case b < 0xC0:
			f[b] = 0.01 * scale
		case b == 0xD0 || b == 0xD1 || b == 0xE0 || b == 0xE3: // Cyrillic, Indic, kana
			f[b] = 0.2 * scale
		default:
			f[b] = 0.05 * scale
		}
	}
	return &f
}

func (f *frequencies) of(s *byteSet) float64 {
	sum := 0.0
	for b := range s.members {
		sum += f[b]
	}
	return min(sum, 1)
}
