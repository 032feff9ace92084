package text

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// Decoding streams r, which is in charset, as UTF-8.
func Decoding(charset encoding.Encoding, r io.Reader) io.Reader {
	var decoder transform.Transformer = charset.NewDecoder()
	if extendsASCII(charset) {
		decoder = asciiShortcut{decoder}
	}
	return transform.NewReader(r, decoder)
}

// An asciiShortcut copies pieces that are all ASCII. Its decoder would give the
// same bytes, at a nanosecond each.
type asciiShortcut struct{ transform.Transformer }

func (s asciiShortcut) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if IsASCII(src) {
		return transform.Nop.Transform(dst, src, atEOF)
	}
	return s.Transformer.Transform(dst, src, atEOF)
}

// extendsASCII reports whether charset keeps no state between characters, and
// takes each byte below 0x80 that starts one for ASCII. In none of these does
// a line feed or a NUL continue a character.
func extendsASCII(charset encoding.Encoding) bool {
	switch charset := charset.(type) {
	case interface{ DecodeByte(b byte) rune }:
		for b := range byte(0x80) {
			if charset.DecodeByte(b) != rune(b) {
				return false
			}
		}
		return true
	case fmt.Stringer:
		switch charset.String() {
		case "UTF-8", "Shift JIS", "EUC-JP", "EUC-KR", "GBK", "GB18030", "Big5":
			return true
		}
	}
	return false
}

// CutMark returns terminator, a line feed or a NUL, as charset spells it. The
// text after one, if its offset is a multiple of its length, decodes alone as
// it does in the whole. The result is nil if charset makes no such promise.
func CutMark(charset encoding.Encoding, terminator byte) []byte {
	switch {
	case charset == utf16LE:
		return []byte{terminator, 0}
	case charset == utf16BE:
		return []byte{0, terminator}
	case extendsASCII(charset):
		return []byte{terminator}
	}
	return nil
}
