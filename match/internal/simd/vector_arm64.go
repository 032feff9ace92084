//go:build !purego

package simd

import (
	"bytes"
	"unsafe"
)

// Every arm64 processor has NEON.
const hasVectors = true

// countVector leaves the work to the standard library's own NEON loop.
func countVector(hay *byte, n int, b byte) int { return bytes.Count(unsafe.Slice(hay, n), []byte{b}) }
