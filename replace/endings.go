package replace

import (
	"bytes"
	"strings"

	"fsu/edit"
	"fsu/internal/text"
	"fsu/scan"
)

// aboutEndings reports whether a rule means to change CRs.
func aboutEndings(pattern, replacement string, opts Options) bool {
	if !opts.Literal {
		return edit.SpellsCR(pattern, replacement)
	}
	if opts.AnyEnding {
		// Text copied from a CRLF file means no more than the same text with LF.
		was, now := string(text.LF.Apply([]byte(pattern))), string(text.LF.Apply([]byte(replacement)))
		if was != now {
			pattern, replacement = was, now
		}
	}
	return strings.Contains(pattern+replacement, "\r")
}

// takesCR reports whether some match in line holds the CR of a CRLF, or starts
// between the two.
func takesCR(line *scan.Line) bool {
	for _, m := range line.Matches {
		if bytes.Contains(line.Text[max(m.Start-1, 0):min(m.End+1, len(line.Text))], []byte(text.CRLF)) {
			return true
		}
	}
	return false
}

// restoreCRs moves spans of the LF form of original to their places in original.
func restoreCRs(original []byte, spans []edit.Span) {
	passed, dropped := 0, 0
	restore := func(offset int) int {
		for {
			i := bytes.Index(original[passed:min(offset+dropped+1, len(original))], []byte(text.CRLF))
			if i < 0 {
				passed = offset + dropped
				return passed
			}
			passed, dropped = passed+i+len(text.CRLF), dropped+1
		}
	}
	for i := range spans {
		spans[i].Start = restore(spans[i].Start)
		spans[i].End = restore(spans[i].End)
	}
}
