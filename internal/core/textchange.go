package core

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/journal"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// A TextChange is a change to the content of one file.
type TextChange struct {
	Path    string // real
	Existed bool
	// Old is the file's bytes as the transaction had them.
	Old []byte
	// OldText is Old as UTF-8, and Spans change it.
	OldText []byte
	Spans   []edit.Span
	// OldHash and Hash are those of the file's old and new bytes.
	OldHash, Hash edit.Hash
	// OutsideChange says that someone else had changed the file since the client last saw it.
	OutsideChange bool
	// PreviousID is the id of the client's last change to the file, if there is one.
	PreviousID string

	before *fileBefore
}

// Changed reports whether the new bytes differ from the old.
func (t *TextChange) Changed() bool { return !t.Existed || t.Hash != t.OldHash }

// Diff describes the change for a reader.
func (t *TextChange) Diff() *diff.Diff { return diff.New(t.OldText, t.Spans) }

// ErrNamesDirectory refuses a file's name that ends in a slash.
var ErrNamesDirectory = errors.New("ends in a slash, so it names a directory")

// A TooLargeError refuses a file that is larger than [edit.MaxSize].
type TooLargeError struct {
	Name string
	Size int64
}

func (e *TooLargeError) Error() string { return e.Name + " is too large to change in memory" }

// beginChange reads the named file, which need not exist, and checks it against
// the expected hash or, if that is zero, against what the client last saw.
func (w *Writer) beginChange(tx *journal.Tx, name string, expected edit.Hash) (*TextChange, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return nil, err
	}
	t, err := w.beginChangeAt(tx, path, expected)
	if err == nil && !t.Existed && os.IsPathSeparator(name[len(name)-1]) {
		return nil, fmt.Errorf("%.200q %w", name, ErrNamesDirectory)
	}
	return t, err
}

// beginChangeAt is beginChange for a path that was resolved for writing.
func (w *Writer) beginChangeAt(tx *journal.Tx, path string, expected edit.Hash) (*TextChange, error) {
	t := &TextChange{Path: path, before: &fileBefore{}}
	info, err := tx.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !expected.IsZero():
		return nil, fmt.Errorf("%w (%s does not exist)", journal.ErrChanged, w.WS.Display(path))
	case errors.Is(err, fs.ErrNotExist):
		return t, nil
	case err != nil:
		return nil, err
	case info.Size() > edit.MaxSize:
		return nil, &TooLargeError{w.WS.Display(path), info.Size()}
	}
	if t.Old, t.OldHash, err = tx.ReadFile(path); err != nil {
		return nil, err
	}
	t.Existed, t.OldText = true, t.Old
	return t, w.checkVersion(tx, t, expected)
}

// stage adds the change to tx, given as spans of the file's own bytes. The new
// bytes of an existing file are never held: they are spliced on their way to the disk.
func (t *TextChange) stage(tx *journal.Tx, raw []edit.Span) error {
	splice := func(w io.Writer) error { return edit.SpliceTo(w, t.Old, slices.Values(raw)) }
	hasher := edit.NewHasher()
	_ = splice(hasher) // A hasher never fails.
	t.Hash = hasher.Sum()
	switch {
	case !t.Existed:
		return tx.Create(t.Path, edit.Splice(nil, raw))
	case t.Changed():
		return tx.WriteFrom(t.Path, t.OldHash, splice)
	}
	return nil
}

// Verify reads a file back, and reports whether it holds the committed change.
func (w *Writer) Verify(t *TextChange) bool {
	file, err := w.WS.OpenFile(t.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	hasher := edit.NewHasher()
	_, err = io.Copy(hasher, file)
	return err == nil && hasher.Sum() == t.Hash
}

// DecodeText refuses what a read would not show. That includes UTF-32, whose
// mark starts like that of UTF-16.
func DecodeText(raw []byte, charset encoding.Encoding) (*edit.Document, error) {
	bom := text.SniffBOM(raw)
	if !bom.IsUTF16() && charset == nil && Unreadable(raw) {
		return nil, ErrBinary
	}
	doc, err := edit.Decode(raw, charset)
	if err == nil && bom.IsUTF16() && Unreadable(doc.Text) {
		return nil, ErrBinary
	}
	return doc, err
}

// textOrBytes returns a file's bytes as UTF-8, or as they are if they are not text.
func textOrBytes(raw []byte, charset encoding.Encoding) []byte {
	if doc, err := DecodeText(raw, charset); err == nil {
		return doc.Text
	}
	return raw
}
