package index_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"fsu/scan/index"
)

// These pass easily on Unix. Windows neither replaces an open file nor removes a mapped one.

func TestBuildOutlastsAReaderOfTheCatalog(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "one\n"})
	f.build()
	catalogs, _ := filepath.Glob(filepath.Join(f.cache.Dir, "index", "*", "catalog"))
	reader, err := os.Open(catalogs[0])
	must(t, err)
	closed := make(chan error)
	time.AfterFunc(300*time.Millisecond, func() { closed <- reader.Close() })
	f.write("b", "two\n")
	f.build()
	must(t, <-closed)
}

func TestAnIndexInUseIsEvictedLater(t *testing.T) {
	used := newFixture(t, map[string]string{"a": "some words\n"})
	other := newFixture(t, map[string]string{"b": "other words\n"})
	other.cache = &index.Cache{Dir: used.cache.Dir, Limit: 1}
	used.build()
	live, err := used.cache.WatchTuned(used.tree, time.Hour, 0)
	must(t, err)
	eventually(t, func() bool { return live.Status().Ready })
	other.build()
	live.Close()
	other.build()
	if left, _ := os.ReadDir(filepath.Join(other.cache.Dir, "index")); len(left) != 1 {
		t.Errorf("%d indexes are left, want 1", len(left))
	}
}
