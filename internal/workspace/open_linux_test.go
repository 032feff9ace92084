package workspace

import (
	"errors"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPipesAreNotOpened(t *testing.T) {
	dir := scratch(t)
	if err := unix.Mkfifo(filepath.Join(dir, "w/pipe"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := confine(t, dir, Config{}).Open("pipe"); !errors.Is(err, ErrSpecial) {
		t.Errorf("the error is %v", err)
	}
}
