package text

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestListSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list")
	for size, want := range map[int64]error{MaxListSize: nil, MaxListSize + 1: ErrListSize} {
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadListFile(path); !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v, want %v", size, err, want)
		}
	}
}
