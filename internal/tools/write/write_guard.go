package write

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding"

	"fsu/internal/core"
	"fsu/internal/tools/tool"
)

// checkNotAView refuses content that is what a read showed of the file rather
// than the file: only its start, or with the marks that a read adds.
func checkNotAView(c *tool.ChangeCall, t *core.Target, r WriteRequest) error {
	content, old, unread := r.Content, t.Old, t.Before.Unread
	if !unread.InBytes {
		content, old = textOrBytes(content, nil), textOrBytes(old, r.charset)
	}
	var fault string
	switch note := readNoteIn(content, t); {
	case note != nil && !bytes.Contains(old, note):
		fault = fmt.Sprintf("the content holds %.200q, which is a note from read_file and not part of any file. Leave it out", note)
	case numberedByARead(content, old):
		fault = "the content's lines start with the numbers and bars that a read adds, which are not part of the file. Leave them out"
	case !unread.MissingFrom(content, old):
		return nil
	case unread.InBytes:
		fault = fmt.Sprintf("your read of %s was cut after %d bytes, and the content lacks the rest. Read on", c.WS.Display(t.Path), unread.First-1)
	default:
		fault = fmt.Sprintf("your read of %s was cut at line %d, and the content lacks the lines from there on. Read on, or change parts with %s",
			c.WS.Display(t.Path), unread.First, c.Served("edit_file", "ubi_edit_file"))
	}
	return fmt.Errorf("accidental rewrite blocked: %s. If this write is meant, pass allow_rewrite:true", fault)
}

// textOrBytes returns a file's bytes as UTF-8, or as they are if they are no text.
func textOrBytes(raw []byte, charset encoding.Encoding) []byte {
	if doc, err := core.DecodeText(raw, charset); err == nil {
		return doc.Text
	}
	return raw
}

// readNote matches the bracketed line of read_file.
var readNote = regexp.MustCompile(`^\[.+: (lines \d+-\d+ of|part of|the last|empty).*(; content_hash [0-9a-f]{16}| a file of ).*\]$`)

// readNoteIn returns the line of content that read_file added, if any. Between
// the first line and the last it must be about t, since a document may quote one.
func readNoteIn(content []byte, t *core.Target) []byte {
	content = bytes.TrimSpace(content)
	ownHash, offset := []byte(t.Before.Hash.String()), 0
	for line := range bytes.Lines(content) {
		atAnEnd := offset == 0 || offset+len(line) == len(content)
		offset += len(line)
		if line[0] != '[' || !atAnEnd && !bytes.Contains(line, ownHash) {
			continue
		}
		if line = bytes.TrimSpace(line); readNote.Match(line) {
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

var lineNumber = regexp.MustCompile(`^(  \d| \d\d|\d{3,18})\|( |\r?\n|$)`)

// cutLineNumber undoes selection.print, even if trailing blanks have been trimmed.
func cutLineNumber(line []byte) (number int, rest []byte, ok bool) {
	m := lineNumber.FindSubmatch(line)
	if m == nil {
		return 0, line, false
	}
	number, err := strconv.Atoi(string(bytes.TrimSpace(m[1])))
	return number, line[len(m[0]):], err == nil
}
