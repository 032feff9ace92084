// Package indent gives new text the indentation of the text that it replaces.
package indent

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
)

const (
	// tabWidth is the indentation step assumed when the text shows none.
	tabWidth = 4
	// indentReach is how far round a match the file's indentation is studied.
	indentReach = 4096
)

// Of returns the blanks that line starts with.
func Of(line []byte) []byte { return line[:len(line)-len(bytes.TrimLeft(line, " \t"))] }

// Strings tells which lines of a match and of its new text start inside a string.
// Lines past the end of a list do not.
type Strings struct{ Old, New []bool }

func marked(marks []bool, line int) bool { return line < len(marks) && marks[line] }

// Like returns now, which is indented like want, indented like old[start:end], which
// want matched. Lines that the edit leaves alone keep the file's blanks. The lines
// of a string do not shift, unless want shows that the caller has shifted the file's too.
func Like(old []byte, start, end int, want, now []byte, inString Strings) []byte {
	had := text.LF.Apply(old[start:end])
	if bytes.Equal(had, want) {
		return now
	}
	wantLines, hadLines := bytes.Split(want, []byte("\n")), bytes.Split(had, []byte("\n"))
	newLines := bytes.Split(now, []byte("\n"))
	if len(wantLines) != len(hadLines) { // the file's lines end in CR
		return now
	}
	in := newIndenter(old, start, wantLines, hadLines, newLines)
	isString := func(p indentPair) bool { return marked(inString.Old, p.line) }
	shiftsStrings := slices.ContainsFunc(in.known, func(p indentPair) bool { return isString(p) && !bytes.Equal(p.file, Of(wantLines[p.line])) })
	if !shiftsStrings {
		// These lines say nothing of how the code is indented.
		in.known = slices.DeleteFunc(in.known, isString)
	}
	for i, partner := range lines.Align(wantLines, newLines) {
		line := newLines[i]
		spared := !shiftsStrings && marked(inString.New, i)
		switch indent := Of(line); {
		case spared && !marked(inString.Old, partner):
		case bytes.Equal(line, wantLines[partner]) && (i == 0) == (partner == 0):
			newLines[i] = hadLines[partner]
		case spared, len(line) == 0:
		case i == 0:
			newLines[i] = append(bytes.TrimPrefix(in.translate(indent, 0), in.lead), line[len(indent):]...)
		default:
			newLines[i] = append(in.translate(indent, max(1, partner)), line[len(indent):]...)
		}
	}
	return bytes.Join(newLines, []byte("\n"))
}

// indenter translates the caller's indentation into the file's.
type indenter struct {
	known []indentPair  // for the lines of the match that show any, by width and then line
	lead  []byte        // the first line's indentation that lies before the match
	step  int           // the width of one of the caller's levels
	level func() []byte // one of the file's levels
}

type indentPair struct {
	caller, line int    // the width that the caller gave to which line
	file         []byte // the blanks themselves
}

func (p indentPair) compare(q indentPair) int { return cmp.Or(p.caller-q.caller, p.line-q.line) }

func newIndenter(old []byte, start int, wantLines, hadLines, newLines [][]byte) *indenter {
	in := &indenter{step: stepOf(wantLines, newLines)}
	before := old[len(bytes.TrimRight(old[:start], " \t")):start]
	midLine := !lines.Complete(old[:start-len(before)])
	if !midLine {
		in.lead = before
	}
	for i, line := range wantLines {
		if i == 0 && midLine || len(bytes.TrimSpace(line)) == 0 && (i == 0 || i < len(wantLines)-1 || len(line) == 0) {
			continue
		}
		pair := indentPair{width(Of(line)), i, Of(hadLines[i])}
		if i == 0 {
			pair.file = slices.Concat(in.lead, pair.file)
		}
		in.known = append(in.known, pair)
	}
	slices.SortFunc(in.known, indentPair.compare)
	in.level = sync.OnceValue(func() []byte { return levelOf(old, start, hadLines) })
	return in
}

// translate returns the file's spelling of indent. It goes by the matched line
// whose indentation is closest, and among those by the one nearest to line near.
func (in *indenter) translate(indent []byte, near int) []byte {
	if len(in.known) == 0 {
		return bytes.Clone(indent)
	}
	// beside returns the known pairs on each side of one that need not be known.
	beside := func(caller int) []indentPair {
		i, _ := slices.BinarySearchFunc(in.known, indentPair{caller: caller, line: near}, indentPair.compare)
		return in.known[max(i-1, 0):min(i+1, len(in.known))]
	}
	want := width(indent)
	widths := beside(want)
	best := slices.MinFunc(slices.Concat(beside(widths[0].caller), beside(widths[len(widths)-1].caller)), func(p, q indentPair) int {
		return cmp.Or(abs(p.caller-want)-abs(q.caller-want), abs(p.line-near)-abs(q.line-near), p.line-q.line)
	})
	out, extra := bytes.Clone(best.file), want-best.caller
	switch {
	case extra < 0:
		levels := (-extra + in.step - 1) / in.step
		return out[:max(0, len(out)-levels*len(in.level()))]
	case extra >= in.step:
		out = append(out, bytes.Repeat(in.level(), extra/in.step)...)
	}
	return append(out, bytes.Repeat([]byte(" "), extra%in.step)...)
}

// levelOf returns one level of the file's indentation, judged by the matched
// lines and, where those have none, by the text round offset.
func levelOf(old []byte, offset int, matched [][]byte) []byte {
	around := lines.Split(old[max(0, offset-indentReach):min(len(old), offset+indentReach)])
	if offset > indentReach {
		around = around[1:]
	}
	for _, lines := range [][][]byte{matched, around} {
		for _, line := range lines {
			if bytes.HasPrefix(line, []byte("\t")) {
				return []byte("\t")
			}
			if bytes.HasPrefix(line, []byte("  ")) {
				return bytes.Repeat([]byte(" "), stepOf(around))
			}
		}
	}
	return bytes.Repeat([]byte(" "), tabWidth)
}

// stepOf returns the smallest difference between the indentations of
// neighbouring lines, or of a line and the margin. A single column is
// alignment, not a level.
func stepOf(texts ...[][]byte) int {
	step := 0
	for _, lines := range texts {
		previous := 0
		for _, line := range lines {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			w := width(Of(line))
			if d := abs(w - previous); d > 1 && (step == 0 || d < step) {
				step = d
			}
			previous = w
		}
	}
	if step == 0 {
		return tabWidth
	}
	return step
}

func width(indent []byte) int { return len(indent) + (tabWidth-1)*bytes.Count(indent, []byte("\t")) }

func abs(n int) int { return max(n, -n) }
