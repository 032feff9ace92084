// Package lookalike compares texts as a reader sees them, and names the character
// by which two differ. It serves explanations only, and never chooses what to change.
package lookalike

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// groups lists look-alikes that Unicode's compatibility forms do not cover.
// Each of chars passes for the ASCII character in the same place of plain.
var groups = []struct{ name, chars, plain string }{
	{"curly quote", "‘’‚‛ʼ′“”„‟", `''''''""""`},
	{"dash", "‐‑‒–—―−", "-------"},
	{"Cyrillic letter", "аеіорсухАВЕКМНОРСТХ", "aeiopcyxABEKMHOPCTX"},
	{"Greek letter", "οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oABEZHIKMNOPTYX"},
}

// classify returns the ASCII character that r passes for and the name of its group, if it is in one.
func classify(r rune) (plain byte, name string) {
	for _, group := range groups {
		if i := strings.IndexRune(group.chars, r); i >= 0 {
			return group.plain[utf8.RuneCountInString(group.chars[:i])], group.name
		}
	}
	return 0, ""
}

// appendFirst appends the plain form of text's first character, and returns the rest of text.
func appendFirst(out, text []byte) (_, rest []byte) {
	r, size := utf8.DecodeRune(text)
	if size == 1 {
		return append(out, text[0]), text[1:]
	}
	if plain, _ := classify(r); plain != 0 {
		out = append(out, plain)
	} else if !isInvisible(r) {
		out = append(out, norm.NFKD.Bytes(text[:size])...)
	}
	return out, text[size:]
}

func isInvisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }

// Plain gives the same result for texts that look alike.
func Plain(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		out, text = appendFirst(out, text)
	}
	return out
}

// Index returns the offset of the first passage of hay that looks like want, or -1.
func Index(hay, want []byte) int {
	want = Plain(want)
	before := bytes.Index(Plain(hay), want)
	if before < 0 || len(want) == 0 {
		return -1
	}
	var plain []byte
	rest := hay
	for ; before > 0; before -= len(plain) {
		plain, rest = appendFirst(plain[:0], rest)
	}
	return len(hay) - len(rest)
}

// Difference words the first place where have and yours differ by more than
// case, as in "U+00A0 (no-break space) where yours has U+0020 (space)".
// It returns "" if there is none.
func Difference(have, yours []byte) string {
	for len(have) > 0 && len(yours) > 0 {
		a, b := firstChar(have), firstChar(yours)
		if !bytes.EqualFold(a, b) {
			return describe(a) + " where yours has " + describe(b)
		}
		have, yours = have[len(a):], yours[len(b):]
	}
	switch {
	case len(yours) > 0:
		return "nothing where yours has " + describe(firstChar(yours))
	case len(have) > 0:
		return describe(firstChar(have)) + " where yours ends"
	}
	return ""
}

// firstChar returns text's first character with the accents that follow it.
func firstChar(text []byte) []byte { return text[:norm.NFC.NextBoundary(text, true)] }

func describe(char []byte) string {
	runes := bytes.Runes(char)
	_, name := classify(runes[0])
	switch r := runes[0]; {
	case r == ' ':
		name = "space"
	case slices.Contains([]rune{0xa0, 0x2007, 0x202f}, r):
		name = "no-break space"
	case unicode.Is(unicode.Zs, r):
		name = "special space"
	case isInvisible(r):
		name = "invisible"
	default:
		name = strings.TrimSpace(fmt.Sprintf("%s %q", name, char))
	}
	return strings.Trim(fmt.Sprintf("%U", runes), "[]") + " (" + name + ")"
}
