package edit

import (
	"bytes"
	"iter"
	"slices"

	"fsu/internal/text"
)

// A diff keeps no lines, which would take many times the memory of its text.
// One walk measures the hunks, since their headers come first, and another
// walk shows them.

const (
	// contextLines is how many unchanged lines surround a change, as in diff -u.
	contextLines = 3
	// maxJoined is about the most removals that are listed before their additions.
	maxJoined = 1000
	// longSpan is the size from which a span is worth narrowing to its changed lines.
	longSpan = 4 << 10
)

// Diff is a change told line by line.
type Diff struct {
	// Added and Removed count lines.
	Added, Removed int

	hunks  []hunk
	blocks Blocks
}

// Blocks passes a text to visit in runs of whole lines, each with the spans that
// change it. It gives the same each time, and stops at the first error.
type Blocks func(visit func(old []byte, spans []Span) error) error

type hunk struct {
	oldStart, newStart int // lines before the hunk
	oldLines, newLines int
	lines              int // of all kinds
	// Its changes start at line first, and end before line end.
	first, end int
}

type diffLine struct {
	hunk, index int    // which hunk it is in, and where
	before      int    // old lines before it
	mark        byte   // ' ', '-' or '+'
	text        []byte // with its ending, if it has one
	paired      []byte // the line that it replaces, or that replaces it
}

// NewDiff describes what the spans do to old. It compares only the lines that
// they touch, so a small change to a large file is cheap. The result shares
// memory with both.
func NewDiff(old []byte, spans []Span) *Diff {
	// Each walk would compare the lines of a long span again.
	if isLong := func(s Span) bool { return min(s.End-s.Start, len(s.New)) > longSpan }; slices.ContainsFunc(spans, isLong) {
		var short []Span
		for block := range lineBlocks(old, spans) {
			short = changedLines(short, old, block)
		}
		spans = short
	}
	d, _ := measure(func(visit func([]byte, []Span) error) error { return visit(old, spans) }) // it reads nothing
	return d
}

func measure(blocks Blocks) (*Diff, error) {
	d := &Diff{blocks: blocks}
	return d, d.walk(func(l diffLine) error {
		if l.index == 0 {
			d.hunks = append(d.hunks, hunk{oldStart: l.before, newStart: l.before + d.Added - d.Removed})
		}
		h := &d.hunks[l.hunk]
		switch h.lines++; l.mark {
		case ' ':
			h.oldLines, h.newLines = h.oldLines+1, h.newLines+1
			return nil
		case '-':
			h.oldLines, d.Removed = h.oldLines+1, d.Removed+1
		case '+':
			h.newLines, d.Added = h.newLines+1, d.Added+1
		}
		if h.end == 0 {
			h.first = l.index
		}
		h.end = h.lines
		return nil
	})
}

// walk visits the lines of each hunk, until visit fails.
func (d *Diff) walk(visit func(diffLine) error) error {
	w := &walker{visit: visit}
	if err := d.blocks(w.block); err != nil {
		return err
	}
	if w.next.index > 0 {
		w.endHunk(w.held)
	}
	return w.err
}

// A walker turns blocks into the lines of hunks.
type walker struct {
	visit func(diffLine) error
	next  diffLine // its index is 0 between hunks
	held  []byte   // the last unchanged lines of the block before, which may become context
	err   error
}

func (w *walker) block(old []byte, spans []Span) error {
	offset := 0
	for c := range lineChanges(old, spans) {
		w.emitContext(w.pass(old[offset:c.start]))
		w.emit('-', c.removed, c.added)
		w.emit('+', c.added, c.removed)
		if offset = c.end; w.err != nil {
			return w.err
		}
	}
	w.held = bytes.Clone(w.pass(old[offset:]))
	return w.err
}

// pass goes over unchanged lines, and returns those that a change right after
// them would show.
func (w *walker) pass(lines []byte) []byte {
	if len(w.held) > 0 {
		lines, w.held = append(w.held, lines...), nil
	}
	if w.next.index > 0 {
		if skipLines(lines, 0, 2*contextLines) == len(lines) {
			return lines
		}
		lines = w.endHunk(lines)
	}
	start := linesBack(lines, len(lines), contextLines)
	w.next.before += bytes.Count(lines[:start], []byte("\n"))
	return lines[start:]
}

