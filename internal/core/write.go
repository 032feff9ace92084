package core

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
)

// A WriteRequest is the whole new content of one file.
type WriteRequest struct {
	Path    string
	Content []byte
	// Expected, unless it is zero, is the hash that the file must have.
	Expected edit.Hash
	// Charset is how to save a file that has no byte order mark. Nil means UTF-8.
	Charset encoding.Encoding
	// Exact takes over neither encoding nor line endings from the old file.
	Exact bool
	// OverUnseen lets the write erase an outside change that the client has not been shown.
	OverUnseen bool
	// AllowView lets through content that would be refused with a [*ViewError].
	AllowView bool
	// KeepCopy keeps the old content beside the file, unless git would offer to commit only the copy.
	KeepCopy bool
}

// A WriteResult is what a [WriteRequest] came to. Its one span holds the new text.
type WriteResult struct {
	*TextChange
	// Size is that of the new file, in bytes.
	Size int
	// KeptBOM is the old file's byte order mark. KeptEndings names its line endings,
	// if the content was changed to have them.
	KeptBOM     text.BOM
	KeptEndings string
	// Copy is the real path of the copy that was kept, if one was.
	Copy string
}

// ErrOverBinary refuses to write text over bytes that a read could not have shown.
var ErrOverBinary = errors.New("the file is binary or not valid UTF-8, and this write would destroy its bytes")

// Write adds the write of a whole file to tx.
func (w *Writer) Write(tx *journal.Tx, r WriteRequest) (*WriteResult, error) {
	t, err := w.beginChange(tx, r.Path, r.Expected)
	if err != nil {
		return nil, err
	}
	t.Spans = []edit.Span{{End: len(t.Old), New: r.Content}}
	result := &WriteResult{TextChange: t}
	var now []byte
	if r.Exact || len(t.Old) == 0 {
		now, err = text.NewCodec(text.NoBOM, r.Charset).Encode(r.Content)
	} else {
		now, err = result.encodeLikeOld(r.Content, r.Charset)
	}
	if err != nil {
		return nil, err
	}
	changes := !t.Existed || !bytes.Equal(t.Old, now)
	if changes && t.before.UnseenChange && !r.OverUnseen {
		return nil, &StaleError{Name: w.WS.Display(t.Path), Hash: t.before.hash}
	}
	if changes && !r.AllowView {
		if err := w.checkNotAView(t, r); err != nil {
			return nil, err
		}
	}
	if r.KeepCopy && t.Existed {
		if result.Copy, err = copyAside(tx, t.Path); err != nil {
			return nil, err
		}
	}
	result.Size = len(now)
	return result, w.stageWhole(tx, t, now)
}

// stageWhole gives a file exactly the bytes now. Later line numbers refer to those.
func (w *Writer) stageWhole(tx *journal.Tx, t *TextChange, now []byte) error {
	if err := t.stage(tx, []edit.Span{{End: len(t.Old), New: now}}); err != nil {
		return err
	}
	t.before.Verdict = seen.Verdict{Backup: t.PreviousID}
	delete(t.before.lineMaps, t.Hash)
	w.noteEffect(t.Path, seen.Replaced)
	return nil
}

// encodeLikeOld returns content with the encoding and line endings of the old file.
func (r *WriteResult) encodeLikeOld(content []byte, charset encoding.Encoding) ([]byte, error) {
	doc, err := DecodeText(r.Old, charset)
	r.KeptBOM = text.SniffBOM(r.Old)
	switch {
	case errors.Is(err, ErrBinary), err == nil && doc.Invalid() && charset == nil && r.KeptBOM == text.NoBOM:
		return nil, ErrOverBinary
	case err != nil:
		return nil, err
	case r.KeptBOM != text.NoBOM:
		content = bytes.TrimPrefix(content, text.UTF8.Bytes())
	}
	whole := edit.Span{End: len(doc.Text), New: content}
	if bytes.ContainsAny(doc.Text, "\r\n") {
		whole = edit.NewFitter(doc.Text).Fit(whole)
	}
	switch {
	case bytes.Equal(whole.New, content):
	case text.Mixed(doc.Text):
		r.KeptEndings = "mixed"
	default:
		r.KeptEndings = text.EndingAt(doc.Text, 0).Name()
	}
	r.OldText, r.Spans = doc.Text, []edit.Span{whole}
	raw, err := doc.Encode(r.Spans)
	return edit.Splice(r.Old, raw), err
}
