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

func TestOpenWithoutOpenat2(t *testing.T) {
	dir := scratch(t, "w/d/f", "w/l->d", "w/d/m->f")
	for path, opens := range map[string]bool{"/": true, dir + "/w/d/f": true, dir + "/w/l/f": false, dir + "/w/d/m": false} {
		fd, err := openStepwise(path, unix.O_RDONLY)
		if err == nil {
			unix.Close(fd)
		} else if !errors.Is(err, unix.ELOOP) {
			t.Errorf("%s: %v", path, err)
		}
		if (err == nil) != opens {
			t.Errorf("%s: opened is %t", path, !opens)
		}
	}
}
