package edit

import (
	"bytes"
	"slices"
)

// MovesLines reports whether any of spans, which change old, adds or removes lines.
func MovesLines(old []byte, spans []Span) bool {
	newline := []byte("\n")
	return slices.ContainsFunc(spans, func(s Span) bool {
		return bytes.Count(old[s.Start:s.End], newline) != bytes.Count(s.New, newline)
	})
}
