package core

import (
	"fmt"
	"strings"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/phrase"
	"fsu/internal/wsl"
)

// transactMirrored is transact with a copy on Windows of what stage writes. The
// copies are part of the transaction, so that one undo takes back both sides,
// but not of its result.
func (c *Writer) transactMirrored(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	var own int
	var note string
	result, err := c.TransactUnmirrored(o, func(tx *journal.Tx) error {
		if err := stage(tx); err != nil {
			return err
		}
		own, note = len(tx.Changes()), c.mirror(tx)
		return nil
	})
	if err == nil {
		result.Changes, c.MirrorNote = result.Changes[:min(own, len(result.Changes))], note
	}
	return result, err
}

// MirroredUndo extends an undo of one file to its copy on Windows. An undo of a
// whole change covers the copies already.
func (c *Writer) MirroredUndo(request history.UndoRequest) history.UndoRequest {
	if c.core.config.WSLAutoSync && request.Path != "" {
		request.Then = func(tx *journal.Tx) { c.MirrorNote = c.mirror(tx) }
	}
	return request
}

// mirror stages the copies, and returns what the caller should know of those
// that it left out.
func (c *Writer) mirror(tx *journal.Tx) string {
	sync := &wsl.Sync{Tx: tx}
	var notes []string
	if err := sync.Mirror(wsl.Detect(c.WS.Host())); err != nil {
		notes = append(notes, fmt.Sprintf("Auto-sync: %.300s.", err))
	}
	if n := len(sync.Conflicts); n > 0 {
		notes = append(notes, fmt.Sprintf("Auto-sync: %s, left alone because the Windows copy is newer, starting with %.200s. Settle it with the wsl tool.",
			phrase.Count(n, "conflict"), c.WS.Display(sync.Conflicts[0])))
	}
	return strings.Join(notes, "\n")
}
