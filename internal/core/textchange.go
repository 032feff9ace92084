package core

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/journal"
	"fsu/internal/syntax"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// DecodeText refuses what read_file would not show. That includes UTF-32, whose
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

// A Target is a file as a transaction sees it, about to be changed.
type Target struct {
	Path    string // real
	Exists  bool
	Old     []byte
	OldHash edit.Hash
	// OutsideChange says that someone else has changed the file since the
	// session last saw it.
	OutsideChange bool
	Before        *fileBefore
}

// OpenTarget reads the named file, which need not exist, and checks it against
// expectedHash or else against the session's baseline.
func (c *Writer) OpenTarget(tx *journal.Tx, name, expectedHash string) (*Target, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return nil, err
	}
	t, err := c.ReadTarget(tx, path, expectedHash)
	if err == nil && !t.Exists && os.IsPathSeparator(name[len(name)-1]) {
		return nil, fmt.Errorf("%.200q ends in a slash, so it names a directory. Add the file's name, or use create_directory", name)
	}
	return t, err
}

// ReadTarget is openTarget for a path that was resolved for writing.
func (c *Writer) ReadTarget(tx *journal.Tx, path, expectedHash string) (_ *Target, err error) {
	var expected edit.Hash
	if expectedHash != "" {
		if expected, err = edit.ParseHash(strings.TrimSpace(expectedHash)); err != nil {
			return nil, fmt.Errorf("%w, or expected_hash is wrong: %w. Use the content_hash from read_file", journal.ErrChanged, err)
		}
	}
	t := &Target{Path: path, Before: &fileBefore{}}
	switch info, err := tx.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && expectedHash != "":
		return nil, fmt.Errorf("%w (%s does not exist)", journal.ErrChanged, c.WS.Display(path))
	case errors.Is(err, fs.ErrNotExist):
		return t, nil
	case err != nil:
		return nil, err
	case info.Size() > edit.MaxSize:
		return nil, fmt.Errorf("%s has %s, and this tool changes files of up to %s. Use project_replace on it, or delete_file before you write it anew",
			c.WS.Display(path), humanize.IBytes(uint64(info.Size())), humanize.IBytes(edit.MaxSize))
	}
	if t.Old, t.OldHash, err = tx.ReadFile(path); err != nil {
		return nil, err
	}
	t.Exists, t.Before = true, c.fileBefore(tx, t)
	baseline := t.Before.Baseline
	if t.OldHash != t.Before.Hash {
		baseline = edit.Hash{} // An earlier change of this call was checked against it.
	}
	if expected == t.Before.Hash {
		expected = t.OldHash
	}
	if t.OutsideChange, err = edit.OCCMode(c.core.config.AutoOCC).Check(t.OldHash, expected, baseline); err != nil {
		return nil, fmt.Errorf("%w. Read %s again, then redo the change with the new content_hash", err, c.WS.Display(path))
	}
	if !expected.IsZero() {
		t.Before.vouchFor()
	}
	return t, nil
}

// A TextChange is a change to one file.
type TextChange struct {
	*Target
	// OldText is old as UTF-8, and spans change it.
	OldText []byte
	Spans   []edit.Span
	// Hash is that of the file's new bytes.
	Hash edit.Hash
}

func (t *TextChange) Diff() *diff.Diff { return diff.New(t.OldText, t.Spans) }

// A WholeChange gives a file new content.
type WholeChange struct {
	TextChange
	// Now is the file's new bytes, and newText the same as UTF-8.
	Now, NewText []byte
}

func (w *WholeChange) Changed() bool { return !w.Exists || !bytes.Equal(w.Old, w.Now) }

// Stage adds the change to tx, unless the file would stay the same.
func (w *WholeChange) Stage(tx *journal.Tx) error {
	if w.Hash = edit.Sum(w.Now); !w.Changed() {
		return nil
	}
	if !w.Exists {
		return tx.Create(w.Path, w.Now)
	}
	return tx.Write(w.Path, w.OldHash, w.Now)
}

// OnDisk reads a file back, and reports whether it holds the committed change.
func (c *Writer) OnDisk(t *TextChange) bool {
	file, err := c.WS.OpenFile(t.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	hasher := edit.NewHasher()
	_, err = io.Copy(hasher, file)
	return err == nil && hasher.Sum() == t.Hash
}

const (
	ChangedAgain   = "Warning: the change was made, but another program has changed the file again since."
	ChangedOutside = "Notice: the file changed on disk since you last read or wrote it (an external change). Read it again before you rely on what you saw."
)

// Warnings are what a reply says of any change to a file's text.
type Warnings struct {
	StructureWarning string `json:"structure_warning,omitempty" schema:"-"`
	ExternalChange   string `json:"external_change,omitempty" schema:"-"`
}

func (t *TextChange) Warnings() (w Warnings) {
	if t.OutsideChange {
		w.ExternalChange = ChangedOutside
	}
	if t.Exists {
		w.StructureWarning = StructureWarning(syntax.Broke(t.Path, t.OldText, t.Spans))
	}
	return w
}

// StructureWarning words a syntax error that a change brought in, if there is one.
func StructureWarning(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Warning: with this change the file no longer parses: %v.", err)
}
