package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/journal"
	"fsu/internal/syntax"
	"fsu/internal/workspace"
)

// A target is a file as a transaction sees it, about to be changed.
type target struct {
	path    string // real
	exists  bool
	old     []byte
	oldHash edit.Hash
	// outsideChange says that someone else has changed the file since the
	// session last saw it.
	outsideChange bool
	before        *fileBefore
}

// openTarget reads the named file, which need not exist, and checks it against
// expectedHash or else against the session's baseline.
func (c *call) openTarget(tx *journal.Tx, name, expectedHash string) (*target, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return nil, err
	}
	t, err := c.readTarget(tx, path, expectedHash)
	if err == nil && !t.exists && os.IsPathSeparator(name[len(name)-1]) {
		return nil, fmt.Errorf("%.200q ends in a slash, so it names a directory. Add the file's name, or use create_directory", name)
	}
	return t, err
}

// readTarget is openTarget for a path that was resolved for writing.
func (c *call) readTarget(tx *journal.Tx, path, expectedHash string) (_ *target, err error) {
	var expected edit.Hash
	if expectedHash != "" {
		if expected, err = edit.ParseHash(strings.TrimSpace(expectedHash)); err != nil {
			return nil, fmt.Errorf("%w, or expected_hash is wrong: %w. Use the content_hash from read_file", journal.ErrChanged, err)
		}
	}
	t := &target{path: path, before: &fileBefore{}}
	switch info, err := tx.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && expectedHash != "":
		return nil, fmt.Errorf("%w (%s does not exist)", journal.ErrChanged, c.ws.Display(path))
	case errors.Is(err, fs.ErrNotExist):
		return t, nil
	case err != nil:
		return nil, err
	case info.Size() > edit.MaxSize:
		return nil, fmt.Errorf("%s has %s, and this tool changes files of up to %s. Use project_replace on it, or delete_file before you write it anew",
			c.ws.Display(path), humanize.IBytes(uint64(info.Size())), humanize.IBytes(edit.MaxSize))
	}
	if t.old, t.oldHash, err = tx.ReadFile(path); err != nil {
		return nil, err
	}
	t.exists, t.before = true, c.fileBefore(tx, t)
	baseline := t.before.Baseline
	if t.oldHash != t.before.hash {
		baseline = edit.Hash{} // An earlier change of this call was checked against it.
	}
	if expected == t.before.hash {
		expected = t.oldHash
	}
	if t.outsideChange, err = edit.OCCMode(c.settings.AutoOCC).Check(t.oldHash, expected, baseline); err != nil {
		return nil, fmt.Errorf("%w. Read %s again, then redo the change with the new content_hash", err, c.ws.Display(path))
	}
	if !expected.IsZero() {
		t.before.vouchFor()
	}
	return t, nil
}

// A textChange is a change to one file.
type textChange struct {
	*target
	// oldText is old as UTF-8, and spans change it.
	oldText []byte
	spans   []edit.Span
	// hash is that of the file's new bytes.
	hash edit.Hash
}

func (t *textChange) diff() *diff.Diff { return diff.New(t.oldText, t.spans) }

// A wholeChange gives a file new content.
type wholeChange struct {
	textChange
	// now is the file's new bytes, and newText the same as UTF-8.
	now, newText []byte
}

func (w *wholeChange) changed() bool { return !w.exists || !bytes.Equal(w.old, w.now) }

// stage adds the change to tx, unless the file would stay the same.
func (w *wholeChange) stage(tx *journal.Tx) error {
	if w.hash = edit.Sum(w.now); !w.changed() {
		return nil
	}
	if !w.exists {
		return tx.Create(w.path, w.now)
	}
	return tx.Write(w.path, w.oldHash, w.now)
}

// onDisk reads a file back, and reports whether it holds the committed change.
func (c *call) onDisk(t *textChange) bool {
	file, err := c.ws.OpenFile(t.path)
	if err != nil {
		return false
	}
	defer file.Close()
	hasher := edit.NewHasher()
	_, err = io.Copy(hasher, file)
	return err == nil && hasher.Sum() == t.hash
}

const (
	changedAgain   = "Warning: the change was made, but another program has changed the file again since."
	changedOutside = "Notice: the file changed on disk since you last read or wrote it (an external change). Read it again before you rely on what you saw."
)

// warnings are what a reply says of any change to a file's text.
type warnings struct {
	StructureWarning string `json:"structure_warning,omitempty" schema:"-"`
	ExternalChange   string `json:"external_change,omitempty" schema:"-"`
}

func (t *textChange) warnings() (w warnings) {
	if t.outsideChange {
		w.ExternalChange = changedOutside
	}
	if t.exists {
		w.StructureWarning = structureWarning(syntax.Broke(t.path, t.oldText, t.spans))
	}
	return w
}

// structureWarning words a syntax error that a change brought in, if there is one.
func structureWarning(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Warning: with this change the file no longer parses: %v.", err)
}
