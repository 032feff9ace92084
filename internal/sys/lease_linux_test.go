package sys

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestHasWriterSeesDescriptorsAndMappings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.log")
	if err := os.WriteFile(path, []byte("text"), 0o644); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if !IsLocal(int(reader.Fd())) {
		t.Skip("the temporary directory is not on a local file system")
	}
	expect := func(want bool, when string) {
		t.Helper()
		if got := HasWriter(reader.Fd()); got != want {
			t.Errorf("%s: got %t", when, got)
		}
	}
	expect(false, "with only a reader")

	// This open would fail if the lease were still held.
	writer, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	expect(true, "while open for writing")
	mapping, err := unix.Mmap(writer, 0, 4, unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	unix.Close(writer)
	expect(true, "while mapped")
	if err := unix.Munmap(mapping); err != nil {
		t.Fatal(err)
	}
	expect(false, "once unmapped")
}
