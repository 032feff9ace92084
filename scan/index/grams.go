package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A gram is a hash of a few adjoining bytes. There are four kinds:
//
//   - every four bytes, without regard to case;
//   - every four bytes that are capitals or underscores, since constants such
//     as PM_RESUME would otherwise share all their grams with common words;
//   - the three bytes from each capital that a small letter follows, hashed three
//     times, since a name such as Cmd or Open has few other grams or none;
//   - the six bytes round each joint of an identifier (an underscore, or a
//     capital after a small letter), since its words alone are common.
//
// Each gram depends only on the bytes in its window, so a text has all the grams
// of its substrings.
type gram = uint32

const (
	gramBits   = 17
	gramMask   = 1<<gramBits - 1
	shortGram  = 4
	titleGram  = 3
	jointGram  = 6
	jointAfter = 2 // bytes before the joint
	// maxWindow is the most bytes that are loaded for a gram.
	maxWindow = 8

	ones     = 0x0101010101010101
	caseBits = 0x20 * ones // setting them folds letters, and merges a few symbols

	// The multipliers are odd, with well-mixed bits.
	foldedSalt  = 0x9e3779b1
	capitalSalt = 0xc2b2ae3d
	mixSalt     = 0x9e3779b97f4a7c15
	jointSalt   = 0xd6e8feb86659fd93
)

// unusedGram is entered in place of a gram that does not apply, which spares a branch. No query tests it.
const unusedGram = 0

// A gramTable has a byte for each gram, since a plain store costs a third of
// setting a bit. It is zero, or says which kind of gram was seen.
type gramTable [1 << gramBits]byte

const (
	commonGram  = 0x80
	tellingGram = 0xff
)

// The windows that start in the first viewStep bytes of a view lie within it.
const (
	viewSize = 64
	viewStep = viewSize - maxWindow
)

// classes has a bit for each byte of a view that is in each class.
type classes struct{ underscore, capital, small, digit uint64 }

func (c *classes) word() uint64 { return c.underscore | c.capital | c.small | c.digit }

// mark enters the grams of text, cut down by mask. If the case of text is not
// known, it leaves out the grams that depend on it.
func (t *gramTable) mark(text []byte, mask gram, caseKnown bool) {
	markFolded(t, text, mask)
	var batch [32]classes
	for len(text) >= viewSize {
		views := batch[:min(len(batch), (len(text)-maxWindow)/viewStep)]
		classify(views, text)
		for _, c := range views {
			t.markView((*[viewSize]byte)(text), 1<<viewSize-1, c, mask, caseKnown)
			text = text[viewStep:]
		}
	}
	for ; len(text) >= titleGram; text = text[min(viewStep, len(text)):] {
		var padded [viewSize]byte
		length := copy(padded[:], text)
		classify(batch[:1], padded[:])
		t.markView(&padded, 1<<length-1, batch[0], mask, caseKnown)
	}
}

func (t *gramTable) markView(v *[viewSize]byte, filled uint64, c classes, mask gram, caseKnown bool) {
	if !caseKnown {
		c.capital = 0
	}
	joints := (c.underscore | c.capital&(c.small<<1)) >> jointAfter
	for m := joints & starts(filled, jointGram); m != 0; m &= m - 1 {
		at := bits.TrailingZeros64(m)
		window := (binary.LittleEndian.Uint64(v[at:at+8]) | caseBits) << (64 - 8*jointGram)
		t[gram(window*jointSalt>>(64-gramBits))&mask] = tellingGram
	}
	for m := c.capital & (c.small >> 1) & starts(filled, titleGram); m != 0; m &= m - 1 {
		at := bits.TrailingZeros64(m)
		t.enterThree(mix(uint64(binary.LittleEndian.Uint32(v[at:at+4])<<(32-8*titleGram))), uint64(mask))
	}
	loud := c.capital | c.underscore
	loud &= loud >> 1
	markCapitals(t, v, loud&(loud>>2)&starts(filled, shortGram), mask)
}