// endHunk takes the hunk's last context from lines, and returns the rest.
func (w *walker) endHunk(lines []byte) []byte {
	end := skipLines(lines, 0, contextLines)
	w.emitContext(lines[:end])
	w.next.hunk, w.next.index = w.next.hunk+1, 0
	return lines[end:]
}

func (w *walker) emitContext(lines []byte) {
	w.emit(' ', appendLines(make([][]byte, 0, 2*contextLines), lines), nil)
}

func (w *walker) emit(mark byte, lines, paired [][]byte) {
	for i := 0; i < len(lines) && w.err == nil; i++ {
		l := w.next
		if l.mark, l.text = mark, lines[i]; i < len(paired) {
			l.paired = paired[i]
		}
		w.err = w.visit(l)
		if w.next.index++; mark != '+' {
			w.next.before++
		}
	}
}

// lineChange replaces the whole lines old[start:end].
type lineChange struct {
	start, end     int
	removed, added [][]byte
}

// lineChanges widens the spans to whole lines and drops the lines that stay.
// Changes that touch are joined, so that removals are listed before additions.
func lineChanges(old []byte, spans []Span) iter.Seq[lineChange] {
	return func(yield func(lineChange) bool) {
		var c lineChange
		var before, after [][]byte
		for block := range lineBlocks(old, spans) {
			before, after = appendLines(before[:0], old[block.Start:block.End]), appendLines(after[:0], block.New)
			line, offset := 0, block.Start
			for _, d := range diffLines(before, after) {
				start := offset + totalLen(before[line:d.Start])
				if start != c.end || len(c.removed) >= maxJoined || len(c.added) >= maxJoined && len(before) == 0 {
					if len(c.removed)+len(c.added) > 0 && !yield(c) {
						return
					}
					c = lineChange{start: start, removed: c.removed[:0], added: c.added[:0]}
				}
				line, offset = d.End, start+totalLen(before[d.Start:d.End])
				c.end = offset
				c.removed = append(c.removed, before[d.Start:d.End]...)
				c.added = append(c.added, after[d.ReplStart:d.ReplEnd]...)
			}
		}
		if len(c.removed)+len(c.added) > 0 {
			yield(c)
		}
	}
}

// lineBlocks yields spans of whole lines with the effect of spans. One that only
// adds or only removes comes in pieces, so that its lines are never all listed.
func lineBlocks(old []byte, spans []Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for len(spans) > 0 {
			rest, n := wholeLines(old, spans)
			spans = spans[n:]
			for min(rest.End-rest.Start, len(rest.New)) == 0 && abs(rest.growth()) > longSpan {
				end := text.LineEnd(old[:rest.End], min(rest.Start+longSpan, rest.End))
				cut := text.LineEnd(rest.New, min(longSpan, len(rest.New)))
				if !yield(Span{rest.Start, end, rest.New[:cut]}) {
					return
				}
				rest.Start, rest.New = end, rest.New[cut:]
			}
			if !yield(rest) {
				return
			}
		}
	}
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
	if spans[0].Start == start && spans[0].End == end && n == 1 {
		return spans[0], n
	}
	return Span{start, end, spliceAt(old[start:end], start, spans[:n])}, n
}

// endsLine reports whether what follows data starts a line.
func endsLine(data []byte) bool { return len(data) == 0 || data[len(data)-1] == '\n' }

// skipLines returns the offset n lines after offset, or the end of data.
func skipLines(data []byte, offset, n int) int {
	const stride = 512 // Counting the lines of so much is quicker than visiting them.
	for ; n > stride && offset < len(data); offset = min(offset+stride, len(data)) {
		n -= bytes.Count(data[offset:min(offset+stride, len(data))], []byte("\n"))
	}
	for ; n > 0 && offset < len(data); n-- {
		offset = text.LineEnd(data, offset)
	}
	return offset
}

// linesBack returns the offset n lines before the line that starts at offset, or 0.
func linesBack(data []byte, offset, n int) int {
	for ; n > 0 && offset > 0; n-- {
		offset = text.LineStart(data, offset-1)
	}
	return offset
}
