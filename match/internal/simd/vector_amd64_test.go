//go:build !purego

package simd

import "testing"

func TestKernelsWithoutWideVectors(t *testing.T) {
	if !hasWideVectors {
		t.Skip("the other tests have run without them")
	}
	hasWideVectors = false
	defer func() { hasWideVectors = true }()
	t.Run("probe", TestProbeAgreesWithPortable)
	t.Run("teddy", TestTeddyAgreesWithPortable)
	t.Run("single byte", TestSingleByteKernelsAgreeWithBytes)
}
