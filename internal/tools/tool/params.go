package tool

import (
	"errors"
	"slices"
	"strings"
)

// PathList is the parameters of a tool that takes one path or several.
type PathList struct {
	Path  string   `param:"path"`
	Paths []string `param:"paths"`
}

// Names returns every path that was given.
func (p PathList) Names() ([]string, error) {
	switch {
	case p.Path != "" && !slices.Contains(p.Paths, p.Path):
		return append([]string{p.Path}, p.Paths...), nil
	case len(p.Paths) == 0:
		return nil, errors.New("give path, or paths for several")
	}
	return p.Paths, nil
}

// IsBase64 reports whether an encoding parameter asks for base64 and not a charset.
func IsBase64(name string) bool { return strings.EqualFold(name, "base64") }
