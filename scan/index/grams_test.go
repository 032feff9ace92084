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
		got, want := make([]uint64, words), make([]uint64, words)
		pack(got, &fast)
		packPortable(want, &portable)
		if !slices.Equal(got, want) || fast != (gramTable{}) || portable != fast {
			t.Fatalf("signatures of %q differ", text)
		}
		if views := (length - longGram) / viewStep; views > 0 {
			got, want := make([]classes, views), make([]classes, views)
			classify(got, text)
			if classifyPortable(want, text); !slices.Equal(got, want) {
				t.Fatalf("classes of %q: %x, want %x", text, got, want)
			}
		}
	}
}

func TestATextHasTheGramsOfItsSubstrings(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	var table gramTable
	for range 500 {
		text := randomIdentifiers(rng, 1+rng.IntN(2500))
		from := rng.IntN(len(text))
		part := text[from:min(len(text), from+rng.IntN(150))]
		all := table.gramsOf(nil, text, true)
		for _, g := range table.gramsOf(table.gramsOf(nil, part, true), swapCase(part), false) {
			if !slices.Contains(all, g) {
				t.Fatalf("%q has a gram that its text lacks", part)
			}
		}
	}
}

func TestATextHasTheKeysOfItsWordsAndNoOthers(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for range 300 {
		var text []byte
		for range rng.IntN(80) {
			text = append(text, randomIdentifiers(rng, rng.IntN(20))...)
			text = append(text, bytes.Repeat([]byte("w"), rng.IntN(1<<rng.IntN(8)))...)
		}
		var table gramTable
		table.markWords(text, gramMask)
		exact, folded := appendKeys(nil, text, true), appendKeys(nil, swapCase(text), false)
		for _, g := range slices.Concat(exact, folded) {
			if table[g] == 0 {
				t.Fatalf("a key of %q was not entered", text)
			}
		}
		for _, g := range exact {
			table[g] = 0
		}
		// The first gram stands for those that a key does not use.
		if table[0] = 0; table != (gramTable{}) {
			t.Fatalf("%q has a key of no word", text)
		}
	}
}
