package edit

import (
	"bytes"
	"slices"
	"strings"

	"fsu/internal/text"
)

// An endingPolicy says how a change treats the line endings of the old text.
type endingPolicy int

const (
	// fitEndings matches every ending as LF, and gives new lines the ending next to them.
	fitEndings endingPolicy = iota
	// writeCRs matches in the same way, but keeps the CRs that the replacement spells.
	writeCRs
	// exactEndings matches and writes bytes as they are. It is for a change that looks for CRs.
	exactEndings
)

// literalEndings returns the policy for replacing one exact text by another, and the
// two as they are to be matched and written. Text that was copied from a CRLF file
// means no more than the same text with LF.
func literalEndings(old, now string) (find, put []byte, _ endingPolicy) {
	find, put = text.LF.Apply([]byte(old)), text.LF.Apply([]byte(now))
	onlyEndings := old != now && bytes.Equal(find, put)
	switch {
	case strings.HasSuffix(old, "\r"), onlyEndings && strings.Contains(old, "\r\n"):
		return []byte(old), []byte(now), exactEndings
	case onlyEndings:
		return []byte(old), []byte(now), writeCRs
	}
	return find, put, fitEndings
}

// regexEndings returns the policy for replacing the matches of a regex.
func regexEndings(pattern, replacement string) endingPolicy {
	pattern = strings.ReplaceAll(pattern, `\\`, "")
	// An optional CR, or one that a class excludes, only allows for CRLF.
	for _, idiom := range []string{`\r?\n`, `[^\r\n]`, `[^\n\r]`} {
		pattern = strings.ReplaceAll(pattern, idiom, "")
	}
	spellings := []string{"\r", `\r`, `\x0d`, `\x0D`, `\x{d}`, `\x{D}`, `\x{0d}`, `\x{0D}`, `\u000d`, `\u000D`}
	switch {
	case slices.ContainsFunc(spellings, func(cr string) bool { return strings.Contains(pattern, cr) }):
		return exactEndings
	case strings.Contains(replacement, "\r"):
		return writeCRs
	}
	return fitEndings
}

// apply gives the line endings of old to spans, which were worked out with LF.
func (p endingPolicy) apply(old []byte, spans []Span) {
	if p == exactEndings || bytes.IndexByte(old, '\r') < 0 {
		return
	}
	fitter := NewFitter(old)
	for i, s := range spans {
		if p == fitEndings {
			s.New = text.KeepCRs(s.New)
			spans[i] = fitter.Fit(s)
			continue
		}
		spans[i].Start, spans[i].End = beforeCR(old, s.Start), beforeCR(old, s.End)
		if fitter.endingAt(s.Start) == text.CRLF {
			spans[i].New = text.CRLF.Apply(s.New)
		}
	}
}
