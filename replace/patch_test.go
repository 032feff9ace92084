package replace

import (
	"runtime"
	"strings"
	"testing"
)

// heapWatcher notes the most live memory that it sees while it is written to.
type heapWatcher struct{ written, peak uint64 }

func (w *heapWatcher) Write(p []byte) (int, error) {
	const every = 4 << 20
	if w.written += uint64(len(p)); w.written%every < uint64(len(p)) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return len(p), nil
}

func TestPatchIsNotHeldInMemory(t *testing.T) {
	const size = 24 << 20
	dir := makeTree(t, map[string]string{"f": strings.Repeat(strings.Repeat(".", 124)+"log\n", size/128)})
	req, w := newRequest(t, dir, "log", "x", literal), new(heapWatcher)
	req.Visit = func(c *Change) error { return c.WritePatch(w, "f") }
	if _, err := Preview(t.Context(), req); err != nil || w.written < size || w.peak > size/2 {
		t.Errorf("a patch of %d bytes took %d of memory: %v", w.written, w.peak, err)
	}
}
