package journal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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

// A stepper looks for the change that an undo without an id takes back.
type stepper struct {
	*Journal
	ws  *workspace.Workspace
	req UndoRequest
	// own lists the session's changes, if those are all that it may take back.
	own []string
	// accounted holds the ids of the changes that were passed or wholly undone.
	accounted map[string]bool
	missing   string // the latest of the caller's steps whose backup is gone
}

// pickLatest finds the latest of the caller's changes that is not yet undone.
func (j *Journal) pickLatest(ws *workspace.Workspace, req UndoRequest) (visit, []int, error) {
	s := &stepper{Journal: j, ws: ws, req: req, accounted: map[string]bool{}}
	if j.config.Shell == nil && req.Path == "" {
		s.own = j.session.changeIDs()
	}
	// The caller most likely means the change that recovery has just dealt with.
	if s.own == nil && j.session.tookBack.Swap(false) {
		return visit{}, nil, fmt.Errorf("%w: the latest change was interrupted, and has been taken back already. Another undo goes further back", ErrNothingToUndo)
	}
	var refusal error
	for v, err := range j.walk(areaEntries, areaTrash, areaErased) {
		if err != nil {
			return visit{}, nil, err
		}
		picked := s.pass(v)
		switch {
		case len(picked) == 0:
		case s.isCallers(v):
			return v, picked, s.checkNoGap(v.plan.ID)
		case req.Path != "" && !v.inOtherTree(): // Any change of the caller's to it lies under this one.
			return visit{}, nil, notCallers(v)
		case refusal == nil:
			refusal = notCallers(v)
		}
	}
	if id := s.missingAfter(""); id != "" {
		return visit{}, nil, fmt.Errorf("%w: %s", ErrNothingToUndo, missingStep(id))
	}
	if refusal == nil {
		refusal = ErrNothingToUndo
	}
	return visit{}, nil, refusal
}

// pass returns the ops of v that the request covers and that can be undone.
func (s *stepper) pass(v visit) []int {
	if v.plan == nil {
		// It cannot be read, so it may be anyone's.
		if id := filepath.Base(v.dir); s.own == nil && !s.accounted[id] && s.missing == "" {
			s.missing = id
		}
		return nil
	}
	s.accounted[v.plan.ID] = true
	if rev := v.plan.Reverts; rev.Ops == nil && v.commit.Salvaged == nil {
		s.accounted[rev.ID] = true
	}
	picked := v.pending(opsAbout(v.ops(), s.req.Path))
	under := func(o *op) bool { return s.req.Under == "" || workspace.Within(string(o.Path), s.req.Under) }
	if len(picked) == 0 || v.plan.isUndo() || v.commit.rolledBack() || !slices.ContainsFunc(v.ops(), under) || !v.writableIn(s.ws, picked) {
		return nil
	}
	if v.area() != areaErased {
		return picked
	}
	if s.missing == "" && s.isCallers(v) {
		s.missing = v.plan.ID
	}
	return nil
}

func (s *stepper) isCallers(v visit) bool {
	switch {
	case v.inOtherTree():
		return false
	case s.config.Shell != nil:
		return v.plan.Shell
	case v.plan.Session == s.session.token:
		return true
	}
	return s.own == nil && s.session.inherits(v.record)
}

// missingAfter returns a step of the caller's, later than id, whose backup is gone.
func (s *stepper) missingAfter(id string) string {
	for _, own := range slices.Backward(s.own) {
		if own > max(id, s.missing) && !s.accounted[own] {
			return own
		}
	}
	return s.missing
}

// checkNoGap refuses to go back to the change id over one that cannot be undone.
func (s *stepper) checkNoGap(id string) error {
	if missing := s.missingAfter(id); missing != "" {
		return &NeedsIDError{id, fmt.Sprintf("%s. The change before it is %s", missingStep(missing), id)}
	}
	if s.own == nil && id < s.store.forgottenUpTo() {
		return &NeedsIDError{id, fmt.Sprintf("backups made after %s have expired, and an undo does not step over them", id)}
	}
	return nil
}

func missingStep(id string) string {
	return fmt.Sprintf("the backup of %s has expired, been erased or been damaged, and an undo does not step over it", id)
}

func notCallers(v visit) error {
	p := v.plan
	whose := fmt.Sprintf("by another session (%s, pid %d)", p.Program, p.PID)
	if v.inOtherTree() {
		whose = "in another directory that had this path"
	}
	return &NeedsIDError{p.ID, fmt.Sprintf("%v of your own: the latest change here, %s (%s), was made %s", ErrNothingToUndo, p.ID, p.Operation, whose)}
}
