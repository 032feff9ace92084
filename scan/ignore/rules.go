package ignore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode"

	"fsu/internal/text"
)

const utf8BOM = "\xef\xbb\xbf"

// A source is a kind of ignore file. A greater one overrides a lesser.
type source uint8

const (
	fromFlag source = iota
	fromGlobal
	fromExclude
	fromGitignore
	fromIgnore
	fromRgignore
)

func (s source) isGit() bool { return fromGlobal <= s && s <= fromGitignore }

// A RuleError reports an ignore file, or a line of one, that could not be
// understood. All other rules still apply.
type RuleError struct {
	Path string
	Line int // 0 if the whole file is meant
	Err  error
}

// Error names the file, the line and the cause.
func (e *RuleError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Path, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", e.Path, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *RuleError) Unwrap() error { return e.Err }

var errUTF16 = errors.New("saved as UTF-16, in which git finds no rules; save it as UTF-8")

// A ruleList compiles lines in gitignore format, in order.
type ruleList struct {
	root        *node // nil while empty
	latest      rule
	hasPositive bool
	size        int // about how many bytes the tree takes
}

// maxListSize bounds a compiled list of rules, which may be thousands of times the
// size of its text. It holds about half a million ordinary ones.
var maxListSize = 512 << 20

var errListSize = fmt.Errorf("the rules up to here take over %d MiB of memory, which is the limit", maxListSize>>20)

// parseRules compiles an ignore file. Its tree is nil if it holds no rule.
func parseRules(path string, data []byte, syn syntax) (*node, []error) {
	text := strings.TrimPrefix(string(data), utf8BOM)
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, []error{&RuleError{Path: path, Err: errUTF16}}
	}
	var list ruleList
	var errs []error
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		list.latest = rule(number) * ruleStep
		number++
		err := list.add(strings.TrimSuffix(line, "\r"), syn)
		if list.size > maxListSize {
			return list.root, append(errs, &RuleError{Path: path, Line: number, Err: errListSize})
		}
		// To git, a malformed rule is no error: it matches nothing.
		if err != nil && !syn.git {
			errs, list.size = append(errs, &RuleError{Path: path, Line: number, Err: err}), list.size+setSize
		}
	}
	return list.root, errs
}

func (l *ruleList) add(line string, syn syntax) error {
	pattern := trimTrailingSpace(line, syn)
	if pattern == "" || pattern[0] == '#' {
		return nil
	}
	var flags rule
	if rest, ok := strings.CutPrefix(pattern, "!"); ok {
		pattern, flags = rest, negated
	}
	if rest, ok := strings.CutSuffix(pattern, "/"); ok {
		pattern, flags = rest, flags|dirOnly
		if !syn.git && endsInEscape(pattern) { // To git, the rule then matches nothing.
			pattern = pattern[:len(pattern)-1]
		}
	}
	globs, err := parseGlob(strings.TrimPrefix(pattern, "/"), syn)
	if errors.Is(err, errTooLarge) { // Finding that out took as long as keeping it would.
		l.size += maxExpansion * tokenSize
	}
	if err != nil {
		return globError(line, err)
	}
	return l.addGlobs(globs, strings.Contains(pattern, "/"), flags)
}

func (l *ruleList) addGlobs(globs [][]segment, anchored bool, flags rule) error {
	if l.root == nil {
		l.root = new(node)
	}
	l.latest += ruleStep
	l.hasPositive = l.hasPositive || flags&negated == 0
	for _, glob := range globs {
		l.size += l.root.add(glob, anchored, l.latest|flags)
	}
	if l.size > maxListSize {
		return errListSize
	}
	return nil
}

func globError(pattern string, err error) error {
	const maxShown = 200 // A reply that is cut must still have the cause.
	if len(pattern) > maxShown {
		pattern = pattern[:text.RuneStart([]byte(pattern), maxShown)] + "..."
	}
	return fmt.Errorf("error parsing glob %q: %w", pattern, err)
}

// trimTrailingSpace drops the blanks that end a line, unless they are escaped.
func trimTrailingSpace(line string, syn syntax) string {
	trimmed := strings.TrimRight(line, " ")
	if !syn.git {
		trimmed = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	if endsInEscape(trimmed) && strings.HasPrefix(line[len(trimmed):], " ") {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// endsInEscape reports whether text ends in a backslash that escapes what follows.
func endsInEscape(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

// readRegular reads a file that need not exist. Anything but a regular file
// counts as absent, so that a FIFO cannot hang a search.
func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case info.Size() > text.MaxListSize:
		return nil, &RuleError{Path: path, Err: text.ErrListSize}
	}
	return os.ReadFile(path)
}

// isAbsent reports whether err says that there is no file to read.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}
