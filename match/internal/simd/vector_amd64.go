//go:build !purego

package simd

import "golang.org/x/sys/cpu"

const vectorSize = 32

var hasVectors = cpu.X86.HasAVX2
