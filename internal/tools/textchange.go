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
	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/syntax"
	"fsu/internal/text"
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
	// parentBackup is the id of the session's last change to the file, if any.
	parentBackup string
}

// openTarget reads the named file, which need not exist, and checks it against
// expectedHash or else against the session's baseline.
func (c *call) openTarget(tx *journal.Tx, name, expectedHash string) (*target, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return nil, err
	}
	var expected edit.Hash
	if expectedHash != "" {
		if expected, err = edit.ParseHash(strings.TrimSpace(expectedHash)); err != nil {
			return nil, fmt.Errorf("%w, or expected_hash is wrong: %w. Use the content_hash from read_file", journal.ErrChanged, err)
		}
	}
	t := &target{path: path}
	switch info, err := tx.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && expectedHash != "":
		return nil, fmt.Errorf("%w (%s does not exist)", journal.ErrChanged, c.ws.Display(path))
	case errors.Is(err, fs.ErrNotExist) && os.IsPathSeparator(name[len(name)-1]):
		return nil, fmt.Errorf("%.200q ends in a slash, so it names a directory. Add the file's name, or use create_directory", name)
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
	t.exists, t.parentBackup = true, c.baselines.of(path).backup
	if t.outsideChange, err = edit.OCCMode(c.settings.AutoOCC).Check(t.oldHash, expected, c.baseline(tx, path, t.oldHash)); err != nil {
		return nil, fmt.Errorf("%w. Read %s again, then redo the change with the new content_hash", err, c.ws.Display(path))
	}
	return t, nil
}

// A textChange is a change to one file that has been added to a transaction.
type textChange struct {
	*target
	now  []byte // the file's new bytes
	hash edit.Hash
	// oldText and newText are old and now as UTF-8, and spans lead from one to the other.
	oldText, newText []byte
	spans            []edit.Span
}

func (t *textChange) changed() bool { return !t.exists || !bytes.Equal(t.old, t.now) }

func (t *textChange) diff() *edit.Diff { return edit.NewDiff(t.oldText, t.spans) }

// stage adds the change to tx, unless the file would stay the same.
func (t *textChange) stage(tx *journal.Tx) error {
	if t.hash = edit.Sum(t.now); !t.changed() {
		return nil
	}
	if !t.exists {
		return tx.Create(t.path, t.now)
	}
	return tx.Write(t.path, t.oldHash, t.now)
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

const changedAgain = "Warning: the change was made, but another program has changed the file again since."

// warnings are what a reply says of any change to a file's text.
type warnings struct {
	StructureWarning string `json:"structure_warning,omitempty" schema:"-"`
	ExternalChange   string `json:"external_change,omitempty" schema:"-"`
}

func (t *textChange) warnings() (w warnings) {
	if t.outsideChange {
		w.ExternalChange = "Notice: the file changed on disk since you last read or wrote it (an external change). Read it again before you rely on what you saw."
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

// An editRequest is a list of edits to one file.
type editRequest struct {
	path  string
	steps []editStep
	editOptions
	// oneOfMany makes an error name the file, which the call alone would not tell.
	oneOfMany bool
}

// An editOutcome is what an editRequest came to.
type editOutcome struct {
	textChange
	impact edit.Impact
	// skipped explains each step that changed nothing and yet did not fail.
	skipped []string
}

// editText adds the edits to tx: all of them, or none.
func (c *call) editText(tx *journal.Tx, r editRequest) (*editOutcome, error) {
	charset, err := lookupCharset(r.Encoding)
	if err != nil {
		return nil, err
	}
	t, err := c.openTarget(tx, r.path, r.ExpectedHash)
	switch {
	case errors.Is(err, workspace.ErrIsDir) && c.find("project_replace") != nil:
		return nil, fmt.Errorf("%w. To replace text across a directory, use project_replace", err)
	case err != nil:
		return nil, err
	case !t.exists:
		return nil, c.ws.Explain(t.path, fs.ErrNotExist)
	}
	doc, err := decodeText(t.old, charset)
	if err != nil {
		return nil, fmt.Errorf("%s %w", c.ws.Display(t.path), err)
	}
	outcome, err := c.editDocument(t, doc, r)
	if err != nil && r.oneOfMany {
		err = fmt.Errorf("in %s: %w", c.ws.Display(t.path), err)
	}
	if err != nil {
		return nil, err
	}
	return outcome, outcome.stage(tx)
}

func (c *call) editDocument(t *target, doc *edit.Document, r editRequest) (*editOutcome, error) {
	draft := edit.NewDraft(doc.Text)
	draft.AllowRewrite = r.AllowRewrite
	skipped, err := c.applySteps(draft, r.steps)
	if err != nil {
		return nil, t.explainMiss(err, doc)
	}
	now := draft.Text()
	change := textChange{target: t, oldText: doc.Text, newText: now, spans: draft.Spans(), now: now}
	if !doc.Verbatim() {
		encoded, err := doc.Encode(change.spans)
		if err != nil {
			return nil, fmt.Errorf(`%w. If the file is in another charset, name it, as in encoding:"latin1"`, err)
		}
		change.now = edit.Splice(t.old, encoded)
	}
	return &editOutcome{change, draft.Impact(), skipped}, nil
}

// decodeText refuses what read_file would not show. That includes UTF-32, whose
// mark starts like that of UTF-16.
func decodeText(raw []byte, charset encoding.Encoding) (*edit.Document, error) {
	bom := text.SniffBOM(raw)
	if !bom.IsUTF16() && charset == nil && unreadable(raw) {
		return nil, errBinary
	}
	doc, err := edit.Decode(raw, charset)
	if err == nil && bom.IsUTF16() && unreadable(doc.Text) {
		return nil, errBinary
	}
	return doc, err
}

// explainMiss adds what is known of the file to an error that it may explain.
func (t *target) explainMiss(err error, doc *edit.Document) error {
	if !isMiss(err) {
		return err
	}
	if t.outsideChange {
		err = fmt.Errorf("%w\nThe file changed on disk since you last read or wrote it", err)
	}
	if doc.Invalid() {
		err = fmt.Errorf("%w\nThe file is not valid UTF-8: pass encoding to match its other characters", err)
	}
	return err
}

// maxFailures is how many failing edits of one call are explained.
const maxFailures = 5

// applySteps goes on after a failure, so that the caller can mend all at once.
func (c *call) applySteps(draft *edit.Draft, steps []editStep) (skipped []string, err error) {
	var failures []error
	original := draft.Text()
	for i, step := range steps {
		if c.ctx.Err() != nil {
			return nil, c.ctx.Err()
		}
		err := draft.Apply(step.Edit)
		switch {
		case err == nil:
		case len(steps) == 1:
			return nil, c.adviseEdit(step, original, draft.Text(), err)
		case isMiss(err) && step.optional && len(skipped) < len(steps)-1:
			skipped = append(skipped, fmt.Sprintf("pattern %d matched nothing", i+1))
		case draft.Superseded(step.Edit, err):
			skipped = append(skipped, fmt.Sprintf("edit %d was already made by an earlier one", i+1))
		default:
			failures = append(failures, fmt.Errorf("edit %d of %d: %w", i+1, len(steps), c.adviseEdit(step, original, draft.Text(), err)))
		}
		if len(failures) == maxFailures {
			break
		}
	}
	return skipped, errors.Join(failures...)
}
