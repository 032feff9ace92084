package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/text"
)

// Edit is one way to change text: [Replace], [Regex], [Lines], [Insert] or [Definition].
type Edit interface {
	// Spans returns the spans that make the change in old, which is UTF-8
	// with no byte order mark, as in [Document.Text]. The caller owns the list.
	Spans(old []byte) ([]Span, error)
}

// Which says which matches to change. With the zero Which there must be
// exactly one.
type Which struct {
	// All takes every match.
	All bool
	// Occurrence takes only the nth match, from 1. From -1 it counts backwards.
	Occurrence int
	// Expected is how many matches there must be. It implies All.
	Expected int
	// Limit takes at most the first so many. It implies All.
	Limit int
}

// pick chooses among matches, of which there is at least one.
func (w Which) pick(old []byte, matches []Span) ([]Span, error) {
	n := len(matches)
	switch {
	case w.Expected != 0 && w.Expected != n, w.Occurrence > n, w.Occurrence < -n, w == Which{} && n > 1:
		return nil, newCountError(old, matches, w)
	case w.Occurrence > 0:
		return matches[w.Occurrence-1:][:1], nil
	case w.Occurrence < 0:
		return matches[n+w.Occurrence:][:1], nil
	case w.Limit > 0:
		return matches[:min(n, w.Limit)], nil
	}
	return matches, nil
}

// ErrEmptyText is returned for an edit with nothing to look for.
var ErrEmptyText = errors.New("the text to find is empty")

// MaxSize bounds the text that is edited in memory, where it is held two or three
// times over. It is ten times the largest file that GitHub takes.
const MaxSize = 1 << 30

// ErrTooLarge is returned for an edit whose new text would exceed [MaxSize].
var ErrTooLarge = errors.New("the edit would add over 1 GiB of new text")

// MaxMatches bounds the matches that are held at once, each of which takes
// a [Span] and any new text of its own.
const MaxMatches = 10_000_000

// ErrTooManyMatches is returned for a change with more than [MaxMatches] matches.
var ErrTooManyMatches = errors.New("over 10 million matches would have to be held in memory at once, which is the limit")

// NotFoundError reports that an edit matched nothing.
type NotFoundError struct {
	// AcrossLines says that a [Regex] would have matched with Multiline.
	AcrossLines bool
	// Within names the definition that a [Scope] confined the edit to, and its lines.
	Within string

	near func() *NearMiss // nil for a regex
}

// Near returns the passage most like the text, or nil if none is close. The first
// call, or that of Error, reads the old text, which must not have changed.
func (e *NotFoundError) Near() *NearMiss {
	if e.near == nil {
		return nil
	}
	return e.near()
}

func (e *NotFoundError) Error() string {
	if near := e.Near(); near != nil {
		return "text not found\n" + near.String()
	}
	if e.AcrossLines {
		return "text not found within a line; it matches only across lines"
	}
	return "text not found"
}

// maxListedLines is enough to choose an occurrence from.
const maxListedLines = 20

// CountError reports that the number of matches does not suit the [Which].
type CountError struct {
	Which Which
	Found int
	// Lines holds the line numbers of the first matches.
	Lines []int
}

func newCountError(old []byte, matches []Span, w Which) *CountError {
	e := &CountError{Which: w, Found: len(matches)}
	line, offset := 1, 0
	for _, m := range matches[:min(len(matches), maxListedLines)] {
		line += text.LineAt(old[offset:], m.Start-offset) - 1
		offset = m.Start
		e.Lines = append(e.Lines, line)
	}
	return e
}

func (e *CountError) Error() string {
	var lines []string
	for i, line := range e.Lines {
		if before, _ := slices.BinarySearch(e.Lines, line); before < i {
			lines[len(lines)-1] = fmt.Sprintf("%d (%d times)", line, i-before+1)
		} else {
			lines = append(lines, strconv.Itoa(line))
		}
	}
	if e.Found > len(e.Lines) {
		lines = append(lines, "…")
	}
	found := fmt.Sprintf("found %d times, at lines %s", e.Found, strings.Join(lines, ", "))
	if e.Found == 1 {
		found = "found once, at line " + lines[0]
	} else if len(lines) == 1 {
		found = fmt.Sprintf("found %d times, at line %d", e.Found, e.Lines[0])
	}
	switch {
	case e.Which.Expected != 0 && e.Which.Expected != e.Found:
		return fmt.Sprintf("%s, but the expected count is %d", found, e.Which.Expected)
	case e.Which.Occurrence != 0:
		return fmt.Sprintf("%s, so there is no occurrence %d", found, e.Which.Occurrence)
	}
	return found
}
