package syntax

import "unicode/utf8"

// A Look is an assertion about the characters on both sides of a position, or a
// set of such assertions.
type Look uint32

// The assertions. Each ASCII word assertion is its Unicode twin shifted left by
// asciiShift.
const (
	LookStartText Look = 1 << iota
	LookEndText
	LookStartLine
	LookEndLine
	LookStartCRLF
	LookEndCRLF
	LookBoundary
	LookNotBoundary
	LookWordStart
	LookWordEnd
	LookNoWordBefore
	LookNoWordAfter

	asciiShift = 6

	// LooksStart and LooksEnd are the assertions that need a text or line to begin or end.
	LooksStart = LookStartText | LookStartLine | LookStartCRLF
	LooksEnd   = LookEndText | LookEndLine | LookEndCRLF
	// LooksUnicode are the assertions that must decode their neighbours.
	LooksUnicode = LookBoundary | LookNotBoundary | LookWordStart | LookWordEnd | LookNoWordBefore | LookNoWordAfter
	// LooksInsideChar are the assertions that hold between the bytes of a character.
	LooksInsideChar = (LookNotBoundary | LookNoWordBefore | LookNoWordAfter) << asciiShift
)

// ASCII returns the twin of a word assertion that knows only ASCII words.
func (l Look) ASCII() Look { return l << asciiShift }

// A Kind is all that an assertion needs to know of a character.
type Kind uint8

// The kinds of character. Those that end a text or a line come first.
const (
	KindEdge   Kind = iota // no character: the text ends here
	KindEdgeLF             // a newline that counts as the end of the text
	KindLF
	KindCR
	KindWordASCII
	KindWordWide
	KindOther
	KindInvalid // a byte that is not part of valid UTF-8
	NumKinds
)

const (
	// Invalid is the character that a byte outside valid UTF-8 decodes to. No
	// class holds it.
	Invalid rune = -1
	// NoEdge is the Edge of a search that spans lines.
	NoEdge Edge = -2
)

// An Edge is a character that counts as the end of the text. Making it the line
// terminator lets one pass over many lines treat each as a text of its own.
type Edge rune

// Kind classifies r.
func (e Edge) Kind(r rune) Kind {
	switch {
	case r == '\n' && e == '\n':
		return KindEdgeLF
	case r == rune(e):
		return KindEdge
	case r == Invalid:
		return KindInvalid
	case r >= utf8.RuneSelf:
		if Word().Contains(r) {
			return KindWordWide
		}
	case r == '\n':
		return KindLF
	case r == '\r':
		return KindCR
	case isAlphanumeric(r) || r == '_':
		return KindWordASCII
	}
	return KindOther
}

// Before classifies the character that ends at hay[at].
func (e Edge) Before(hay []byte, at int) Kind {
	if at == 0 {
		return KindEdge
	}
	r, _ := DecodeLast(hay[:at])
	return e.Kind(r)
}

// After classifies the character that starts at hay[at].
func (e Edge) After(hay []byte, at int) Kind {
	if at == len(hay) {
		return KindEdge
	}
	r, _ := Decode(hay[at:])
	return e.Kind(r)
}

// Holding returns the assertions that hold between two characters.
func Holding(before, after Kind) Look {
	first, last := before <= KindEdgeLF, after <= KindEdgeLF
	insideCRLF := before == KindCR && (after == KindLF || after == KindEdgeLF)
	looks := when(first, LookStartText) | when(last, LookEndText) |
		when(before <= KindLF, LookStartLine) | when(after <= KindLF, LookEndLine) |
		when(before <= KindCR && !insideCRLF, LookStartCRLF) | when(after <= KindCR && !insideCRLF, LookEndCRLF)

	// Next to invalid UTF-8, only the Unicode assertions that need a word hold.
	wide := wordLooks(before == KindWordASCII || before == KindWordWide, after == KindWordASCII || after == KindWordWide)
	wide &^= when(before == KindInvalid, LookNotBoundary|LookNoWordBefore)
	wide &^= when(after == KindInvalid, LookNotBoundary|LookNoWordAfter)
	return looks | wide | wordLooks(before == KindWordASCII, after == KindWordASCII).ASCII()
}

func wordLooks(before, after bool) Look {
	return when(before != after, LookBoundary) | when(before == after, LookNotBoundary) |
		when(!before && after, LookWordStart) | when(before && !after, LookWordEnd) |
		when(!before, LookNoWordBefore) | when(!after, LookNoWordAfter)
}

func when(condition bool, looks Look) Look {
	if condition {
		return looks
	}
	return 0
}

func isAlphanumeric(r rune) bool {
	return '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}
