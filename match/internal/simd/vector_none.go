//go:build !(amd64 || arm64) || purego

package simd

// With no vector kernels, the compiler drops every call to these.
const (
	hasVectors = false
	vectorSize = 1
)

func probeVector(*byte, int, *Probe) int         { panic("unreachable") }
func teddyVector(*byte, int, *Teddy) (int, byte) { panic("unreachable") }
func lastIndexVector(*byte, int, byte) int       { panic("unreachable") }
func countVector(*byte, int, byte) int           { panic("unreachable") }
func aroundVector(*byte, byte) (uint64, uint64)  { panic("unreachable") }
