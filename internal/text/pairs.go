package text

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// CharsetOf returns the charset in which to change a file that the caller says is
// in named. One name often covers many files, and text in another charset is hardly
// ever valid UTF-8, so a file that is, and is more than ASCII, stays UTF-8.
func CharsetOf(raw []byte, named encoding.Encoding) encoding.Encoding {
	if named != nil && !IsASCII(raw) && MayBeUTF8(raw) {
		return unicode.UTF8
	}
	return named
}

// MayBeUTF8 reports whether raw is valid UTF-8 with no NUL, which would suggest UTF-16.
func MayBeUTF8(raw []byte) bool { return utf8.Valid(raw) && bytes.IndexByte(raw, 0) < 0 }

// ISO-2022-JP puts two-byte characters between escapes that start with these bytes.
const (
	shiftIn, shiftOut = "\x1b$", "\x1b("
	escapeLen         = 3
)

// ShiftedRun returns the bounds of the first run of two-byte characters in ISO-2022-JP,
// with the escapes round it, or -1 for both. All the bytes of such a file are ASCII.
func ShiftedRun(data []byte) (start, end int) {
	start = bytes.Index(data, []byte(shiftIn))
	if start < 0 {
		return -1, -1
	}
	for end = start; end < len(data) && data[end] != '\n'; end++ {
		if bytes.HasPrefix(data[end:], []byte(shiftOut)) {
			return start, min(end+escapeLen, len(data))
		}
	}
	return start, end
}

// leadBytes tell which bytes start a character of two: in GBK, Big5 and the Korean
// code page, and in Shift-JIS, which has single bytes in the middle of that range.
var leadBytes = [...]func(byte) bool{
	isLead,
	func(b byte) bool { return 0x81 <= b && b <= 0x9f || 0xe0 <= b && b <= 0xfc },
}

func isLead(b byte) bool  { return 0x81 <= b && b <= 0xfe }
func isTrail(b byte) bool { return 0x40 <= b && b <= 0xfe && b != 0x7f }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// A PairFinder finds the places where text in an unknown charset cannot safely be
// cut. In those above, the second byte of a character can look like ASCII.
type PairFinder struct {
	Data []byte
	// starts holds the last start of a character found under each of leadBytes.
	starts [len(leadBytes)]int
}

// Inside reports whether offset may lie inside a character. Offsets must not
// fall, and none may follow one that does lie inside.
func (f *PairFinder) Inside(offset int) bool {
	data := f.Data
	if offset == 0 || offset == len(data) {
		return false
	}
	// GB18030 also has characters of four bytes, in which the second and fourth are digits.
	for i := max(offset-3, 0); i < offset && i+4 <= len(data); i++ {
		if isLead(data[i]) && isDigit(data[i+1]) && isLead(data[i+2]) && isDigit(data[i+3]) {
			return true
		}
	}
	if !isLead(data[offset-1]) || !isTrail(data[offset]) {
		return false
	}
	for i, leads := range leadBytes {
		// A byte below 0x80 ends a character, whether it is all of it or the second half.
		at := offset
		for at > f.starts[i] && data[at-1] >= 0x80 {
			at--
		}
		for ; at < offset; at++ {
			if leads(data[at]) {
				at++
			}
		}
		if at > offset {
			return true
		}
		f.starts[i] = at
	}
	return false
}
