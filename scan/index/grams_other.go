//go:build !amd64

package index

func markFolded(t *gramTable, text []byte, mask gram) { markFoldedPortable(t, text, mask) }
func classify(views []classes, text []byte)           { classifyPortable(views, text) }
func pack(signature []uint64, t *gramTable)           { packPortable(signature, t) }

func markCapitals(t *gramTable, v *[viewSize]byte, places uint64, mask gram) {
	markCapitalsPortable(t, v, places, mask)
}
