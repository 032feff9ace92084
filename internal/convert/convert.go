// Package convert turns files into the streams that are searched in their
// place: decompressed, or passed through a user's program.
package convert

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"fsu/scan/ignore"
)

// A Func returns the stream to search for a file, or nil for the file itself.
type Func = func(path string) (io.ReadCloser, error)

// Decompress is a Func for the files whose names say that they are compressed.
// Starting a process costs more than inflating most gzip files, so those are
// read here; the rest go to the system's programs, whose libraries are faster
// than Go's.
func Decompress(path string) (io.ReadCloser, error) {
	switch filepath.Ext(path) {
	case ".gz", ".tgz":
		return gunzip(path)
	case ".bz2", ".tbz2":
		return start(path, "bzip2", "-d", "-c")
	case ".xz", ".txz":
		return start(path, "xz", "-d", "-c")
	case ".lzma":
		return start(path, "xz", "--format=lzma", "-d", "-c")
	case ".lz4":
		return start(path, "lz4", "-d", "-c")
	case ".br":
		return start(path, "brotli", "-d", "-c")
	case ".zst", ".zstd":
		return start(path, "zstd", "-q", "-d", "-c")
	case ".Z":
		return start(path, "gzip", "-d", "-c")
	}
	return nil, nil
}

// Preprocess returns a Func that runs program on each file that globs select,
// or on every file if there are none. The last glob to match decides, and one
// that starts with "!" rejects.
func Preprocess(program string, globs []string) (Func, error) {
	if _, err := exec.LookPath(program); err != nil {
		return nil, err
	}
	selects, err := selector(globs)
	if err != nil {
		return nil, err
	}
	return func(path string) (io.ReadCloser, error) {
		if !selects(filepath.ToSlash(filepath.Clean(path))) {
			return nil, nil
		}
		arg := path
		if strings.HasPrefix(arg, "-") {
			arg = "." + string(filepath.Separator) + arg // a name must not become a flag
		}
		return start(path, program, arg)
	}, nil
}

func selector(globs []string) (func(path string) bool, error) {
	type rule struct {
		glob    *ignore.PathGlob
		rejects bool
	}
	var rules []rule
	otherwise := true
	for _, text := range globs {
		text, rejects := strings.CutPrefix(text, "!")
		glob, err := ignore.CompileGlobs([]string{text}, false)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule{glob, rejects})
		otherwise = otherwise && rejects
	}
	return func(path string) bool {
		selected := otherwise
		for _, r := range rules {
			if r.glob.Match(path, false) {
				selected = !r.rejects
			}
		}
		return selected
	}, nil
}
