package grepflags

import (
	"bytes"
	"io"
	"os"
	"strings"

	"fsu/internal/text"
)

// ConfigEnv is the environment variable that names the configuration file.
const ConfigEnv = "RIPGREP_CONFIG_PATH"

// readConfig returns the arguments in a configuration file: one on each line,
// with no quoting, apart from blank lines and comments.
func readConfig(path string) ([]string, error) {
	lines, err := ReadLines(path)
	var args []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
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
	if data, err = io.ReadAll(bom.Reader(bytes.NewReader(data[bom.Len():]))); err != nil {
		return nil, err
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		if content, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(content, "\r")
		}
		lines = append(lines, line)
	}
	return lines, nil
}
