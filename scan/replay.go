package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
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
	// countOnly is set once the sink wants no more lines. Workers read it.
	countOnly atomic.Bool
	// borrowsPaths lets a path point into its record, which must hold all of the file.
	borrowsPaths bool

	file      File
	binary    Binary
	ended     bool  // the rest of the file does not count
	lineBase  int64 // line ends before the current stretch
	shift     int64 // how much decoding has lengthened the earlier stretches
	shownTo   int64 // end of the last line reported, or -1
	afterLeft int
	waiting   lineRing // candidates for the context before the next selected line

	line  Line
	paths strings.Builder
}

func (p *replayer) replay(r *record) error {
	text, matches, replaced, tallies, problems := r.text, r.matches, r.replaced, r.tallies, r.problems
	notes := r.notes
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
			line.Text, line.Offset, line.Context = own, s.offset+p.shift, s.kind == contextLine
			if p.opts.LineNumbers {
				line.Number = p.lineBase + s.number + 1
			}
			line.Matches, matches = matches[:s.matches:s.matches], matches[s.matches:]
			if p.opts.Replaces() {
				line.Replacements = slices.Grow(line.Replacements[:0], int(s.matches))
				for _, n := range replaced[:s.matches] {
					line.Replacements, text = append(line.Replacements, text[:n:n]), text[n:]
				}
				replaced = replaced[s.matches:]
			}
			err = p.offer(line)
		case addTally:
			p.add(tallies[0])
			tallies = tallies[1:]
		case metNUL:
			p.meetNUL(s.offset + p.shift)
		case shiftOffsets:
			p.shift += s.offset
		case endEarly:
			p.ended = true
		case closeFile:
			err = p.close()
		case enterDefinition:
			p.line.Enclosing, notes = notes[0].enclosing, notes[1:]
		case listDefinitions:
			p.file.Definitions, p.file.Outline, notes = notes[0].definitions, notes[0].outline, notes[1:]
		case hitProblem:
			p.summary.Problems++
			err = p.sink.Problem(problems[0])
			problems = problems[1:]
		}
		if err != nil {
			return err
		}
	}
	p.waiting.detach()
	return nil
}

func (p *replayer) open(path []byte, named bool) {
	p.file = File{Path: p.pathString(path), Named: named, BinaryAt: -1}
	p.binary = p.opts.binary(named)
	p.ended, p.lineBase, p.shift, p.shownTo, p.afterLeft = false, 0, 0, -1, 0
	p.waiting.clear()
	p.line.Enclosing = nil
}

// pathString spares a listing an allocation for each file.
func (p *replayer) pathString(path []byte) string {
	if p.borrowsPaths {
		return unsafe.String(unsafe.SliceData(path), len(path))
	}
	if p.paths.Cap()-p.paths.Len() < len(path) {
		grown := min(2*p.paths.Cap(), 16<<10)
		p.paths = strings.Builder{}
		p.paths.Grow(grown + len(path))
	}
	p.paths.Write(path)
	return p.paths.String()[p.paths.Len()-len(path):]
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
		if p.waiting.count > 0 {
			if err := p.waiting.drain(p.show); err != nil {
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
	if p.countOnly.Load() {
		return nil
	}
	line.Gap = p.shownTo >= 0 && line.Offset != p.shownTo
	p.shownTo = line.Offset + int64(len(line.Text))
	err := p.sink.Line(&p.file, line)
	if err != nil && errors.Is(err, ErrCountRest) {
		p.countOnly.Store(true)
		return nil
	}
	return err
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
		p.summary.Binary++
		if p.onSkip != nil {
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
