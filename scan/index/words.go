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
const (
	maxWord = 32
	keySalt = 0x9e3779b97f4a7c15
)

// A key holds its grams side by side. Those that are not used are zero.
type key struct {
	folded uint64 // three grams that disregard case
	exact  uint64 // two more
}

// usedGrams masks a key, by the length of its word. The fewer other grams a
// word has, the more its key must say.
var usedGrams = func() (used [viewSize + 1]key) {
	grams := func(n int) uint64 { return 1<<(n*gramBits) - 1 }
	for length := range maxWord + 1 {
		switch {
		case length <= 3:
			used[length] = key{grams(3), grams(2)}
		case length <= 5:
			used[length] = key{grams(2), grams(2)}
		case length <= 12:
			used[length] = key{grams(2), grams(1)}
		default:
			used[length] = key{grams(1), grams(1)}
		}
	}
	return used
}()

// A wordView is a view and the one that follows, so that it holds the words that start in the first.
type wordView [viewStep + viewSize]byte

// keyOf returns the key of a word in v, which is a hash of its length and of its first and last 8 bytes.
func keyOf(v *wordView, at, length int) key {
	head := binary.LittleEndian.Uint64(v[at:])
	tail := binary.LittleEndian.Uint64(v[at+max(length, 8)-8:])
	unused := uint(64-8*min(length, 8)) % 64
	// Whole bytes are moved, so the case bits stay in their places.
	bytes := head<<unused ^ bits.RotateLeft64(tail<<unused, 24) ^ uint64(length%32)
	used := &usedGrams[length]
	return key{mix(bytes|caseBits) & used.folded, mix(^bytes) & used.exact}
}

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x, keySalt)
	return high ^ low
}

// markWords enters the keys of the words in text, cut down by mask. Its ends count as those of words.
func (t *gramTable) markWords(text []byte, mask gram) {
	var batch [32]classes
	var inWord uint64 // 1 if the byte before the view belongs to a word
	for len(text) > 0 {
		source := text
		if len(text) < len(wordView{}) {
			var padded wordView
			copy(padded[:], text)
			source = padded[:]
		}
		views := batch[:min(len(batch), (len(source)-longGram)/viewStep)]
		classify(views, source)
		for i := range len(views) - 1 {
			words := views[i].word()
			firsts := words &^ (words<<1 | inWord) &^ views[i].digit & (1<<viewStep - 1)
			t.markKeys((*wordView)(source[i*viewStep:]), firsts, words, views[i+1].word(), uint64(mask))
			inWord = words >> (viewStep - 1) & 1
		}
		text = text[min(len(text), (len(views)-1)*viewStep):]
	}
}

// markKeys enters the keys of the words that start at firsts. words and
// nextWords have a bit for each word byte of the two views.
func (t *gramTable) markKeys(v *wordView, firsts, words, nextWords, mask uint64) {
	mask &= gramMask
	for ; firsts != 0; firsts &= firsts - 1 {
		at := bits.TrailingZeros64(firsts)
		length := bits.TrailingZeros64(^(words>>at | nextWords<<(uint(viewStep-at)%64)))
		k := keyOf(v, at, length)
		t[k.folded&mask] = tellingGram
		t[k.folded>>gramBits&mask] = tellingGram
		t[k.folded>>(2*gramBits)&mask] = tellingGram
		t[k.exact&mask] = tellingGram
		t[k.exact>>gramBits&mask] = tellingGram
	}
}

func isBreak(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// wholeWords returns text without the words at its ends that may go on beyond it.
func wholeWords(text []byte, breakBefore, breakAfter bool) []byte {
	inWord := func(r rune) bool { return !isBreak(r) }
	if !breakBefore {
		text = bytes.TrimLeftFunc(text, inWord)
	}
	if !breakAfter {
		text = bytes.TrimRightFunc(text, inWord)
	}
	return text
}

// appendKeys appends the grams of the keys that markWords enters for text.
func appendKeys(grams []gram, text []byte, caseKnown bool) []gram {
	for word := range bytes.FieldsFuncSeq(text, isBreak) {
		if len(word) > maxWord || word[0] <= '9' {
			continue
		}
		var v wordView
		k := keyOf(&v, 0, copy(v[:], word))
		if !caseKnown {
			k.exact = 0
		}
		for _, packed := range []uint64{k.exact, k.folded} {
			for ; packed != 0; packed >>= gramBits {
				grams = append(grams, gram(packed&gramMask))
			}
		}
	}
	return grams
}
