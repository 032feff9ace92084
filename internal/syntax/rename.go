package syntax

import (
	"bytes"
	"go/token"
	"slices"
	"strings"

	"fsu/edit"
)

// OnlyRenames reports whether the spans just put one name for another, in a file
// where that cannot break the syntax. Most replaces across a tree do, and so need no
// parsing. It may be false of a harmless change, and is never true of a harmful one.
func OnlyRenames(name string, old []byte, spans []edit.Span) bool {
	if !checkerFor(name, len(old)).ignoresNames {
		return false
	}
	done := 0
	for _, s := range spans {
		s = trimUnchanged(old, s)
		start, end := wordStart(old, s.Start), wordEnd(old, s.End)
		now := slices.Concat(old[start:s.Start], s.New, old[s.End:end])
		if start < done || !isName(old[start:end]) || !isName(now) || mayBeMoreThanAName(old, start, end) {
			return false
		}
		done = end + 1
	}
	return true
}

// trimUnchanged leaves out the bytes at each end of s that stay the same.
func trimUnchanged(old []byte, s edit.Span) edit.Span {
	for s.Start < s.End && len(s.New) > 0 && old[s.Start] == s.New[0] {
		s.Start, s.New = s.Start+1, s.New[1:]
	}
	for s.Start < s.End && len(s.New) > 0 && old[s.End-1] == s.New[len(s.New)-1] {
		s.End, s.New = s.End-1, s.New[:len(s.New)-1]
	}
	return s
}

// isName is false of Go's keywords and of "_", which no package may be called.
func isName(word []byte) bool {
	return wordEnd(word, 0) == len(word) && token.IsIdentifier(string(word)) && string(word) != "_"
}

// mayBeMoreThanAName reports whether the word from start to end could be an escape, a
// character, a directive, a part of a number, or the prefix or delimiter of a string.
func mayBeMoreThanAName(src []byte, start, end int) bool {
	before := bytes.TrimRight(src[:start], " \t")
	switch {
	case end < len(src) && strings.IndexByte(`"'#`, src[end]) >= 0:
		return true
	case len(before) == 0:
		return false
	case before[len(before)-1] == '.':
		first := before[wordStart(before, len(before)-1)]
		return '0' <= first && first <= '9'
	}
	return strings.IndexByte(`\"'#`, before[len(before)-1]) >= 0
}

func wordStart(src []byte, at int) int {
	for at > 0 && isWordByte(src[at-1]) {
		at--
	}
	return at
}

func wordEnd(src []byte, at int) int {
	for at < len(src) && isWordByte(src[at]) {
		at++
	}
	return at
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
