package scan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A replayer turns records, in order, into calls of the sink. It owns all that
// depends on what came earlier in a file, which lets workers search the blocks
// of one file in any order: absolute line numbers, which lines are context,
// and whether a NUL has been met.
type replayer struct {
	opts    *Options
	sink    Sink
	summary Summary
	onSkip  func(path, why string) // or nil

	file      File
	binary    Binary
	ended     bool  // the rest of the file does not count
	lineBase  int64 // line ends before the current stretch
	shownTo   int64 // end of the last line reported, or -1
	afterLeft int
	waiting   lineRing // candidates for the context before the next selected line

	line  Line
	paths strings.Builder
}

func (p *replayer) replay(r *record) error {
	text, matches, tallies, problems := r.text, r.matches, r.tallies, r.problems
	for i := range r.steps {
		var err error
		s := &r.steps[i]
		own := text[:s.length:s.length]
		text = text[s.length:]
		switch s.kind {
		case openFound, openNamed:
			p.open(own, s.kind == openNamed)
		case listedFile:
			p.open(own, false)
			err = p.close()
		case selectedLine, contextLine:
			line := &p.line
			line.Text, line.Offset, line.Context, line.Matches = own, s.offset, s.kind == contextLine, line.Matches[:0]
			if p.opts.LineNumbers {
				line.Number = p.lineBase + s.number + 1
			}
			line.Matches = slices.Grow(line.Matches, int(s.matches))
			for _, m := range matches[:s.matches] {
				line.Matches = append(line.Matches, Match{m.Span, text[:m.replacement:m.replacement]})
				text = text[m.replacement:]
			}
			matches = matches[s.matches:]
			err = p.offer(line)
		case addTally:
			p.add(tallies[0])
			tallies = tallies[1:]
		case metNUL:
			p.meetNUL(s.offset)
		case endEarly:
			p.ended = true
		case closeFile:
			err = p.close()
		case hitProblem:
			p.summary.Problems++
			err = p.sink.Problem(problems[0])
			problems = problems[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *replayer) open(path []byte, named bool) {
	// Paths share allocations: a listing would otherwise make one for each file.
	if p.paths.Cap()-p.paths.Len() < len(path) {
		grown := min(2*p.paths.Cap(), 16<<10)
		p.paths = strings.Builder{}
		p.paths.Grow(grown + len(path))
	}
	p.paths.Write(path)
	p.file = File{Path: p.paths.String()[p.paths.Len()-len(path):], Named: named, BinaryAt: -1}
	p.binary = p.opts.binary(named)
	p.ended, p.lineBase, p.shownTo, p.afterLeft = false, 0, -1, 0
	p.waiting.clear()
}

func (p *replayer) offer(line *Line) error {
	switch {
	case p.ended:
		return nil
	case p.hiding():
		if !line.Context {
			p.add(tally{lines: 1, hits: 1, matches: int64(len(line.Matches))})
			p.ended = true
		}
		return nil
	case !line.Context:
		for p.waiting.count > 0 {
			if err := p.show(p.waiting.pop()); err != nil {
				return err
			}
		}
		p.afterLeft = p.opts.After
	case p.opts.Passthru:
	case p.afterLeft > 0:
		p.afterLeft--
	default:
		p.waiting.push(line, p.opts.Before)
		return nil
	}
	return p.show(line)
}

func (p *replayer) hiding() bool { return p.file.BinaryAt >= 0 && p.binary == BinaryHide }

func (p *replayer) show(line *Line) error {
	line.Gap = p.shownTo >= 0 && line.Offset != p.shownTo
	p.shownTo = line.Offset + int64(len(line.Text))
	return p.sink.Line(&p.file, line)
}

func (p *replayer) add(t tally) {
	if p.ended {
		return
	}
	p.lineBase += t.lineEnds
	p.file.Lines += t.lines
	p.file.Hits += t.hits
	p.file.Matches += t.matches
	p.file.Bytes += t.bytes
	if p.hiding() {
		p.file.Hidden += t.lines
	}
}

func (p *replayer) meetNUL(offset int64) {
	if p.ended || p.file.BinaryAt >= 0 {
		return
	}
	if p.binary == BinarySkip {
		p.file = File{Path: p.file.Path, Named: p.file.Named}
	}
	p.file.BinaryAt = offset
	if p.binary.ends() {
		p.ended = true
		if p.summary.Binary++; p.onSkip != nil {
			p.onSkip(p.file.Path, fmt.Sprintf("binary, with a NUL at byte %d", offset))
		}
	}
}

func (p *replayer) close() error {
	p.summary.Bytes += p.file.Bytes
	if p.file.Lines == 0 && !p.opts.EveryFile {
		return nil
	}
	return p.sink.File(&p.file)
}

// A lineRing keeps copies of the last lines pushed.
type lineRing struct {
	lines        []Line
	first, count int
}

func (r *lineRing) clear() { r.first, r.count = 0, 0 }

func (r *lineRing) push(line *Line, limit int) {
	switch {
	case limit == 0:
		return
	case r.count == limit:
		r.first = (r.first + 1) % limit
	default:
		// The ring is emptied whole, so it wraps only once it has all its slots.
		if r.count++; r.count > len(r.lines) {
			r.lines = append(r.lines, Line{})
		}
	}
	slot := &r.lines[(r.first+r.count-1)%len(r.lines)]
	*slot = Line{
		Text: append(slot.Text[:0], line.Text...), Matches: slot.Matches[:0],
		Number: line.Number, Offset: line.Offset, Context: true,
	}
	for _, m := range line.Matches {
		slot.Matches = append(slot.Matches, Match{m.Span, bytes.Clone(m.Replacement)})
	}
}

func (r *lineRing) pop() *Line {
	line := &r.lines[r.first]
	r.first = (r.first + 1) % len(r.lines)
	if r.count--; r.count == 0 {
		r.first = 0
	}
	return line
}
