package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A word is a run of ASCII letters, digits and underscores that is as long as
// it can be. Every other byte ends one, so a whole word in Unicode's sense
// is made of whole words in this sense, whatever the encoding.
//
// Each word has a key: a few grams that depend on where it starts and ends.
// They tell rq from irq and kmalloc from kmalloc_array. Numbers have no key,
// since tables hold so many. Nor have long words, whose other grams are rare enough.
const maxWord = 32

// A keyShape says how the key of a word of some length is made.
type keyShape struct {
	// The word is hashed by its first 8 bytes and the 8 from tailAt, which are its last.
	// bytes masks those of a shorter word.
	bytes  uint64
	tailAt int
	// These mask the grams that are used, of three that disregard case and two
	// that do not. The others become unusedGram.
	folded, exact uint64
}

// keyShapes gives more grams to the shorter words, which have fewer of other kinds.
var keyShapes = func() (shapes [viewSize + 1]keyShape) {
	grams := func(n int) uint64 { return 1<<(n*gramBits) - 1 }
	for length := range maxWord + 1 {
		s := &shapes[length]
		s.bytes, s.tailAt = 1<<(8*length)-1, max(0, length-8)
		switch {
		case length <= 3:
			s.folded, s.exact = grams(3), grams(2)
		case length <= 5:
			s.folded, s.exact = grams(2), grams(2)
		case length <= 12:
			s.folded, s.exact = grams(2), grams(1)
		default:
			s.folded, s.exact = grams(1), grams(1)
		}
	}
	return shapes
}()

// A wordView is a view and the one that follows, so that it holds the words that start in the first.
type wordView [viewStep + viewSize]byte

// markWords enters the keys of the words in text, cut down by mask. Its ends
// count as those of words. If its case is not known, the grams that depend on that are unused.
func (t *gramTable) markWords(text []byte, mask gram, caseKnown bool) {
	exactMask := mask
	if !caseKnown {
		exactMask = unusedGram
	}
	var batch [32]classes
	var inWord uint64 // 1 if the byte before the view belongs to a word
	for len(text) > 0 {
		source := text
		if len(text) < len(wordView{}) {
			var padded wordView
			copy(padded[:], text)
			source = padded[:]
		}
		views := batch[:min(len(batch), (len(source)-maxWindow)/viewStep)]
		classify(views, source)
		for i := range len(views) - 1 {
			words := views[i].word()
			firsts := words &^ (words<<1 | inWord) &^ views[i].digit & (1<<viewStep - 1)
			t.markKeys((*wordView)(source[i*viewStep:]), firsts, words, views[i+1].word(), uint64(mask), uint64(exactMask))
			inWord = words >> (viewStep - 1) & 1
		}
		text = text[min(len(text), (len(views)-1)*viewStep):]
	}
}

// markKeys enters the keys of the words that start at firsts. words and
// nextWords have a bit for each word byte of the two views.
func (t *gramTable) markKeys(v *wordView, firsts, words, nextWords, mask, exactMask uint64) {
	exactMask &= gramMask
	for ; firsts != 0; firsts &= firsts - 1 {
		at := bits.TrailingZeros64(firsts) & (viewSize - 1)
		length := bits.TrailingZeros64(^(words>>at | nextWords<<(uint(viewStep-at)%64)))
		shape := &keyShapes[length]
		tailAt := at + shape.tailAt&(maxWord-1)
		head := binary.LittleEndian.Uint64(v[at:at+8]) & shape.bytes
		tail := binary.LittleEndian.Uint64(v[tailAt:tailAt+8]) & shape.bytes
		// Whole bytes are moved, so the case bits stay in their places.
		word := head ^ bits.RotateLeft64(tail, 24) ^ uint64(shape.tailAt)
		t.enterThree(mix(word|caseBits)&shape.folded, mask)
		exact := mix(^word) & shape.exact
		t[exact&exactMask] = tellingGram
		t[exact>>gramBits&exactMask] = tellingGram
	}
}

// wholeWords returns text without the words at its ends that may go on beyond it.
func wholeWords(text []byte, breakBefore, breakAfter bool) []byte {
	const wordBytes = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
	if !breakBefore {
		text = bytes.TrimLeft(text, wordBytes)
	}
	if !breakAfter {
		text = bytes.TrimRight(text, wordBytes)
	}
	return text
}
