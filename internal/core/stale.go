package core

import (
	"fmt"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
)

// An edit that names its text checks itself. One by line numbers does not, and
// neither does a write of a whole file, so these are refused if the file is no
// longer what the client was shown.

// A StaleError refuses a change that was meant for another version of the file.
type StaleError struct {
	Name string
	// Hash is that of the file now. A request that expects it goes ahead.
	Hash edit.Hash
	// Mismatch is set if the file lacks a hash that it had to have.
	Mismatch error
	// Lines holds the ranges of an edit by stale line numbers, and Text the file's text now.
	// With neither Mismatch nor Lines, a write would have erased a change that was never shown.
	Lines []edit.Lines
	Text  []byte
}

func (e *StaleError) Error() string {
	switch {
	case e.Mismatch != nil:
		return e.Mismatch.Error()
	case e.Lines != nil:
		return fmt.Sprintf("%v. %s has changed since you were shown its lines, so the numbers may be off", journal.ErrChanged, e.Name)
	}
	return fmt.Sprintf("%v. %s was changed outside this server, and no read of the whole file has shown you how, so this write would erase that change", journal.ErrChanged, e.Name)
}

// A fileBefore is a file as it was before the operation, which may change it many times.
type fileBefore struct {
	seen.Verdict
	hash edit.Hash
	// content is kept only if a refusal may have to show it.
	content []byte
	// lineMaps leads from its lines to those of each text that edits have made of
	// it. The key is that text's hash, so an edit that is taken back needs no clearing up.
	lineMaps map[edit.Hash]*seen.LineMap
}

// checkVersion compares the file that t has just read with the expected hash or, if
// that is zero, with what the client last saw.
func (w *Writer) checkVersion(tx *journal.Tx, t *TextChange, expected edit.Hash) (err error) {
	key, origin := tx.Identify(t.Path)
	if w.before[key] == nil {
		w.before[key] = w.judge(origin, t)
	}
	t.before, t.PreviousID = w.before[key], w.before[key].Backup
	baseline := t.before.Baseline
	if t.OldHash != t.before.hash {
		baseline = edit.Hash{} // An earlier change of this operation was checked against it.
	}
	if expected == t.before.hash {
		expected = t.OldHash
	}
	t.OutsideChange, err = edit.OCCMode(w.core.config.AutoOCC).Check(t.OldHash, expected, baseline)
	if err != nil {
		return &StaleError{Name: w.WS.Display(t.Path), Hash: t.before.hash, Mismatch: err}
	}
	if !expected.IsZero() {
		t.before.markSeen()
	}
	return nil
}

// judge describes a file that the operation reads for the first time. origin is its
// path on the disk, or empty if its content is the operation's own.
func (w *Writer) judge(origin string, t *TextChange) *fileBefore {
	before := &fileBefore{hash: t.OldHash, lineMaps: map[edit.Hash]*seen.LineMap{}}
	if origin != "" {
		before.Verdict = w.Seen.Judge(origin, t.OldHash)
	}
	if edit.OCCMode(w.core.config.AutoOCC) == edit.OCCOff {
		before.markSeen()
	}
	if before.StaleLines {
		before.content = t.Old
	}
	return before
}

// markSeen lets the rest of the operation take the file as one that the client has seen.
func (f *fileBefore) markSeen() { f.StaleLines, f.UnseenChange = false, false }

// noteEffect says what the client can tell of the operation's change to a file.
func (w *Writer) noteEffect(path string, effect seen.Effect) {
	w.effects[path] = max(w.effects[path], effect)
}

// effectAmongMany is the effect on one file of a change that is made to many.
func effectAmongMany(movesLines bool) seen.Effect {
	if movesLines {
		return seen.MovedLines
	}
	return seen.KeptLines
}
