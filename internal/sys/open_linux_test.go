package sys

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOpenWithoutOpenat2(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	err = errors.Join(err, os.MkdirAll(dir+"/w/d", 0o755), os.WriteFile(dir+"/w/d/f", nil, 0o644), os.Symlink("d", dir+"/w/l"), os.Symlink("f", dir+"/w/d/m"))
	if err != nil {
		t.Fatal(err)
	}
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
