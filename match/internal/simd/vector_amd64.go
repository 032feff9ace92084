//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2

// hasWideVectors lets a kernel take long text 64 bytes at a time. Asking for VBMI2
// leaves out the early processors that slow their clocks to run AVX-512.
var hasWideVectors = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2

//go:noescape
func countVector(hay *byte, n int, b byte) int

// teddyVector jumps to one of these.

//go:noescape
func teddyWide(hay *byte, n int, t *Teddy) (i int, buckets byte) //nolint:unused // The assembly calls it.

//go:noescape
func teddyAVX2(hay *byte, n int, t *Teddy) (i int, buckets byte) //nolint:unused // The assembly calls it.
