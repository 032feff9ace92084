package simd

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// eachText calls test with texts of every length up to several vectors, lying against
// each end of a page between two that fault when read.
func eachText(t *testing.T, test func(r *rand.Rand, hay []byte)) {
	page := guardedPage(t)
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 600 {
		for _, rarity := range []int{1, 3, 30, 300} {
			for _, hay := range [][]byte{page[:n], page[len(page)-n:], page[1+r.IntN(64):][:n]} {
				for i := range hay {
					if hay[i] = '.'; r.IntN(rarity) == 0 {
						hay[i] = "aA\xe1\x00"[r.IntN(4)]
					}
				}
				test(r, hay)
			}
		}
	}
}

func TestProbeAgreesWithPortable(t *testing.T) {
	found := 0
	eachText(t, func(r *rand.Rand, hay []byte) {
		var p Probe
		for k := range p.Offsets {
			p.Offsets[k], p.Masks[k], p.Values[k] = r.IntN(40), 0xFF, 0xFF
			p.Reach = max(p.Reach, p.Offsets[k])
			if r.IntN(3) == 0 {
				p.Masks[k] = "\x00\x20\x80"[r.IntN(3)]
				p.Values[k] = "a."[r.IntN(2)] | p.Masks[k]
			}
		}
		got, want := p.Index(hay), p.indexPortable(hay)
		if got != want {
			t.Fatalf("%+v in %q: got %d, want %d", p, hay, got, want)
		}
		if want > 64 {
			found++
		}
	})
	if found == 0 {
		t.Error("no position was found past the first vectors")
	}
}

func TestTeddyAgreesWithPortable(t *testing.T) {
	eachText(t, func(r *rand.Rand, hay []byte) {
		teddy := Teddy{Narrow: r.IntN(2) == 0}
		for k := range teddy.Offsets {
			teddy.Offsets[k] = r.IntN(20)
			teddy.Reach = max(teddy.Reach, teddy.Offsets[k])
			for _, b := range []byte("aA\xe1\x00.") {
				buckets := byte(r.Uint32())
				teddy.Low[k][b&15] |= buckets
				teddy.High[k][b>>4] |= buckets | byte(r.Uint32())
			}
		}
		got, gotBuckets := teddy.Index(hay)
		if want, wantBuckets := teddy.indexPortable(hay, 0); got != want || gotBuckets != wantBuckets {
			t.Fatalf("%+v in %q: got %d, %08b, want %d, %08b", teddy, hay, got, gotBuckets, want, wantBuckets)
		}
	})
}

func TestSingleByteKernelsAgreeWithBytes(t *testing.T) {
	eachText(t, func(r *rand.Rand, hay []byte) {
		b := "a\xe1\x00."[r.IntN(4)]
		if got, want := Count(hay, b), bytes.Count(hay, []byte{b}); got != want {
			t.Fatalf("Count(%q, %q) = %d, want %d", hay, b, got, want)
		}
		if got, want := LastIndex(hay, b), bytes.LastIndexByte(hay, b); got != want {
			t.Fatalf("LastIndex(%q, %q) = %d, want %d", hay, b, got, want)
		}
		for _, at := range []int{r.IntN(len(hay) + 1), min(len(hay), nearby), max(0, len(hay)-nearby)} {
			rest, _, _ := bytes.Cut(hay[at:], []byte{b})
			if before, after := Around(hay, at, b); before != bytes.LastIndexByte(hay[:at], b) || after != at+len(rest) {
				t.Fatalf("Around(%q, %d, %q) = %d, %d", hay, at, b, before, after)
			}
		}
	})
}

func TestIndexAgreesWithBytes(t *testing.T) {
	eachText(t, func(r *rand.Rand, hay []byte) {
		from := r.IntN(len(hay) + 1)
		needle := bytes.Clone(hay[from:][:r.IntN(min(80, len(hay)-from)+1)])
		if len(needle) > 0 && r.IntN(2) == 0 {
			needle[r.IntN(len(needle))] = 'a'
		}
		if got, want := Index(hay, needle), bytes.Index(hay, needle); got != want {
			t.Fatalf("%q in %q: got %d, want %d", needle, hay, got, want)
		}
	})
}
