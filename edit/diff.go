package edit

import (
	"bytes"
	"slices"

	"fsu/internal/text"
)

// contextLines is how many unchanged lines surround a change, as in diff -u.
const contextLines = 3

// Diff is a change told line by line.
type Diff struct {
	// Added and Removed count lines.
	Added, Removed int

	hunks []hunk
}

type hunk struct {
	oldStart, newStart int // lines before the hunk
	oldLines, newLines int
	lines              []diffLine
}

type diffLine struct {
	mark  byte   // ' ', '-' or '+'
	text  []byte // with its ending, if it has one
	focus int    // where it first differs from the line it is paired with
}

// lineChange replaces the whole lines old[start:end].
type lineChange struct {
	start, end     int
	removed, added [][]byte
}

// NewDiff describes what the spans do to old. It compares only the lines that
// they touch, so a small change to a large file is cheap. The result shares
// memory with old.
func NewDiff(old []byte, spans []Span) *Diff {
	d := new(Diff)
	changes := lineChanges(old, spans)
	line, offset := 0, 0
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && skipLines(old, changes[n-1].end, 2*contextLines) >= changes[n].start {
			n++
		}
		start := changes[0].start
		for i := 0; i < contextLines && start > 0; i++ {
			start = text.LineStart(old, start-1)
		}
		line, offset = line+bytes.Count(old[offset:start], []byte("\n")), start
		d.addHunk(old, line, start, changes[:n])
		changes = changes[n:]
	}
	return d
}

// addHunk adds the hunk that starts at offset, after that many lines.
func (d *Diff) addHunk(old []byte, line, offset int, changes []lineChange) {
	h := hunk{oldStart: line, newStart: line + d.Added - d.Removed}
	for _, c := range changes {
		h.add(' ', splitLines(old[offset:c.start]), nil)
		h.add('-', c.removed, c.added)
		h.add('+', c.added, c.removed)
		d.Removed += len(c.removed)
		d.Added += len(c.added)
		offset = c.end
	}
	h.add(' ', splitLines(old[offset:skipLines(old, offset, contextLines)]), nil)
	d.hunks = append(d.hunks, h)
}

func (h *hunk) add(mark byte, lines, paired [][]byte) {
	for i, line := range lines {
		l := diffLine{mark: mark, text: line}
		if i < len(paired) {
			l.focus = commonPrefix(line, paired[i])
		}
		h.lines = append(h.lines, l)
	}
	if mark != '+' {
		h.oldLines += len(lines)
	}
	if mark != '-' {
		h.newLines += len(lines)
	}
}

// lineChanges widens the spans to whole lines and drops the lines that stay.
// Changes that touch are joined, so that removals are listed before additions.
func lineChanges(old []byte, spans []Span) []lineChange {
	var changes []lineChange
	for len(spans) > 0 {
		block, n := wholeLines(old, spans)
		spans = spans[n:]
		before, after := splitLines(old[block.Start:block.End]), splitLines(block.New)
		line, offset := 0, block.Start
		for _, d := range diffLines(before, after) {
			c := lineChange{removed: slices.Clip(before[d.Start:d.End]), added: slices.Clip(after[d.ReplStart:d.ReplEnd])}
			c.start = offset + totalLen(before[line:d.Start])
			c.end = c.start + totalLen(c.removed)
			line, offset = d.End, c.end
			if len(changes) == 0 || changes[len(changes)-1].end != c.start {
				changes = append(changes, c)
				continue
			}
			last := &changes[len(changes)-1]
			last.end, last.removed, last.added = c.end, append(last.removed, c.removed...), append(last.added, c.added...)
		}
	}
	return changes
}

// wholeLines joins the first n spans, those that share lines, into one whose
// old and new text are both whole lines.
func wholeLines(old []byte, spans []Span) (block Span, n int) {
	start := text.LineStart(old, spans[0].Start)
	end := start
	for ; n < len(spans) && (n == 0 || spans[n].Start < end || end == len(old)); n++ {
		s := spans[n]
		if s.End >= end {
			end = s.End
			if !endsLine(old[:s.End]) || !bytes.HasSuffix(s.New, []byte("\n")) {
				end = text.LineEnd(old, s.End)
			}
		}
	}
	return Span{start, end, Splice(old[start:end], shift(slices.Clone(spans[:n]), -start))}, n
}

// endsLine reports whether what follows data starts a line.
func endsLine(data []byte) bool { return len(data) == 0 || data[len(data)-1] == '\n' }

// skipLines returns the offset n lines after offset, or the end of data.
func skipLines(data []byte, offset, n int) int {
	for ; n > 0 && offset < len(data); n-- {
		offset = text.LineEnd(data, offset)
	}
	return offset
}
