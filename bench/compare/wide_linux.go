package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// evict takes a file that has been synced out of the page cache.
func evict(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
}
