package scan

import (
	"bytes"
	"errors"
	"sync/atomic"

	"fsu/match"
)

// A lineScanner finds the selected lines in blocks of whole lines, and records
// them. It is the only code that applies a pattern to a file.
//
// It knows nothing of the stretches round the one in hand, so it records the
// lines at each inner edge as possible context, and the replayer chooses.
type lineScanner struct {
	opts       *Options
	matcher    *match.Matcher
	terminator byte
	crlf       bool
	spansLines bool
	// source is nil unless the search asks about structure.
	source *sourceFile

	out *record
	// pass hands a full record on, and reports whether the search still runs.
	pass   func() bool
	passes int // counts those calls
	// checkText, if set, is asked before the first selection whether the file is text.
	checkText func() bool
	// countOnly, if set, tells when lines need only be counted.
	countOnly *atomic.Bool

	// The state of one stretch: a run of blocks that one worker reads in order.
	tally     tally
	hits      int64 // towards MaxCount; unlike the tally, never reset
	trailing  int   // lines still to report after MaxCount
	afterLeft int   // how many of the next lines may follow a selected one as context
	firstOnly bool
	ended     bool
	added     int // the length of the replacements in the line being recorded

	// The state of one block.
	listing  bool // its lines are recorded
	block    []byte
	offset   int64
	recorded int // the lines before this are dealt with
	counted  int // the line ends before this are in the tally
	found    runMatches
	ahead    match.Span // a match that nextRun saw and left, if haveNext
	haveNext bool
	resume   int // where nextRun looks next
}

func newLineScanner(pattern *match.Pattern, opts *Options) lineScanner {
	return lineScanner{
		opts:       opts,
		matcher:    pattern.Matcher(),
		terminator: pattern.Terminator(),
		crlf:       pattern.Options().CRLF,
		spansLines: pattern.SpansLines(),
	}
}

// startStretch readies s for the first lines of a file, or for later ones if inner is set.
func (s *lineScanner) startStretch(inner bool) {
	s.afterLeft = 0
	if inner {
		s.afterLeft = s.opts.After
	}
	s.tally, s.hits, s.ended, s.checkText = tally{}, 0, false, nil
	s.firstOnly, s.added = s.opts.Detail == Presence, 0
}

// maxAdded bounds the replacements in one line. Their length is the product of
// the matches and the template, so small inputs can ask for terabytes.
var maxAdded = 256 << 20

var errAdded = errors.New("the replacements in one line may have at most 256 MiB")

// failure returns why the stretch was not searched in full, or nil.
func (s *lineScanner) failure() error {
	if s.added > maxAdded {
		return errAdded
	}
	return s.matcher.Err()
}

// recordTally records the totals since the last call.
func (s *lineScanner) recordTally() {
	s.out.tallies = append(s.out.tallies, s.tally)
	s.out.add(addTally)
	s.tally = tally{}
}

// scan searches a block that starts at offset in the text. last says that no
// line follows it, which spares counting its line ends.
func (s *lineScanner) scan(block []byte, offset int64, last bool) {
	s.block, s.offset, s.recorded, s.counted = block, offset, 0, 0
	s.haveNext, s.resume = false, 0
	s.listing = s.opts.Detail == Lines && (s.countOnly == nil || !s.countOnly.Load())
	at := 0
	for at < len(block) && !s.ended {
		if s.atLimit() || s.opts.StopOnNonMatch && s.hits > 0 && !s.spansLines {
			at = s.stepLine(at)
		} else {
			at = s.skipToMatch(at)
		}
	}
	if !s.ended {
		s.recordContext(len(block), !last)
		if !last {
			s.countTo(len(block))
		}
	}
	s.tally.bytes += int64(at)
	s.block = nil
}

func (s *lineScanner) atLimit() bool { return s.opts.MaxCount > 0 && s.hits >= s.opts.MaxCount }

// skipToMatch deals with all lines up to the next that matches, and returns where that ends.
func (s *lineScanner) skipToMatch(at int) int {
	var hit match.Span
	var ok bool
	if s.spansLines {
		hit, ok = s.nextRun(at)
	} else {
		hit, ok = s.findLine(at, len(s.block))
	}
	if !ok {
		hit = match.Span{Start: len(s.block), End: len(s.block)}
	}
	if !s.opts.Invert {
		if ok {
			s.selectLines(hit)
		}
		return hit.End
	}
	for at < hit.Start {
		line := s.lineAt(at)
		s.selectLines(line)
		at = line.End
		if s.ended || s.atLimit() || s.opts.StopOnNonMatch && !s.spansLines {
			return at
		}
	}
	return hit.End
}

// findLine returns the first line between at and end that holds a match.
func (s *lineScanner) findLine(at, end int) (match.Span, bool) {
	if s.isFiltered() {
		return s.findPickedLine(at, end)
	}
	return s.matcher.FindLine(s.block[:end], at)
}

// find returns the first match in the block from at.
func (s *lineScanner) find(at int) (match.Span, bool) {
	if s.isFiltered() {
		return s.findPicked(at)
	}
	return s.matcher.Find(s.block, at)
}

