// Package diff shows the spans of an edit line by line, for a reader or as a patch.
package diff

import (
	"bytes"
	"iter"
	"slices"

	"fsu/edit"
	"fsu/edit/internal/lines"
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

// Diff describes a change line by line.
type Diff struct {
	// Added and Removed count lines.
	Added, Removed int

	hunks  []hunk
	blocks Blocks
}

// Blocks passes a text to visit in runs of whole lines, each with the spans that
// change it. It gives the same each time, and stops at the first error.
type Blocks func(visit func(old []byte, spans []edit.Span) error) error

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

// New describes what the spans do to old. It compares only the lines that
// they touch, so a small change to a large file is cheap. The result shares
// memory with both.
func New(old []byte, spans []edit.Span) *Diff {
	// Each walk would compare the lines of a long span again.
	isLong := func(s edit.Span) bool { return min(s.End-s.Start, len(s.New)) > longSpan }
	if slices.ContainsFunc(spans, isLong) {
		var short []edit.Span
		for block := range lineBlocks(old, spans) {
			short = block.AppendChangedLines(short, old)
		}
		spans = short
	}
	d, _ := measure(func(visit func([]byte, []edit.Span) error) error { return visit(old, spans) }) // it reads nothing
	return d
}

func measure(blocks Blocks) (*Diff, error) {
	d := &Diff{blocks: blocks}
	return d, d.walk(func(l diffLine) error {
		if l.index == 0 {
			d.hunks = append(d.hunks, hunk{oldStart: l.before, newStart: l.before + d.Added - d.Removed})
		}
		h := &d.hunks[l.hunk]
		h.lines++
		switch l.mark {
		case ' ':
			h.oldLines++
			h.newLines++
			return nil
		case '-':
			h.oldLines++
			d.Removed++
		case '+':
			h.newLines++
			d.Added++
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

func (w *walker) block(old []byte, spans []edit.Span) error {
	offset := 0
	for c := range lineChanges(old, spans) {
		w.emitContext(w.skipUnchanged(old[offset:c.start]))
		w.emit('-', c.removed, c.added)
		w.emit('+', c.added, c.removed)
		offset = c.end
		if w.err != nil {
			return w.err
		}
	}
	w.held = bytes.Clone(w.skipUnchanged(old[offset:]))
	return w.err
}

// skipUnchanged goes over unchanged lines, and returns those that a change right after
// them would show.
func (w *walker) skipUnchanged(same []byte) []byte {
	if len(w.held) > 0 {
		same, w.held = append(w.held, same...), nil
	}
	if w.next.index > 0 {
		if lines.Skip(same, 0, 2*contextLines) == len(same) {
			return same
		}
		same = w.endHunk(same)
	}
	start := lines.Back(same, len(same), contextLines)
	w.next.before += bytes.Count(same[:start], []byte("\n"))
	return same[start:]
}

// endHunk takes the hunk's last context from same, and returns the rest.
func (w *walker) endHunk(same []byte) []byte {
	end := lines.Skip(same, 0, contextLines)
	w.emitContext(same[:end])
	w.next.hunk, w.next.index = w.next.hunk+1, 0
	return same[end:]
}

func (w *walker) emitContext(same []byte) {
	w.emit(' ', lines.Append(make([][]byte, 0, 2*contextLines), same), nil)
}

func (w *walker) emit(mark byte, texts, paired [][]byte) {
	for i := 0; i < len(texts) && w.err == nil; i++ {
		l := w.next
		l.mark, l.text = mark, texts[i]
		if i < len(paired) {
			l.paired = paired[i]
		}
		w.err = w.visit(l)
		w.next.index++
		if mark != '+' {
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
func lineChanges(old []byte, spans []edit.Span) iter.Seq[lineChange] {
	return func(yield func(lineChange) bool) {
		var c lineChange
		var before, after [][]byte
		for block := range lineBlocks(old, spans) {
			before, after = lines.Append(before[:0], old[block.Start:block.End]), lines.Append(after[:0], block.New)
			line, offset := 0, block.Start
			for _, d := range lines.Diff(before, after) {
				start := offset + lines.TotalLen(before[line:d.Start])
				if start != c.end || len(c.removed) >= maxJoined || len(c.added) >= maxJoined && len(before) == 0 {
					if len(c.removed)+len(c.added) > 0 && !yield(c) {
						return
					}
					c = lineChange{start: start, removed: c.removed[:0], added: c.added[:0]}
				}
				line, offset = d.End, start+lines.TotalLen(before[d.Start:d.End])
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
func lineBlocks(old []byte, spans []edit.Span) iter.Seq[edit.Span] {
	return func(yield func(edit.Span) bool) {
		for len(spans) > 0 {
			rest, n := wholeLines(old, spans)
			spans = spans[n:]
			for min(rest.End-rest.Start, len(rest.New)) == 0 && max(rest.End-rest.Start, len(rest.New)) > longSpan {
				end := text.LineEnd(old[:rest.End], min(rest.Start+longSpan, rest.End))
				cut := text.LineEnd(rest.New, min(longSpan, len(rest.New)))
				if !yield(edit.Span{Start: rest.Start, End: end, New: rest.New[:cut]}) {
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
func wholeLines(old []byte, spans []edit.Span) (block edit.Span, n int) {
	start := text.LineStart(old, spans[0].Start)
	end := start
	for ; n < len(spans) && (n == 0 || spans[n].Start < end || end == len(old)); n++ {
		s := spans[n]
		if s.End >= end {
			end = s.End
			if !lines.Complete(old[:s.End]) || !bytes.HasSuffix(s.New, []byte("\n")) {
				end = text.LineEnd(old, s.End)
			}
		}
	}
	if spans[0].Start == start && spans[0].End == end && n == 1 {
		return spans[0], n
	}
	return edit.Span{Start: start, End: end, New: edit.AppendSplice(nil, old[:end], start, spans[:n])}, n
}