// markCapitalsPortable enters the grams of capitals that start at some places of a view.
func markCapitalsPortable(t *gramTable, v *[viewSize]byte, places uint64, mask gram) {
	for ; places != 0; places &= places - 1 {
		at := bits.TrailingZeros64(places)
		t[binary.LittleEndian.Uint32(v[at:at+shortGram])*capitalSalt>>(32-gramBits)&mask] = tellingGram
	}
}

// mix returns a hash of x whose bits are all fit for grams.
func mix(x uint64) uint64 {
	high, low := bits.Mul64(x, mixSalt)
	return high ^ low
}

// enterThree enters the grams that lie side by side in hash.
func (t *gramTable) enterThree(hash, mask uint64) {
	mask &= gramMask
	t[hash&mask] = tellingGram
	t[hash>>gramBits&mask] = tellingGram
	t[hash>>(2*gramBits)&mask] = tellingGram
}

// starts has a bit for each place in a view where a window is taken, given one for each byte of text in it.
func starts(filled uint64, window int) uint64 { return filled >> (window - 1) & (1<<viewStep - 1) }

// gramsOf appends the grams of text and of the keys of words, which is a part of
// it, the most telling first. It leaves the table empty, as it found it.
func (t *gramTable) gramsOf(grams []gram, text, words []byte, caseKnown bool) []gram {
	t.markWords(words, gramMask, caseKnown)
	t.mark(text, gramMask, caseKnown)
	t[unusedGram] = 0
	for _, kind := range []byte{tellingGram, commonGram} {
		for at := 0; ; {
			i := bytes.IndexByte(t[at:], kind)
			if i < 0 {
				break
			}
			at += i
			grams, t[at] = append(grams, gram(at)), 0
		}
	}
	return grams
}

// markFoldedPortable enters the grams that disregard case.
func markFoldedPortable(t *gramTable, text []byte, mask gram) {
	enter := func(window uint64) { t[uint32(window)*foldedSalt>>(32-gramBits)&mask] = commonGram }
	for ; len(text) >= 8; text = text[4:] {
		w := binary.LittleEndian.Uint64(text) | caseBits
		enter(w)
		enter(w >> 8)
		enter(w >> 16)
		enter(w >> 24)
	}
	for ; len(text) >= shortGram; text = text[1:] {
		enter(uint64(binary.LittleEndian.Uint32(text)) | caseBits)
	}
}

// highBits gathers the top bit of each byte of w into the top byte.
func highBits(w uint64) uint64 { return w & (0x80 * ones) * 0x0002040810204081 & (0xff << 56) }

// classifyPortable classifies the first views of text, which holds them whole.
func classifyPortable(views []classes, text []byte) {
	for i := range views {
		var c classes
		view := (*[viewSize]byte)(text[i*viewStep:])
		for at := 0; at < viewSize; at += 8 {
			w := binary.LittleEndian.Uint64(view[at:])
			low := w &^ (0x80 * ones)
			folded := low | caseBits
			letter := (folded + (0x80-'a')*ones) &^ (folded + (0x80-'z'-1)*ones) &^ w
			c.underscore = c.underscore>>8 | highBits(^((low ^ '_'*ones) + 0x7f*ones | w))
			c.capital = c.capital>>8 | highBits(letter&^(w<<2))
			c.small = c.small>>8 | highBits(letter&(w<<2))
			c.digit = c.digit>>8 | highBits((low+(0x80-'0')*ones)&^(low+(0x80-'9'-1)*ones)&^w)
		}
		views[i] = c
	}
}

// packPortable fills signature with a bit for each of the table's first bytes, and empties those.
func packPortable(signature []uint64, t *gramTable) {
	for i := range signature {
		var word uint64
		for at := 64 * i; at < 64*i+64; at += 8 {
			word = word>>8 | highBits(binary.LittleEndian.Uint64(t[at:]))
		}
		signature[i] = word
	}
	clear(t[:64*len(signature)])
}
