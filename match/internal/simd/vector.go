//go:build amd64 && !purego

package simd

// Each kernel tries the n positions from hay, where n is at least vectorSize. The
// last vector overlaps the one before it rather than pass the end.

//go:noescape
func probeVector(hay *byte, n int, p *Probe) int

//go:noescape
func teddyVector(hay *byte, n int, t *Teddy) int

//go:noescape
func lastIndexVector(hay *byte, n int, b byte) int

//go:noescape
func countVector(hay *byte, n int, b byte) int
