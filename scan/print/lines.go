package print

import (
	"bytes"
	"slices"
	"time"

	"fsu/match"
	"fsu/match/code"
	"fsu/scan"
)

// lines prints the Lines format. This file lays out files and the fields
// before each line; text.go prints the text that follows them.
type lines struct {
	base
	// bare is set if a line's text is always printed as it is.
	bare bool

	// The file being printed.
	started bool
	path    []byte // as printed before each line
	target  string // of its hyperlinks, if any
	// enclosing is the definition that holds the last line printed.
	enclosing *code.Entry

	// The line being printed.
	line    *scan.Line
	text    []byte
	matches []match.Span

	// Scratch space for a line with its replacements made.
	replaced      []byte
	replacedSpans []match.Span
}

func newLines(b base, opts *scan.Options) *lines {
	cfg := &b.cfg
	opts.Detail = scan.Lines
	opts.LineNumbers = cfg.LineNumber
	showsEach := b.ink.paintsMatches || b.replacing || cfg.PerMatch || cfg.OnlyMatching
	opts.Matches = showsEach || cfg.Column || cfg.Stats
	if !showsEach && cfg.MaxColumns <= 0 && !cfg.Stats {
		opts.MaxMatches = 1
	}
	opts.EveryFile = opts.Passthru
	return &lines{base: b, bare: !cfg.Trim && cfg.MaxColumns <= 0}
}

func (p *lines) Line(f *scan.File, l *scan.Line) error {
	if !p.started {
		p.startFile(f.Path)
	} else if l.Gap && p.hasContext {
		p.gap()
	}
	if l.Enclosing != p.enclosing {
		p.enterDefinition(l)
	}
	p.line, p.text, p.matches = l, l.Text, l.Matches
	if p.replacing && len(l.Matches) > 0 {
		p.replace()
	}
	if p.cfg.Multiline && !l.Context {
		p.block()
	} else {
		p.single()
	}
	return p.err
}

func (p *lines) File(f *scan.File) error {
	if f.Lines > 0 {
		p.found = true
		if f.BinaryAt >= 0 && p.policy(f) != scan.BinaryAsText {
			p.binaryNote(f)
		}
	}
	p.started = false
	p.totals.add(f.Lines, f.Matches)
	return p.err
}

func (p *lines) Finish(sum scan.Summary, elapsed time.Duration) error {
	p.totals.printed = p.count()
	return p.base.Finish(sum, elapsed)
}

func (p *lines) startFile(path string) {
	p.started, p.enclosing = true, nil
	p.separateFile()
	if !p.cfg.WithPath {
		return
	}
	if !p.cfg.Heading {
		p.path = p.appendPath(p.path[:0], path)
	} else {
		p.pathLine(path)
	}
	if !p.cfg.Heading || p.cfg.Hyperlink.Uses("line") {
		p.target = p.cfg.Hyperlink.target(path, p.cfg.EscapePaths)
	}
}

func (p *lines) binaryNote(f *scan.File) {
	if p.cfg.WithPath {
		p.linkedPath(f.Path)
		p.str(": ")
	}
	if p.cutShort(f) {
		p.str("WARNING: stopped searching binary file after match")
	} else {
		p.str("binary file matches")
	}
	p.str(` (found "\0" byte around offset `)
	p.int(f.BinaryAt)
	p.str(")\n")
	p.lineDone()
}

// replace makes the line's replacements, which become its matches.
func (p *lines) replace() {
	text, spans, done := p.replaced[:0], slices.Grow(p.replacedSpans[:0], len(p.matches)), 0
	for i, m := range p.matches {
		text = append(text, p.text[done:m.Start]...)
		start := len(text)
		text, done = append(text, p.line.Replacements[i]...), m.End
		spans = append(spans, match.Span{Start: start, End: len(text)})
	}
	text = append(text, p.text[done:]...)
	p.replaced, p.replacedSpans = text, spans
	p.text, p.matches = text, spans
}

// noColumn is the column of a line that has no match.
const noColumn = -1

