package index

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomIdentifiers(rng *rand.Rand, length int) []byte {
	const alphabet = "__azAZbBQq@[`{ \n09/:\xb0\xc1\xdf\xe1\x7f"
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return text
}

func swapCase(text []byte) []byte {
	swapped := bytes.Clone(text)
	for i, b := range swapped {
		if lower := b | 0x20; lower >= 'a' && lower <= 'z' {
			swapped[i] ^= 0x20
		}
	}
	return swapped
}

func TestKernelsAgreeWithTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for length := range 300 {
		text := randomIdentifiers(rng, length)
		words := 1 << rng.IntN(gramBits-5)
		var fast, portable gramTable
		markFolded(&fast, text, gram(64*words-1))
		markFoldedPortable(&portable, text, gram(64*words-1))
		if length >= viewSize {
			view, places := (*[viewSize]byte)(text), rng.Uint64()&starts(1<<viewSize-1, shortGram)
			markCapitals(&fast, view, places, gram(64*words-1))
			markCapitalsPortable(&portable, view, places, gram(64*words-1))
			portable[unusedGram] = fast[unusedGram]
		}
		got, want := make([]uint64, words), make([]uint64, words)
		pack(got, &fast)
		packPortable(want, &portable)
		if !slices.Equal(got, want) || fast != (gramTable{}) || portable != fast {
			t.Fatalf("signatures of %q differ", text)
		}
		if views := (length - maxWindow) / viewStep; views > 0 {
			got, want := make([]classes, views), make([]classes, views)
			classify(got, text)
			if classifyPortable(want, text); !slices.Equal(got, want) {
				t.Fatalf("classes of %q: %x, want %x", text, got, want)
			}
		}
	}
}

func TestATextHasTheGramsAndKeysOfItsSubstrings(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	var table gramTable
	for range 500 {
		var text []byte
		for range 1 + rng.IntN(80) {
			text = append(text, randomIdentifiers(rng, 1+rng.IntN(40))...)
			text = append(text, bytes.Repeat([]byte("w"), rng.IntN(1<<rng.IntN(8)))...)
		}
		all := table.gramsOf(nil, text, text, true)
		from := rng.IntN(len(text))
		to := min(len(text), from+rng.IntN(1<<rng.IntN(9)))
		for caseKnown, part := range map[bool][]byte{true: text[from:to], false: swapCase(text[from:to])} {
			words := wholeWords(part, from == 0, to == len(text))
			for _, g := range table.gramsOf(nil, part, words, caseKnown) {
				if !slices.Contains(all, g) {
					t.Fatalf("%q has a gram that its text lacks", part)
				}
			}
		}
	}
}
