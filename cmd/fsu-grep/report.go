package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/grepflags"
	"fsu/match/code"
	"fsu/scan/ignore"
	"fsu/scan/print"
)

// warn prints an error. Errors quote file names, so on a terminal their
// control characters are spelled out.
func warn(err error) {
	text := err.Error()
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapper's own words must stay
		text = pathErr.Path + ": " + pathErr.Err.Error()
	}
	if isTerminal(os.Stderr) {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = string(print.AppendEscaped(nil, line))
		}
		text = strings.Join(lines, "\n")
	}
	_, _ = os.Stderr.WriteString(programName() + ": " + text + "\n") // there is nowhere else to complain
}

// A reporter tells the user of the problems that a search outlives.
type reporter struct {
	settings *grepflags.Settings
	// failed is set once some of the scope has gone unsearched.
	failed bool
}

func (r *reporter) problem(err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, code.ErrUnknownLanguage) && code.ForFile(pathErr.Path) == nil {
		err = fmt.Errorf("%s: %w; -t names one, as in -t go", pathErr.Path, pathErr.Err)
	}
	inRules := r.concernsRules(err)
	r.failed = r.failed || !inRules
	if hidden := r.settings.NoMessages || inRules && r.settings.NoIgnoreMessages; !hidden {
		warn(err)
	}
}

// concernsRules reports whether err only means that fewer files were ignored.
func (r *reporter) concernsRules(err error) bool {
	if _, ok := errors.AsType[*ignore.RuleError](err); ok {
		return true
	}
	pathErr, ok := errors.AsType[*fs.PathError](err)
	return ok && slices.ContainsFunc(r.settings.Filter.IgnoreFiles, func(path string) bool {
		abs, err := filepath.Abs(path)
		return pathErr.Path == path || err == nil && pathErr.Path == abs
	})
}

func (r *reporter) debugf(format string, args ...any) {
	if r.settings.Debug {
		warn(fmt.Errorf("debug: "+format, args...))
	}
}

func (r *reporter) status(found bool) int {
	switch {
	case found && (r.settings.Print.Quiet || !r.failed):
		return exitFound
	case r.failed:
		return exitError
	}
	return exitNotFound
}
