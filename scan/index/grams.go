package index

import (
	"encoding/binary"
	"math/bits"
)

// A gram is a hash of a few adjoining bytes. There are three kinds:
//
//   - every four bytes, without regard to case;
//   - every four bytes that are capitals or underscores, since constants such
//     as PM_RESUME would otherwise share all their grams with common words;
//   - the eight bytes round each joint of an identifier (an underscore, or a
//     capital after a small letter), since its words alone are common.
//
// On Linux the last two add a fifth to the size, and cut the candidates for an
// upper-case name by 5 to 30 times. Each gram depends only on the bytes in its
// window, so a text has all the grams of its substrings.
type gram = uint32

const (
	gramBits   = 18
	shortGram  = 4
	longGram   = 8
	jointAfter = 3 // bytes before the joint in a long gram

	ones     = 0x0101010101010101
	caseBits = 0x20 * ones // setting them folds letters, and merges a few symbols
)

func hashGram(window, salt uint64) gram { return gram(window * salt >> (64 - gramBits)) }

// The salts are odd, with well-mixed bits.
const (
	foldedSalt  = 0x9e3779b97f4a7c15
	capitalSalt = 0xc2b2ae3d27d4eb4f
	jointSalt   = 0xd6e8feb86659fd93
)

// appendGrams appends the grams of text, the most telling first. If the case
// of text is not known, it leaves out the grams that depend on it.
func appendGrams(grams []gram, text []byte, caseKnown bool) []gram {
	// The windows that start in the first 56 bytes of a 64-byte view lie within it.
	const view, step = 64, 64 - longGram
	for at := 0; at+shortGram <= len(text); at += step {
		var v *[view]byte
		var padded [view]byte
		if len(text)-at >= view {
			v = (*[view]byte)(text[at:])
		} else {
			v = &padded
			copy(padded[:], text[at:])
		}
		underscore, capital, small := classify(v)
		if !caseKnown {
			capital = 0
		}
		joints := (underscore | capital&(small<<1)) >> jointAfter
		for m := joints & starts(len(text)-at, longGram, step); m != 0; m &= m - 1 {
			grams = append(grams, hashGram(binary.LittleEndian.Uint64(v[bits.TrailingZeros64(m):])|caseBits, jointSalt))
		}
		loud := capital | underscore
		loud &= loud >> 1
		for m := loud & (loud >> 2) & starts(len(text)-at, shortGram, step); m != 0; m &= m - 1 {
			grams = append(grams, hashGram(uint64(binary.LittleEndian.Uint32(v[bits.TrailingZeros64(m):])), capitalSalt))
		}
	}
	return appendFolded(grams, text)
}

// starts has a bit for each of the first limit places where a window fits in length bytes.
func starts(length, window, limit int) uint64 { return 1<<max(0, min(length-window+1, limit)) - 1 }

func appendFolded(grams []gram, text []byte) []gram {
	count := len(text) - shortGram + 1
	if count <= 0 {
		return grams
	}
	grams = append(grams, make([]gram, count)...)
	out := grams[len(grams)-count:]
	for len(out) >= 4 && len(text) >= 8 {
		w := binary.LittleEndian.Uint64(text) | caseBits
		out[0], out[1] = hashGram(uint64(uint32(w)), foldedSalt), hashGram(uint64(uint32(w>>8)), foldedSalt)
		out[2], out[3] = hashGram(uint64(uint32(w>>16)), foldedSalt), hashGram(uint64(uint32(w>>24)), foldedSalt)
		out, text = out[4:], text[4:]
	}
	for i := range out {
		out[i] = hashGram(uint64(binary.LittleEndian.Uint32(text[i:])|caseBits>>32), foldedSalt)
	}
	return grams
}

// classify returns a bit for each byte of v that is in each class.
func classify(v *[64]byte) (underscore, capital, small uint64) {
	const high = 0x80 * ones
	gather := func(flags uint64) uint64 { return (flags & high) * 0x0002040810204081 & (0xff << 56) }
	for i := 0; i < len(v); i += 8 {
		w := binary.LittleEndian.Uint64(v[i:])
		low := w &^ high
		folded := low | caseBits
		letter := (folded + (0x80-'a')*ones) &^ (folded + (0x80-'z'-1)*ones) &^ w
		underscore = underscore>>8 | gather(^((low ^ '_'*ones) + 0x7f*ones | w))
		capital = capital>>8 | gather(letter&^(w<<2))
		small = small>>8 | gather(letter&(w<<2))
	}
	return underscore, capital, small
}