// stepLine deals with one line, for the modes in which the next line matters
// whether it matches or not.
func (s *lineScanner) stepLine(at int) int {
	line := s.lineAt(at)
	atLimit := s.atLimit()
	if atLimit && s.opts.Passthru {
		return len(s.block)
	}
	selected := false
	if !s.spansLines {
		_, matched := s.findLine(at, line.End)
		selected = matched != s.opts.Invert
	} else if !s.opts.Invert {
		selected = s.matchesAlone(line)
	}
	left := s.trailing - 1
	if selected {
		s.selectLines(line)
	} else if s.opts.StopOnNonMatch || atLimit && left == 0 {
		s.recordContext(line.End, false)
		s.ended = true
	}
	if atLimit {
		s.trailing, s.ended = left, s.ended || left == 0
	}
	return line.End
}

// matchesAlone reports whether a pattern that spans lines matches in the text of one
// line, which is how ripgrep judges the context after MaxCount. It fills in s.found.
func (s *lineScanner) matchesAlone(line match.Span) bool {
	if s.isFiltered() {
		if m, ok := s.findPicked(line.Start); !ok || m.End > line.End || m.Start == line.End {
			return false
		}
	} else if _, ok := s.matcher.Find(s.trimEnding(line), 0); !ok {
		return false
	}
	s.found, s.resume = runMatches{kept: s.found.kept[:0]}, line.Start
	s.findRest(line.End)
	return true
}

// trimEnding returns the text of lines without the last line ending.
func (s *lineScanner) trimEnding(lines match.Span) []byte {
	line := s.block[lines.Start:lines.End]
	if n := len(line) - 1; line[n] == s.terminator {
		line = line[:n]
		if s.crlf && n > 0 && line[n-1] == '\r' {
			line = line[:n-1]
		}
	}
	return line
}

func (s *lineScanner) lineAt(start int) match.Span {
	return match.Span{Start: start, End: s.lineEnd(start)}
}

func (s *lineScanner) lineEnd(at int) int {
	if i := bytes.IndexByte(s.block[at:], s.terminator); i >= 0 {
		return at + i + 1
	}
	return len(s.block)
}

// nextRun returns the whole lines that the next match touches, joined with
// those of the matches that touch or adjoin them. It leaves them in s.found.
func (s *lineScanner) nextRun(at int) (run match.Span, ok bool) {
	s.found = runMatches{kept: s.found.kept[:0]}
	if s.opts.Invert {
		s.haveNext, s.resume = false, at
	}
	for s.haveNext || s.findAhead() {
		m := s.ahead
		if !ok || m.Start > run.End {
			start := at + match.LastIndex(s.block[at:m.Start], s.terminator) + 1
			if ok && start > run.End {
				break
			}
			if !ok {
				run, ok = match.Span{Start: start, End: start}, true
			}
		}
		if last := max(m.Start, m.End-1); last >= run.End {
			run.End = s.lineEnd(last)
		}
		s.haveNext = false
		if s.opts.Invert {
			break
		}
		s.noteMatch(m)
		if s.firstOnly {
			break
		}
		if s.hits+s.found.count == s.opts.MaxCount {
			s.findRest(run.End)
			break
		}
	}
	return run, ok
}

// runMatches are the matches in a run of lines.
type runMatches struct {
	count int64
	kept  []match.Span // those to be reported
	// onLine of them start on the line that ends at lineEnd.
	onLine, lineEnd int
}

func (s *lineScanner) noteMatch(m match.Span) {
	f := &s.found
	f.count++
	if !s.opts.Matches || !s.listing {
		return
	}
	if limit := s.opts.MaxMatches; limit > 0 {
		if m.Start >= f.lineEnd {
			f.onLine, f.lineEnd = 0, s.lineEnd(m.Start)
		}
		f.onLine++
		if f.onLine > limit {
			return
		}
	}
	f.kept = push(f.kept, m)
}

// findRest adds the matches that start before end, cut off there.
func (s *lineScanner) findRest(end int) {
	for s.findAhead() && s.ahead.Start < end {
		s.noteMatch(match.Span{Start: s.ahead.Start, End: min(s.ahead.End, end)})
	}
}

// findAhead finds the match after the one in s.ahead.
func (s *lineScanner) findAhead() bool {
	for s.resume <= len(s.block) {
		m, ok := s.find(s.resume)
		if !ok || m.Start == len(s.block) && s.block[m.Start-1] == s.terminator {
			break
		}
		abuts := m.Start == m.End && s.resume > 0 && m.End == s.ahead.End && !s.opts.Invert
		s.resume = m.End
		if m.Start == m.End {
			s.resume++
		}
		if !abuts {
			s.ahead, s.haveNext = m, true
			return true
		}
	}
	s.resume = len(s.block) + 1
	return false
}

// stillSearched reports whether the file is still to be searched. It calls checkText once.
func (s *lineScanner) stillSearched() bool {
	if check := s.checkText; check != nil {
		s.checkText = nil
		s.ended = !check()
	}
	return !s.ended
}

