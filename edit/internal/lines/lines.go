// Package lines splits, counts and compares the lines of a text, for edits and diffs alike.
package lines

import (
	"bytes"
	"unicode/utf8"

	"fsu/internal/text"
)

// Split cuts data after each LF.
func Split(data []byte) [][]byte {
	return Append(make([][]byte, 0, bytes.Count(data, []byte("\n"))+1), data)
}

// Append appends the lines of data to lines.
func Append(lines [][]byte, data []byte) [][]byte {
	for line := range bytes.Lines(data) {
		lines = append(lines, line)
	}
	return lines
}

// TotalLen returns the number of bytes in lines.
func TotalLen(lines [][]byte) (n int) {
	for _, line := range lines {
		n += len(line)
	}
	return n
}

// Complete reports whether data is whole lines, so that what follows it starts one.
func Complete(data []byte) bool { return len(data) == 0 || data[len(data)-1] == '\n' }

// Skip returns the offset n lines after offset, or the end of data.
func Skip(data []byte, offset, n int) int {
	for ; n > 0 && offset < len(data); n-- {
		offset = text.LineEnd(data, offset)
	}
	return offset
}

// Back returns the offset n lines before the line that starts at offset, or 0.
func Back(data []byte, offset, n int) int {
	for ; n > 0 && offset > 0; n-- {
		offset = text.LineStart(data, offset-1)
	}
	return offset
}

// CommonPrefix returns the length of the whole characters that a and b start with.
func CommonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}

// CommonSuffix returns the length of the whole characters that a and b end with.
func CommonSuffix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for n > 0 && !utf8.RuneStart(a[len(a)-n]) {
		n--
	}
	return n
}

// WindowSize is how many bytes of a long line are shown.
const WindowSize = 240

// Window returns line as valid UTF-8, cut down to the part round focus.
func Window(line []byte, focus int) string {
	start := max(0, min(focus-WindowSize/3, len(line)-WindowSize))
	end := min(len(line), start+WindowSize)
	shown := string(bytes.ToValidUTF8(line[text.RuneStart(line, start):text.RuneStart(line, end)], []byte("\uFFFD")))
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown
}
