package core

import (
	"context"
	"errors"
	"os"

	"fsu/internal/journal"
	"fsu/internal/sys"
	"fsu/internal/workspace"
	"fsu/replace"
)

// A ReplaceRequest is a replace across files. The core sets its Open.
type ReplaceRequest struct {
	replace.Request
	// Operation names the change in the list of backups.
	Operation string
	// Preview works out the change and makes none.
	Preview bool
	// Resolve returns the real path of a file that the search reported, or
	// [replace.ErrLeaveOut]. It may be nil if the search reports real paths.
	Resolve func(path string) (string, error)
	// Restart is called before a second attempt, which visits every file again.
	Restart func()
	// Staged, if set, is called between the search and the commit.
	Staged func()
}

// PreviewReplace works out a replace in one attempt. It needs no [Core].
func PreviewReplace(ctx context.Context, ws *workspace.Workspace, r ReplaceRequest) (replace.Result, error) {
	return replace.Preview(ctx, r.confinedTo(ws))
}

// Replace makes a replace in a transaction of its own. Other writers go on during
// the search. If one of them gets in between, a second attempt keeps them out.
func (w *Writer) Replace(r ReplaceRequest) (replace.Result, journal.Result, error) {
	result, done, err := w.attemptReplace(r, false)
	if errors.Is(err, journal.ErrChanged) || errors.Is(err, replace.ErrChanged) {
		r.Restart()
		return w.attemptReplace(r, true)
	}
	return result, done, err
}

func (w *Writer) attemptReplace(r ReplaceRequest, lock bool) (result replace.Result, done journal.Result, err error) {
	if r.Preview {
		result, err = PreviewReplace(w.Ctx, w.WS, r)
		return result, done, err
	}
	request := r.confinedTo(w.WS)
	request.Visit = func(change *replace.Change) error {
		// Once the file has been replaced, a stamp from a search could not be checked.
		w.Seen.Judge(change.Name, change.Old)
		w.noteEffect(change.Name, effectAmongMany(change.MovesLines))
		if r.Visit == nil {
			return nil
		}
		return r.Visit(change)
	}
	done, err = w.Transact(journal.Options{Operation: r.Operation, Lock: lock}, func(tx *journal.Tx) (err error) {
		result, err = replace.Stage(w.Ctx, request, tx)
		if err == nil && r.Staged != nil {
			r.Staged()
		}
		return err
	})
	return result, done, err
}

// confinedTo returns a request that opens only the files that ws lets be written.
func (r ReplaceRequest) confinedTo(ws *workspace.Workspace) replace.Request {
	r.Open = func(path string) (_ *os.File, err error) {
		if r.Resolve != nil {
			if path, err = r.Resolve(path); err != nil {
				return nil, err
			}
		}
		if err := ws.Check(path, workspace.Write); err != nil {
			return nil, err
		}
		file, _, err := sys.OpenReal(path)
		return file, err
	}
	r.Detaches = func(path string) bool { return journal.Detaches(ws, path) }
	return r.Request
}