// fields prints what precedes a line that is row lines and offset bytes into
// the text. The column counts from 0.
func (p *lines) fields(row, column, offset int) {
	sep := p.cfg.Separators.Match
	if p.line.Context {
		sep = p.cfg.Separators.Context
	}
	number := p.line.Number + int64(row)
	if p.target != "" {
		p.openLink(number, column)
	}
	next := p.pathField(sep) // the separator owed to the last field
	if p.cfg.LineNumber {
		p.number(next, p.ink.line, number)
		next = sep
	}
	if p.cfg.Column && column != noColumn {
		p.number(next, p.ink.column, int64(column+1))
		next = sep
	}
	if p.cfg.ByteOffset {
		p.number(next, p.ink.column, p.line.Offset+int64(offset))
		next = sep
	}
	if p.target != "" {
		p.str(closeLink)
	}
	p.separator(next)
}

// pathField prints the path, if each line has it, and returns what must follow that.
func (p *lines) pathField(sep string) string {
	if len(p.path) == 0 {
		return ""
	}
	p.buf = append(p.buf, p.path...)
	if p.cfg.NullAfterPath {
		return "\x00"
	}
	return sep
}

func (p *lines) openLink(number int64, column int) {
	if !p.cfg.LineNumber {
		number = 1
	}
	p.buf = p.cfg.Hyperlink.appendOpen(p.buf, p.target, number, int64(max(column, 0)+1))
}

func (p *lines) number(sep, color string, n int64) {
	p.separator(sep)
	if color == "" {
		p.int(n)
		return
	}
	p.str(color)
	p.int(n)
	p.str(p.ink.reset)
}

// separator spares the usual one-byte separator a call of memmove.
func (p *lines) separator(sep string) {
	if len(sep) == 1 {
		p.byte(sep[0])
	} else {
		p.str(sep)
	}
}

// single prints text that is one line of the file.
func (p *lines) single() {
	switch {
	case len(p.matches) == 0:
		p.fields(0, noColumn, 0)
		p.plain(0, len(p.text))
	case p.cfg.OnlyMatching:
		for i, m := range p.matches {
			p.fields(0, m.Start, m.Start)
			p.painted(m.Start, m.End, p.matches[i:i+1])
		}
	case p.cfg.PerMatch:
		for i, m := range p.matches {
			p.fields(0, m.Start, m.Start)
			p.painted(0, len(p.text), p.matches[i:i+1])
		}
	default:
		p.fields(0, p.matches[0].Start, 0)
		p.painted(0, len(p.text), p.matches)
	}
}

// block prints text whose matches may span lines.
func (p *lines) block() {
	rest := p.matches // those that end in this line or later
	for row, start := 0, 0; start < len(p.text); row++ {
		end := len(p.text)
		if i := bytes.IndexByte(p.text[start:], p.cfg.Terminator.last()); i >= 0 {
			end = start + i + 1
		}
		for len(rest) > 1 && rest[0].End <= start {
			rest = rest[1:]
		}
		switch {
		case len(rest) == 0:
			p.fields(row, noColumn, start)
			p.plain(start, end)
		case p.cfg.OnlyMatching:
			p.blockMatches(row, start, end, rest)
		case p.cfg.PerMatch:
			p.blockPerMatch(row, start, end, rest)
		default:
			p.fields(row, p.matches[0].Start, start)
			p.fit(p.skipSpace(start, end), end, rest)
		}
		start = end
	}
}

// blockMatches prints the part of each match that lies in one line of a block.
func (p *lines) blockMatches(row, start, end int, matches []match.Span) {
	end = p.contentEnd(start, end)
	start = p.skipSpace(start, end)
	for i, m := range matches {
		if m.Start >= end {
			break
		}
		if from, to := max(start, m.Start), min(end, m.End); from < to {
			p.fields(row, m.Start, m.Start)
			p.fitMarked(from, to, matches[i:])
		}
	}
}

// blockPerMatch prints one line of a block for each match that starts in it.
func (p *lines) blockPerMatch(row, start, end int, matches []match.Span) {
	contentEnd := p.contentEnd(start, end)
	for i, m := range matches {
		if m.Start >= end {
			break
		}
		if m.Start >= start && m.End > start {
			p.fields(row, m.Start-start, start)
			p.fitMarked(p.skipSpace(start, contentEnd), contentEnd, matches[i:i+1])
		}
	}
}
