package print

import (
	"github.com/rivo/uniseg"

	"fsu/match"
)

// The methods here print p.text[start:end] and end the line of output.

// plain prints text with no colour, keeping the terminator that it has.
func (p *lines) plain(start, end int) {
	if !p.bare {
		start = p.skipSpace(start, end)
		if p.tooLong(start, end) {
			p.omit(start, end, p.matches)
			return
		}
	}
	p.bytes(p.text[start:end])
	if start == end || p.text[end-1] != p.cfg.Terminator.last() {
		p.str(p.term)
	}
	p.lineDone()
}

// painted prints text with its matches in colour, if they have one.
func (p *lines) painted(start, end int, matches []match.Span) {
	switch {
	case !p.ink.paintsMatches:
		p.plain(start, end)
	case p.tooLong(start, end):
		p.omit(p.skipSpace(start, end), end, matches)
	default:
		p.fit(p.skipSpace(start, end), end, matches)
	}
}

// fit prints text in colour, or a note if it is too long.
func (p *lines) fit(start, end int, matches []match.Span) {
	if p.tooLong(start, end) {
		p.omit(start, end, matches)
		return
	}
	p.highlight(start, end, matches)
	p.endLine()
}

// fitMarked is fit with colour on the matches alone.
func (p *lines) fitMarked(start, end int, matches []match.Span) {
	if p.tooLong(start, end) {
		p.omit(start, end, matches)
		return
	}
	p.mark(start, end, matches, p.ink.reset)
	p.endLine()
}

// highlight adds text in colour, without its terminator.
func (p *lines) highlight(start, end int, matches []match.Span) {
	end = p.contentEnd(start, end)
	if p.ink.highlight == "" || p.line.Context || len(matches) == 0 {
		p.mark(start, end, matches, p.ink.reset)
		return
	}
	p.str(p.ink.highlight)
	p.mark(start, end, matches, p.ink.highlight)
	p.str(p.ink.reset)
}

// mark adds text with its matches in colour, following each run of them with restore.
func (p *lines) mark(start, end int, matches []match.Span, restore string) {
	owed := "" // restore, while a match's colour is on
	for _, m := range matches {
		if m.Start >= end {
			break
		}
		if start < m.Start {
			p.str(owed)
			p.bytes(p.text[start:m.Start])
			start, owed = m.Start, ""
		}
		if to := min(end, m.End); start < to {
			if owed == "" {
				p.str(p.ink.match)
			}
			p.bytes(p.text[start:to])
			start, owed = to, restore
		}
		p.midLine()
	}
	p.str(owed)
	p.bytes(p.text[start:end])
}

func (p *lines) tooLong(start, end int) bool {
	return p.cfg.MaxColumns > 0 && end-start > p.cfg.MaxColumns
}

// omit prints what stands for text that is too long.
func (p *lines) omit(start, end int, matches []match.Span) {
	switch {
	case p.cfg.Preview:
		p.preview(start, end, matches)
	case len(p.matches) > 0 && !p.cfg.OnlyMatching:
		p.str("[Omitted long line with ")
		p.int(int64(len(p.matches)))
		p.str(" matches]")
	case p.line.Context:
		p.str("[Omitted long context line]")
	default:
		p.str("[Omitted long matching line]")
	}
	p.endLine()
}

func (p *lines) preview(start, end int, matches []match.Span) {
	cut := start + graphemesLen(p.text[start:end], p.cfg.MaxColumns)
	p.highlight(start, cut, matches)
	if len(matches) == 0 {
		p.str(" [... omitted end of long line]")
		return
	}
	var more int64
	for _, m := range matches {
		if m.Start >= end {
			break
		}
		if m.Start >= cut {
			more++
		}
	}
	p.str(" [... ")
	p.int(more)
	if more == 1 {
		p.str(" more match]")
	} else {
		p.str(" more matches]")
	}
}

// graphemesLen returns the length of the first n characters of text, as a
// reader would count them.
func graphemesLen(text []byte, n int) int {
	rest := text
	for ; n > 0 && len(rest) > 0; n-- {
		if len(rest) > 1 && rest[0]|rest[1] < 0x80 && rest[0] != '\r' {
			rest = rest[1:]
		} else {
			_, rest, _, _ = uniseg.FirstGraphemeCluster(rest, -1)
		}
	}
	return len(text) - len(rest)
}

// contentEnd returns where the text ends without its terminator.
func (p *lines) contentEnd(start, end int) int {
	if start < end && p.text[end-1] == p.cfg.Terminator.last() {
		end--
		if p.cfg.Terminator == CRLF && start < end && p.text[end-1] == '\r' {
			end--
		}
	}
	return end
}

// skipSpace returns where the text starts once trimmed, if it is to be.
func (p *lines) skipSpace(start, end int) int {
	for p.cfg.Trim && start < end && p.isSpace(p.text[start]) {
		start++
	}
	return start
}

func (p *lines) isSpace(c byte) bool {
	switch c {
	case ' ', '\t', '\v', '\f':
		return true
	case '\r':
		return p.cfg.Terminator != CRLF
	case '\n':
		return p.cfg.Terminator == NUL
	}
	return false
}
