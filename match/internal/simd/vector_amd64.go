//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2

//go:noescape
func countVector(hay *byte, n int, b byte) int
