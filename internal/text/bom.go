// Package text knows how files hold text: byte order marks, UTF-16, line
// endings, and what counts as binary.
package text

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
)

// BOM is the byte order mark that a file starts with.
type BOM uint8

// The marks that are recognised.
const (
	NoBOM BOM = iota
	UTF8
	UTF16LE
	UTF16BE
)

// MaxBOMLen is how many bytes [SniffBOM] needs to see.
const MaxBOMLen = 3

var marks = [...]string{NoBOM: "", UTF8: "\xef\xbb\xbf", UTF16LE: "\xff\xfe", UTF16BE: "\xfe\xff"}

// SniffBOM returns the mark that head, the first bytes of a file, starts with.
func SniffBOM(head []byte) BOM {
	for b := UTF8; b <= UTF16BE; b++ {
		if n := b.Len(); len(head) >= n && string(head[:n]) == marks[b] {
			return b
		}
	}
	return NoBOM
}

// Len returns the length of the mark in bytes.
func (b BOM) Len() int { return len(marks[b]) }

// Bytes returns the mark itself.
func (b BOM) Bytes() []byte { return []byte(marks[b]) }

// IsUTF16 reports whether the mark announces UTF-16.
func (b BOM) IsUTF16() bool { return b == UTF16LE || b == UTF16BE }

// String names the encoding that the mark announces.
func (b BOM) String() string {
	return [...]string{NoBOM: "no BOM", UTF8: "UTF-8 with BOM", UTF16LE: "UTF-16LE", UTF16BE: "UTF-16BE"}[b]
}

// Charset returns the encoding of the text after the mark: otherwise if there
// is none, and nil for UTF-8.
func (b BOM) Charset(otherwise encoding.Encoding) encoding.Encoding {
	return [...]encoding.Encoding{NoBOM: otherwise, UTF8: nil, UTF16LE: utf16LE, UTF16BE: utf16BE}[b]
}

// Reader streams r as UTF-8. r holds the bytes after the mark: the caller has
// already skipped [BOM.Len] bytes. Malformed UTF-16 reads as U+FFFD; for the
// other marks the result is r itself.
func (b BOM) Reader(r io.Reader) io.Reader { return NewCodec(b, nil).Reader(r) }

// BinaryAt returns the offset of the first NUL in data, or -1. A file that
// holds one is binary, unless it starts with a UTF-16 mark.
func BinaryAt(data []byte) int { return bytes.IndexByte(data, 0) }
