package fsys

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestListingIsInByteOrder(t *testing.T) {
	path, rng := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	names := map[string]bool{}
	for range 100 {
		name := ""
		for range 1 + rng.IntN(6) {
			name += []string{"a", "-", "_", "~", "sixsix"}[rng.IntN(5)]
		}
		if err := os.WriteFile(filepath.Join(path, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		names[name] = true
	}
	dir, err := WorkingDir().OpenDir(path, true)
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	entries, err := new(Lister).List(dir)
	want := slices.Sorted(maps.Keys(names))
	if err != nil || !slices.EqualFunc(entries, want, func(e Entry, name string) bool { return e.Name == name }) {
		t.Errorf("got %v, %v; want %q", entries, err, want)
	}
}
