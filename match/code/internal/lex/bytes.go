package lex

import (
	"bytes"
	"strings"
)

// wordBytes marks the bytes of a name. Every byte outside ASCII counts.
const wordBytes = "" +
	"................................" +
	"....w...........wwwwwwwwww......" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....w" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....." +
	"wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww" +
	"wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"

// IsWordByte reports whether c can be part of a name.
func IsWordByte(c byte) bool { return wordBytes[c] == 'w' }

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsUpper reports whether c is an ASCII capital.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsBlank reports whether c is white space within a line.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\f' }

// IsCapitals reports whether a name has no lower-case letter.
func IsCapitals(name []byte) bool {
	for _, c := range name {
		if c-'a' < 26 {
			return false
		}
	}
	return true
}

// WordEnd returns the first offset from at on that is in no name.
func WordEnd(src []byte, at int) int {
	for at < len(src) && IsWordByte(src[at]) {
		at++
	}
	return at
}

// ByteAt returns 0 outside src.
func ByteAt(src []byte, at int) byte {
	if uint(at) < uint(len(src)) {
		return src[at]
	}
	return 0
}

// HasPrefix is bytes.HasPrefix for a string.
func HasPrefix(text []byte, lead string) bool {
	return len(text) >= len(lead) && string(text[:len(lead)]) == lead
}

const byteOrderMark = "\xef\xbb\xbf"

// TextStart returns the offset after any byte order mark.
func TextStart(src []byte) int {
	if HasPrefix(src, byteOrderMark) {
		return len(byteOrderMark)
	}
	return 0
}

// LineEnd returns the offset of the next newline, or the end of src.
func LineEnd(src []byte, at int) int {
	if n := bytes.IndexByte(src[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(src)
}

// SkipBlanks returns the first offset from at on that holds no blank.
func SkipBlanks(src []byte, at int) int {
	for at < len(src) && IsBlank(src[at]) {
		at++
	}
	return at
}

// IndentBefore returns where the blanks before at begin, and whether that is
// the start of a line.
func IndentBefore(src []byte, at int) (int, bool) {
	for at > 0 && IsBlank(src[at-1]) {
		at--
	}
	return at, at <= TextStart(src) || src[at-1] == '\n'
}

// RunLength counts the repeats of the byte at at, up to limit.
func RunLength(src []byte, at, limit int) int {
	n := 1
	for n < limit && ByteAt(src, at+n) == src[at] {
		n++
	}
	return n
}

// Listed reports whether key is one of the space-separated words of list.
func Listed(list, key string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == key {
			return true
		}
	}
	return false
}
