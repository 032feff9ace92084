package history

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// ErrNothingToUndo says that no entry fits an [UndoRequest].
var ErrNothingToUndo = errors.New("nothing to undo")

// A NeedsIDError refuses an undo that has no id, where the change that is next
// in line must be named to be undone. It wraps [ErrNothingToUndo].
type NeedsIDError struct {
	ID     string
	reason string
}

func (e *NeedsIDError) Error() string { return e.reason }
func (e *NeedsIDError) Unwrap() error { return ErrNothingToUndo }

// An undoSearch looks for the change that an undo without an id takes back.
//
// After the undo it is saved, and the next undo goes on from where it stopped.
// Starting from the newest record each time would make a chain of undos quadratic.
type undoSearch struct {
	*History
	*walker
	ws  *workspace.Workspace
	req UndoRequest
	// own lists the session's changes, if those are all that it may take back.
	own []string
	// accounted holds the ids of the changes that were passed or wholly undone.
	accounted map[string]bool
	missing   string // the latest of the caller's steps whose backup is gone
	// passedOtherTree says that it passed a change which would count if its tree came back.
	passedOtherTree bool
	savedAfter      string // the id of the undo after which it was saved
}

// pickLatest finds the latest of the caller's changes that is not yet undone.
func (h *History) pickLatest(ws *workspace.Workspace, req UndoRequest) (s *undoSearch, v visit, picked []int, err error) {
	var own []string
	if h.config.Shell == nil && req.Path == "" {
		own = h.Session().ChangeIDs()
	}
	// A caller that has changed nothing most likely means the change that recovery has just dealt with.
	if len(h.Session().ChangeIDs()) == 0 && h.Session().TookBack.Swap(false) {
		return nil, v, nil, fmt.Errorf("%w: the latest change was interrupted, and has been taken back already. Another undo goes further back", ErrNothingToUndo)
	}
	s = h.lastSearch.Swap(nil)
	if s != nil && s.ws == ws && s.req.Path == req.Path && s.req.Under == req.Under && s.savedAfter == h.LastID() {
		// Only a search from the start has seen enough to refuse.
		if v, picked, err = s.next(); err == nil {
			return s, v, picked, nil
		}
	}
	s = &undoSearch{History: h, ws: ws, req: req, own: own, accounted: map[string]bool{}}
	if s.walker, err = h.walk(store.AreaEntries, store.AreaTrash, store.AreaErased); err == nil {
		v, picked, err = s.next()
	}
	return s, v, picked, err
}

// saveAfter keeps s for the next undo, given that v has just been undone by undoID.
func (s *undoSearch) saveAfter(v visit, undoID string) {
	if s.passedOtherTree || s.LastID() != undoID {
		return
	}
	// The undo is visited next, and then v again, since part of it may be left.
	s.dirs, s.savedAfter = append(s.dirs, v.Dir, s.Store().Find(undoID)), undoID
	for len(s.own) > 0 && s.own[len(s.own)-1] > v.Plan.ID {
		s.own = s.own[:len(s.own)-1]
	}
	s.lastSearch.Store(s)
}

func (s *undoSearch) next() (visit, []int, error) {
	var refusal error
	for v := range s.all {
		if s.savedAfter != "" && v.Plan == nil {
			return visit{}, nil, ErrNoEntry // It may have expired since the store was listed.
		}
		picked := s.pass(v)
		switch {
		case len(picked) == 0:
			continue
		case s.isCallers(v):
			return v, picked, s.checkNoGap(v.Plan.ID)
		case v.InOtherTree():
			s.passedOtherTree = true
		case s.req.Path != "": // Any change of the caller's to it lies under this one.
			return visit{}, nil, notCallers(v)
		}
		if refusal == nil {
			refusal = notCallers(v)
		}
	}
	if id := s.missingAfter(""); id != "" {
		return visit{}, nil, fmt.Errorf("%w: %s", ErrNothingToUndo, missingStep(id))
	}
	return visit{}, nil, cmp.Or(refusal, ErrNothingToUndo)
}

// pass returns the ops of v that the request covers and that can be undone.
func (s *undoSearch) pass(v visit) []int {
	if v.Plan == nil {
		// It cannot be read, so it may be anyone's.
		if id := filepath.Base(v.Dir); s.own == nil && !s.accounted[id] && s.missing == "" {
			s.missing = id
		}
		return nil
	}
	s.accounted[v.Plan.ID] = true
	if rev := v.Plan.Reverts; rev.Ops == nil && v.Commit.Salvaged == nil {
		s.accounted[rev.ID] = true
	}
	picked := v.pending(opsAbout(v.Ops(), s.req.Path))
	under := func(o *store.Op) bool { return s.req.Under == "" || workspace.Within(string(o.Path), s.req.Under) }
	if len(picked) == 0 || v.Plan.IsUndo() || v.Commit.RolledBack() || !slices.ContainsFunc(v.Ops(), under) || !mayUndo(s.ws, v.Record, picked) {
		return nil
	}
	if v.Area() != store.AreaErased {
		return picked
	}
	if s.missing == "" && s.isCallers(v) {
		s.missing = v.Plan.ID
	}
	return nil
}

func (s *undoSearch) isCallers(v visit) bool {
	switch {
	case v.InOtherTree():
		return false
	case s.config.Shell != nil:
		return v.Plan.Shell
	case v.Plan.Session == s.Session().Token:
		return true
	}
	return s.own == nil && s.Session().Inherits(v.Record)
}

// missingAfter returns a step of the caller's, later than id, whose backup is gone.
func (s *undoSearch) missingAfter(id string) string {
	for _, own := range slices.Backward(s.own) {
		if own <= max(id, s.missing) {
			break
		}
		if !s.accounted[own] {
			return own
		}
	}
	return s.missing
}

// checkNoGap refuses to go back to the change id over one that cannot be undone.
func (s *undoSearch) checkNoGap(id string) error {
	if missing := s.missingAfter(id); missing != "" {
		return &NeedsIDError{id, fmt.Sprintf("%s. The change before it is %s", missingStep(missing), id)}
	}
	if s.own == nil && id < s.Store().ForgottenUpTo() {
		return &NeedsIDError{id, fmt.Sprintf("backups made after %s have expired, and an undo does not step over them", id)}
	}
	return nil
}

func missingStep(id string) string {
	return fmt.Sprintf("the backup of %s has expired, been erased or been damaged, and an undo does not step over it", id)
}

func notCallers(v visit) error {
	p := v.Plan
	whose := fmt.Sprintf("by another session (%s, pid %d)", p.Program, p.PID)
	if v.InOtherTree() {
		whose = "in another directory that had this path"
	}
	return &NeedsIDError{p.ID, fmt.Sprintf("%v of your own: the latest change here, %s (%s), was made %s", ErrNothingToUndo, p.ID, p.Operation, whose)}
}
