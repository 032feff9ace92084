package seen

import (
	"bytes"
	"fmt"

	"fsu/edit"
	"fsu/internal/text"
)

// A LineMap finds the lines of a text after a series of edits. It never changes,
// and nil is the map of no edits.
type LineMap struct {
	earlier *LineMap
	total   int // lines before the first edit
	changes []lineChange
}

// A lineChange replaces the lines from first to last, which are none if last is
// the one before first, with so many more.
type lineChange struct{ first, last, growth int }

// After returns m and one more edit, in which spans change old.
func (m *LineMap) After(old []byte, spans []edit.Span) *LineMap {
	next := &LineMap{earlier: m}
	if m == nil {
		next.total = text.CountLines(old)
	} else {
		next.total = m.total
	}
	breaks := func(data []byte) int { return bytes.Count(data, []byte("\n")) }
	endsLine := func(data []byte) bool { return len(data) == 0 || data[len(data)-1] == '\n' }
	line, counted := 1, 0
	for _, s := range spans {
		line, counted = line+breaks(old[counted:s.Start]), s.Start
		removed := breaks(old[s.Start:s.End])
		change := lineChange{line, line + removed, breaks(s.New) - removed}
		before := s.New // what comes to stand before the text that follows the span
		if len(before) == 0 {
			before = old[:s.Start]
		}
		if endsLine(old[:s.End]) && endsLine(before) {
			change.last--
		}
		next.changes = append(next.changes, change)
	}
	return next
}

// Find returns lines with the numbers that they have now. It fails if an edit has
// changed any of them.
func (m *LineMap) Find(lines edit.Lines) (edit.Lines, error) {
	if m == nil || lines.Last < lines.First {
		return lines, nil
	}
	if lines.First > m.total {
		return lines, fmt.Errorf("line %d is past the end of the file, whose line count was %d before this call", lines.First, m.total)
	}
	first, last, ok := m.carry(lines.First, min(lines.Last, m.total))
	if !ok {
		return lines, fmt.Errorf("lines %d-%d overlap an earlier edit (line numbers refer to the file as it was before the call)", lines.First, lines.Last)
	}
	lines.First, lines.Last = first, last
	return lines, nil
}

func (m *LineMap) carry(first, last int) (_, _ int, ok bool) {
	if m == nil {
		return first, last, true
	}
	if first, last, ok = m.earlier.carry(first, last); !ok {
		return 0, 0, false
	}
	growth := 0
	for _, change := range m.changes {
		if change.first > last {
			break
		}
		if change.last >= first {
			return 0, 0, false
		}
		growth += change.growth
	}
	return first + growth, last + growth, true
}

// Before returns the number that a line had before the edits, unless one of them wrote it.
func (m *LineMap) Before(line int) (_ int, ok bool) {
	if m == nil {
		return line, true
	}
	growth := 0
	for _, change := range m.changes {
		if change.first+growth > line {
			break
		}
		growth += change.growth
		if change.last+growth >= line {
			return 0, false
		}
	}
	return m.earlier.Before(line - growth)
}
