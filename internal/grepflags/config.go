package grepflags

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"fsu/internal/text"
)

// ConfigEnv is the environment variable that names the configuration file.
const ConfigEnv = "RIPGREP_CONFIG_PATH"

// maxLines bounds a file of patterns or flags, in which a line costs far more
// than its bytes. No more patterns than that fit the default size limit.
const maxLines = 4_000_000

var errManyLines = errors.New("a file of patterns or flags may hold at most 4 million lines")

// readConfig returns the arguments in a configuration file: one on each line,
// with no quoting, apart from blank lines and comments.
func readConfig(path string) ([]string, error) {
	lines, err := ReadLines(path)
	var args []string
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			args = append(args, line)
		}
	}
	return args, err
}

// ReadLines returns the lines of a text file without their endings.
// A path of "-" is standard input.
func ReadLines(path string) ([]string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	data, err := text.ReadList(file)
	if err != nil {
		return nil, err
	}
	bom := text.SniffBOM(data)
	var list strings.Builder
	if _, err := io.Copy(&list, bom.Reader(bytes.NewReader(data[bom.Len():]))); err != nil {
		return nil, err
	}
	count := strings.Count(list.String(), "\n")
	if count > maxLines {
		return nil, &fs.PathError{Op: "read", Path: file.Name(), Err: errManyLines}
	}
	lines := make([]string, 0, count+1)
	for line := range strings.Lines(list.String()) {
		if content, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(content, "\r")
		}
		lines = append(lines, line)
	}
	return lines, nil
}