func (s *lineScanner) selectLines(lines match.Span) {
	if !s.stillSearched() {
		return
	}
	count, hits := int64(1), int64(1)
	if s.spansLines && !s.opts.Invert {
		count += int64(match.Count(s.block[lines.Start:lines.End-1], s.terminator))
		hits = s.found.count
	}
	s.tally.lines += count
	s.tally.hits++
	s.hits += hits
	if s.listing {
		s.recordContext(lines.Start, true)
		s.tally.matches += s.recordLine(selectedLine, lines)
		s.passAt(recordSize)
		s.recorded, s.afterLeft = lines.End, s.opts.After
	} else if s.opts.Matches && !s.opts.Invert {
		s.tally.matches += s.eachMatch(lines)
	}
	s.trailing = s.opts.After
	if s.firstOnly || s.atLimit() && s.trailing == 0 && !s.opts.Passthru {
		s.ended = true
	}
}

// recordContext records the unselected lines before end that could be context.
// precedes says that a selected line may start at end.
func (s *lineScanner) recordContext(end int, precedes bool) {
	if !s.listing || !s.opts.hasContext() || s.opts.Passthru && !s.stillSearched() {
		return
	}
	at := s.recorded
	for ; at < end && !s.ended && (s.opts.Passthru || s.afterLeft > 0); s.afterLeft-- {
		at = s.recordContextLine(at)
	}
	if !precedes {
		return
	}
	start := end
	for wanted := s.opts.Before; start > at && wanted > 0; wanted-- {
		start = at + match.LastIndex(s.block[at:start-1], s.terminator) + 1
	}
	for start < end && !s.ended {
		start = s.recordContextLine(start)
	}
}

func (s *lineScanner) recordContextLine(start int) int {
	line := s.lineAt(start)
	s.recordLine(contextLine, line)
	s.passAt(recordSize)
	return line.End
}

// passAt hands the record on if it has reached a size.
func (s *lineScanner) passAt(size int) {
	if s.out.size() >= size && !s.pass() {
		s.ended = true
	}
}

// recordLine returns the number of matches in lines, if they are wanted.
func (s *lineScanner) recordLine(kind stepKind, lines match.Span) (matches int64) {
	if s.added > maxAdded {
		return 0
	}
	s.countTo(lines.Start)
	if s.opts.Enclosing && s.readsSource() {
		s.recordEnclosing(lines)
	}
	r, line := s.out, s.block[lines.Start:lines.End]
	start, kept := len(r.text), len(r.matches)
	if len(line) > cap(r.text)-start || len(r.steps) == cap(r.steps) {
		r.text, r.steps = grow(r.text, len(line)), grow(r.steps, 1)
	}
	r.text, s.added = append(r.text, line...), 0
	if s.opts.Matches && (kind == contextLine) == s.opts.Invert {
		matches = s.eachMatch(lines)
	}
	if s.added > maxAdded {
		r.text, r.matches, r.replaced, s.ended = r.text[:start], r.matches[:kept], r.replaced[:kept], true
		return 0
	}
	// Filled in place: copying a step that has just been written stalls the processor.
	r.steps = r.steps[:len(r.steps)+1]
	step := &r.steps[len(r.steps)-1]
	step.kind, step.matches, step.length = kind, uint32(len(r.matches)-kept), len(line)
	step.number, step.offset = s.tally.lineEnds, s.offset+int64(lines.Start)
	return matches
}

func (s *lineScanner) countTo(at int) {
	if s.opts.LineNumbers && s.listing {
		s.tally.lineEnds += int64(match.Count(s.block[s.counted:at], s.terminator))
		s.counted = at
	}
}

// eachMatch counts the matches in lines and records those to be reported.
func (s *lineScanner) eachMatch(lines match.Span) (count int64) {
	if s.spansLines && !s.opts.Invert {
		for _, m := range s.found.kept {
			s.recordMatch(s.block, m, lines.Start)
		}
		return s.found.count
	}
	if s.isFiltered() {
		return s.eachPicked(lines)
	}
	line := s.trimEnding(lines)
	for m := range s.matcher.All(line) {
		count++
		if s.listsMatch(count) {
			s.recordMatch(line, m, 0)
		}
	}
	return count
}

// listsMatch reports whether the nth match of a line is to be reported.
func (s *lineScanner) listsMatch(n int64) bool {
	return s.listing && (s.opts.MaxMatches <= 0 || n <= int64(s.opts.MaxMatches))
}

func (s *lineScanner) recordMatch(hay []byte, m match.Span, lineStart int) {
	if s.opts.Replaces() && s.added <= maxAdded {
		before := len(s.out.text)
		if s.isFiltered() {
			s.out.text = append(s.out.text, s.pickedFrom(m.Start)[0].New...)
		} else {
			s.out.text = s.opts.Replace.Append(s.out.text, s.matcher, hay, m)
		}
		s.added += len(s.out.text) - before
		s.out.replaced = push(s.out.replaced, len(s.out.text)-before)
	}
	s.out.matches = push(s.out.matches, match.Span{Start: m.Start - lineStart, End: m.End - lineStart})
}
