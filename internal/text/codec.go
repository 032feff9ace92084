package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Codec converts between the bytes of a file, less its mark, and UTF-8. Bytes
// that are not valid in its encoding decode as U+FFFD. The zero Codec is UTF-8.
type Codec struct {
	charset encoding.Encoding // nil for UTF-8
}

// NewCodec returns the codec of a file that starts with bom. The mark decides;
// without one the file is in charset, and nil means UTF-8.
func NewCodec(bom BOM, charset encoding.Encoding) Codec {
	if charset == unicode.UTF8 {
		charset = nil
	}
	return Codec{bom.Charset(charset)}
}

// IsUTF8 reports whether valid text passes through c unchanged.
func (c Codec) IsUTF8() bool { return c.charset == nil }

func (c Codec) decoder() transform.Transformer {
	if c.IsUTF8() {
		return runes.ReplaceIllFormed()
	}
	return c.charset.NewDecoder()
}

// Reader streams r as UTF-8. For a UTF-8 codec it is r itself, invalid bytes
// and all.
func (c Codec) Reader(r io.Reader) io.Reader {
	if c.IsUTF8() {
		return r
	}
	return Decoding(c.charset, r)
}

// Decode returns raw as valid UTF-8. That is raw itself if it already was.
func (c Codec) Decode(raw []byte) ([]byte, error) {
	if c.IsUTF8() && utf8.Valid(raw) {
		return raw, nil
	}
	decoded, _, err := transform.Bytes(c.decoder(), raw)
	return decoded, err
}

// Encode is the inverse of [Codec.Decode]. It fails, naming the character, if
// the encoding lacks one.
func (c Codec) Encode(decoded []byte) ([]byte, error) {
	if c.IsUTF8() {
		return decoded, nil
	}
	if !utf8.Valid(decoded) {
		return nil, errors.New("the new text is not valid UTF-8")
	}
	raw, n, err := transform.Bytes(c.charset.NewEncoder(), decoded)
	if err != nil {
		r, _ := utf8.DecodeRune(decoded[n:])
		return nil, fmt.Errorf("the file's encoding has no %#U", r)
	}
	return raw, nil
}

// RawOffsets turns ascending offsets into Decode(raw) into offsets into raw,
// in place. Each must lie between two characters.
//
// A decoder stops when its output is full and says how much input it used, so
// this needs little knowledge of the encoding.
func (c Codec) RawOffsets(raw []byte, offsets []int) error {
	decoder, scratch := c.decoder(), make([]byte, 4096)
	read, written := 0, 0
	for i, offset := range offsets {
		for written < offset {
			out, in, _ := decoder.Transform(scratch[:min(len(scratch), offset-written)], raw[read:], true)
			if out == 0 && in == 0 {
				return fmt.Errorf("offset %d is inside a character", offset)
			}
			read, written = read+in, written+out
		}
		offsets[i] = read
		// The decoder has also taken any escape that follows. One that starts a run belongs to that run.
		if c.charset == japanese.ISO2022JP && read >= escapeLen && bytes.HasPrefix(raw[read-escapeLen:read], []byte(shiftIn)) {
			offsets[i] -= escapeLen
		}
	}
	return nil
}

// HasReplacement reports whether decoded holds U+FFFD, which is how invalid
// bytes decode.
func HasReplacement(decoded []byte) bool { return bytes.Contains(decoded, []byte("\uFFFD")) }

// IsASCII reports whether data means the same in UTF-8 and in the charsets
// that extend ASCII.
func IsASCII(data []byte) bool {
	const highBits = 0x8080808080808080
	word := binary.LittleEndian.Uint64
	for ; len(data) >= 32; data = data[32:] {
		if (word(data)|word(data[8:])|word(data[16:])|word(data[24:]))&highBits != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
}

// RuneStart moves offset back to the start of the UTF-8 character that holds
// it, so that text can be cut there.
func RuneStart(data []byte, offset int) int {
	for i := offset; i >= 0 && i > offset-utf8.UTFMax; i-- {
		if i == len(data) || utf8.RuneStart(data[i]) {
			return i
		}
	}
	return offset
}
