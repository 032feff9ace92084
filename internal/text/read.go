package text

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxListSize bounds a file of patterns, rules or flags. Large real ones have
// under 1 MiB; a larger one is a mistake, such as a device or a disk image.
const MaxListSize = 64 << 20

// ErrListSize is the error for a file of more than [MaxListSize] bytes.
var ErrListSize = fmt.Errorf("a file of patterns, rules or flags may hold at most %d MiB", MaxListSize>>20)

// ReadList reads a file of patterns, rules or flags, which may be a pipe.
func ReadList(file *os.File) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxListSize+1))
	if len(data) > MaxListSize {
		return nil, &fs.PathError{Op: "read", Path: file.Name(), Err: ErrListSize}
	}
	return data, err
}

// ReadListFile is [ReadList] for a path.
func ReadListFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadList(file)
}
