//go:build (amd64 || arm64) && !purego

package simd

// vectorSize is one AVX2 register, or two of NEON.
const vectorSize = 32

// Each kernel tries the n positions from hay, where n is at least vectorSize. The
// last vector overlaps the one before it rather than pass the end.

//go:noescape
func probeVector(hay *byte, n int, p *Probe) int

//go:noescape
func teddyVector(hay *byte, n int, t *Teddy) (i int, buckets byte)

//go:noescape
func lastIndexVector(hay *byte, n int, b byte) int

// aroundVector returns a bit for each b among the nearby bytes on each side of at.
//
//go:noescape
func aroundVector(at *byte, b byte) (left, right uint64)
