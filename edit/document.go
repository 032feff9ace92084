package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"fsu/internal/text"
)

// Reasons for which [Document.Encode] refuses a change.
var (
	// ErrDestroysBytes means that U+FFFD, which only stands for bytes that
	// could not be decoded, would be written in their place.
	ErrDestroysBytes = errors.New("the file holds bytes that are not valid in its encoding, and writing U+FFFD in their place would destroy them")
	// ErrMixesEncodings means that UTF-8 would be added to a file in some
	// other, unnamed encoding.
	ErrMixesEncodings = errors.New("the file is not valid UTF-8, so adding non-ASCII text as UTF-8 would mix two encodings")
)

// Document is a file seen as text.
type Document struct {
	// Text is the file as UTF-8 with no byte order mark. Bytes that do not decode are
	// U+FFFD, but see PrepareFor. It shares the file's memory if nothing is converted.
	Text []byte

	raw     []byte
	bom     text.BOM
	codec   text.Codec
	named   bool // a mark or the caller has named the encoding
	invalid bool // some bytes do not decode
	rawText bool // Text holds those bytes, where otherwise it has U+FFFD
	shifted bool // it looks like ISO-2022-JP, which nobody has named
}

// Decode reads raw in the encoding that its byte order mark announces or,
// without one, in charset. A nil charset means that none is known: the file is
// then read as UTF-8, and no other encoding is guessed.
func Decode(raw []byte, charset encoding.Encoding) (*Document, error) {
	bom := text.SniffBOM(raw)
	d := &Document{raw: raw, bom: bom, codec: text.NewCodec(bom, charset), named: bom != text.NoBOM || charset != nil}
	body := raw[bom.Len():]
	var err error
	d.Text, err = d.codec.Decode(body)
	if err != nil {
		return nil, err
	}
	if d.codec.IsUTF8() {
		d.invalid = len(d.Text) != len(body)
		run, _ := text.ShiftedRun(body)
		d.shifted = run >= 0 && !d.named
	} else if text.HasReplacement(d.Text) {
		again, err := d.codec.Encode(d.Text)
		d.invalid = err != nil || !bytes.Equal(again, body)
	}
	return d, nil
}

// PrepareFor must be called for each edit before Text is used. If e is a regex or
// looks for whole words, Text then holds any bytes that are not valid UTF-8 as they
// are, so that e matches what a search or a replace would.
func (d *Document) PrepareFor(e Edit) {
	byPattern := false
	switch e := e.(type) {
	case Regex:
		byPattern = true
	case Replace:
		byPattern = e.WholeWord
	case Insert:
		byPattern = e.WholeWord
	}
	if byPattern && d.invalid && d.codec.IsUTF8() {
		d.Text, d.rawText = d.raw[d.bom.Len():], true
	}
}

// Invalid reports whether the file has bytes that did not decode.
func (d *Document) Invalid() bool { return d.invalid }

// Verbatim reports whether Text is the file itself, byte for byte, so that its
// spans need no [Document.Encode].
func (d *Document) Verbatim() bool {
	return d.bom == text.NoBOM && d.codec.IsUTF8() && !d.invalid && !d.shifted
}

// Encode turns spans of Text into spans of the file's bytes. The mark, and
// whatever did not decode, stay as they are unless a span removes them.
func (d *Document) Encode(spans []Span) ([]Span, error) {
	if d.rawText {
		if err := d.checkRawSpans(spans); err != nil {
			return nil, err
		}
	}
	if d.rawText || d.codec.IsUTF8() && !d.invalid && !d.shifted {
		return shift(slices.Clone(spans), d.bom.Len()), nil
	}
	// New text often repeats undecodable characters as context, and some
	// charsets have two codes for one character. Narrowing keeps their bytes.
	spans = narrow(d.Text, spans)
	offsets := make([]int, 0, 2*len(spans))
	for _, s := range spans {
		offsets = append(offsets, s.Start, s.End)
	}
	body := d.raw[d.bom.Len():]
	if err := d.codec.RawOffsets(body, offsets); err != nil {
		return nil, err
	}
	encoded := make([]Span, len(spans))
	for i, s := range spans {
		raw, err := d.encodeText(s.New)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", text.LineAt(d.Text, s.Start), err)
		}
		encoded[i] = Span{offsets[2*i], offsets[2*i+1], raw}
	}
	if !d.named {
		if err := CheckCuts(body, encoded); err != nil {
			return nil, err
		}
	}
	// Pieces that are right alone can be wrong together: a lone lead byte takes
	// its new neighbour, or a stateful encoding is left in the wrong state.
	if again, err := d.codec.Decode(Splice(body, encoded)); err != nil || !bytes.Equal(again, Splice(d.Text, spans)) {
		return nil, errors.New("in the file's encoding, this change would alter the text next to it")
	}
	return shift(encoded, d.bom.Len()), nil
}

// checkRawSpans makes the checks of Encode on a Text that holds invalid bytes.
func (d *Document) checkRawSpans(spans []Span) error {
	destroys := func(s Span) bool { return text.HasReplacement(s.New) && !utf8.Valid(d.Text[s.Start:s.End]) }
	switch {
	case slices.ContainsFunc(spans, destroys):
		return ErrDestroysBytes
	case d.named:
		return nil
	case slices.ContainsFunc(spans, d.addsUnicode):
		return ErrMixesEncodings
	}
	return CheckCuts(d.Text, spans)
}

// addsUnicode reports whether s brings in a character beyond ASCII.
func (d *Document) addsUnicode(s Span) bool {
	had := map[rune]bool{utf8.RuneError: true}
	for _, r := range string(d.Text[s.Start:s.End]) {
		had[r] = true
	}
	return bytes.ContainsFunc(s.New, func(r rune) bool { return r >= utf8.RuneSelf && !had[r] })
}

func (d *Document) encodeText(added []byte) ([]byte, error) {
	switch {
	case d.invalid && text.HasReplacement(added):
		return nil, ErrDestroysBytes
	case d.invalid && !d.named && !text.IsASCII(added):
		return nil, ErrMixesEncodings
	}
	return d.codec.Encode(added)
}

// shift moves the spans by n bytes, in place.
func shift(spans []Span, n int) []Span {
	for i := range spans {
		spans[i].Start += n
		spans[i].End += n
	}
	return spans
}
