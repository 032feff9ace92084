package index

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// foldedStride is the windows that markFoldedAVX2 takes in one step. It reads
// 8 bytes past those of its last step.
const foldedStride = 16

func markFolded(t *gramTable, text []byte, mask gram) {
	if steps := (len(text) - 8) / foldedStride; steps > 0 && cpu.X86.HasAVX2 {
		markFoldedAVX2(t, &text[0], steps, mask)
		text = text[steps*foldedStride:]
	}
	markFoldedPortable(t, text, mask)
}

// manyCapitals is the number of grams from which it is quicker to hash all of a view's windows.
const manyCapitals = 20

func markCapitals(t *gramTable, v *[viewSize]byte, places uint64, mask gram) {
	if cpu.X86.HasAVX2 && bits.OnesCount64(places) >= manyCapitals {
		markCapitalsAVX2(t, v, places, mask)
	} else {
		markCapitalsPortable(t, v, places, mask)
	}
}

func classify(views []classes, text []byte) {
	if cpu.X86.HasAVX2 {
		_ = text[len(views)*viewStep+maxWindow-1]
		classifyAVX2(&views[0], &text[0], len(views))
	} else {
		classifyPortable(views, text)
	}
}

func pack(signature []uint64, t *gramTable) {
	if cpu.X86.HasAVX2 {
		packAVX2(&signature[0], t, len(signature))
	} else {
		packPortable(signature, t)
	}
}

//go:noescape
func markFoldedAVX2(t *gramTable, text *byte, steps int, mask uint32)

//go:noescape
func markCapitalsAVX2(t *gramTable, v *[viewSize]byte, places uint64, mask uint32)

//go:noescape
func classifyAVX2(views *classes, text *byte, count int)

//go:noescape
func packAVX2(signature *uint64, t *gramTable, words int)
