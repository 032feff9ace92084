package core

import (
	"sync"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
)

// An edit that names its text checks itself. One by line numbers does not, and
// neither does a write of a whole file, so these are refused if the file is no
// longer what the client was shown.

// callFiles is what one call knows of the files whose text it changes.
type callFiles struct {
	mu      sync.Mutex
	before  map[journal.FileKey]*fileBefore
	effects map[string]seen.Effect
}

// A fileBefore is a file as it was before the call.
type fileBefore struct {
	seen.Verdict
	Hash edit.Hash
	// Content is kept only if a refusal may have to show it.
	Content []byte
	// LineMaps leads from its lines to those of each text that the call's edits
	// have made of it, by that text's hash. An edit that is taken back or written
	// over thus leaves nothing to clear up.
	LineMaps map[edit.Hash]*seen.LineMap
}

// fileBefore returns what the file that t has just read was before the call.
func (c *Writer) fileBefore(tx *journal.Tx, t *Target) *fileBefore {
	key, origin := tx.Identify(t.Path)
	c.files.mu.Lock()
	defer c.files.mu.Unlock()
	if known := c.files.before[key]; known != nil {
		return known
	}
	before := &fileBefore{Hash: t.OldHash}
	if origin != "" {
		before.Verdict = c.Seen.Judge(origin, t.OldHash)
	}
	if edit.OCCMode(c.core.config.AutoOCC) == edit.OCCOff {
		before.vouchFor()
	}
	if before.StaleLines {
		before.Content = t.Old
	}
	if c.files.before == nil {
		c.files.before = map[journal.FileKey]*fileBefore{}
	}
	c.files.before[key] = before
	return before
}

// vouchFor lets the rest of the call take the file as one that the client has seen.
func (f *fileBefore) vouchFor() { f.StaleLines, f.UnseenChange = false, false }

// NoteEffect says what the client can tell of the call's change to a file.
func (c *Writer) NoteEffect(path string, effect seen.Effect) {
	c.files.mu.Lock()
	defer c.files.mu.Unlock()
	if c.files.effects == nil {
		c.files.effects = map[string]seen.Effect{}
	}
	c.files.effects[path] = max(c.files.effects[path], effect)
}

// SweepEffect is the effect on one file of a change that is made to many.
func SweepEffect(movesLines bool) seen.Effect {
	if movesLines {
		return seen.MovedLines
	}
	return seen.KeptLines
}
