package core

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"fsu/internal/seen"
)

// A ViewError refuses content that is what a read showed of a file, and not the file.
type ViewError struct {
	Name string
	// Note is the line that a read adds, if the content holds it.
	Note []byte
	// Unread is the part of the file that a cut read left out, if the content lacks it.
	// With neither, the content has the line numbers of a read.
	Unread seen.Unread
}

func (e *ViewError) Error() string {
	return fmt.Sprintf("the content is a view of %s, and not the file", e.Name)
}

func (w *Writer) checkNotAView(t *TextChange, r WriteRequest) error {
	content, old, unread := r.Content, t.Old, t.before.Unread
	if !unread.InBytes {
		content, old = textOrBytes(content, nil), textOrBytes(old, r.Charset)
	}
	name, note := w.WS.Display(t.Path), readNoteIn(content, t)
	switch {
	case note != nil && !bytes.Contains(old, note):
		return &ViewError{Name: name, Note: note}
	case numberedByARead(content, old):
		return &ViewError{Name: name}
	case unread.MissingFrom(content, old):
		return &ViewError{Name: name, Unread: unread}
	}
	return nil
}

// readNote matches the bracketed line that a read adds.
var readNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[.+: (lines \d+-\d+ of|part of|the last|empty).*(; content_hash [0-9a-f]{16}| a file of ).*\]$`)
})

// readNoteIn returns the line of content that a read added, if any. Between
// the first line and the last it must be about t, since a document may quote one.
func readNoteIn(content []byte, t *TextChange) []byte {
	content = bytes.TrimSpace(content)
	ownHash, offset := []byte(t.before.hash.String()), 0
	for line := range bytes.Lines(content) {
		atAnEnd := offset == 0 || offset+len(line) == len(content)
		offset += len(line)
		if line[0] != '[' || !atAnEnd && !bytes.Contains(line, ownHash) {
			continue
		}
		line = bytes.TrimSpace(line)
		if readNote().Match(line) {
			return line
		}
	}
	return nil
}

// numberedByARead reports whether most lines of content are numbered as a read
// numbers them, and those of old are not.
func numberedByARead(content, old []byte) bool {
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	_, rest, ok := cutLineNumber(firstLine)
	rest = bytes.TrimSpace(rest)
	// A table may start with "100| ", but hardly with a number padded as ours are.
	ours := ok && (firstLine[0] == ' ' || len(rest) > 0 && bytes.Contains(old, rest))
	return ours && mostlyNumbered(content) && !mostlyNumbered(old)
}

// mostlyNumbered reports whether at least half the lines have a number, each above the last.
func mostlyNumbered(content []byte) bool {
	lines, numbered, last := 0, 0, 0
	for line := range bytes.Lines(content) {
		lines++
		if number, _, ok := cutLineNumber(line); ok && number > last {
			numbered, last = numbered+1, number
		}
	}
	return numbered > 0 && 2*numbered >= lines
}

var lineNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(  \d| \d\d|\d{3,18})\|( |\r?\n|$)`)
})

// cutLineNumber removes the number that a read puts before a line, even if trailing blanks have been trimmed.
func cutLineNumber(line []byte) (number int, rest []byte, ok bool) {
	m := lineNumber().FindSubmatch(line)
	if m == nil {
		return 0, line, false
	}
	number, err := strconv.Atoi(string(bytes.TrimSpace(m[1])))
	return number, line[len(m[0]):], err == nil
}

// ShowedCut records that a reply has room for only so many of the total lines of the
// file at a real path, so that they are not written back as the whole.
func (c *Reader) ShowedCut(path string, shown, total int) {
	// They need not be the first lines, so they count for nothing towards a whole read.
	page := seen.Page{Version: seen.OnDisk(path, c.began), First: total + 1, Last: shown, Wanted: total, Total: total}
	c.Seen.Read(path, page, c.since)
}
