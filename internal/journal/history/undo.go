package history

import (
	"context"
	"fmt"
	"slices"

	"fsu/internal/journal"
	"fsu/internal/journal/internal/store"
	"fsu/internal/workspace"
)

// An UndoRequest picks what to undo.
//
// With an ID it is that entry, even one that is itself an undo. Otherwise it is
// the caller's latest change not yet undone, to Path or under Under if one is
// set. A command's changes are those of every command. A server's are its own
// and, for a Path or while it has none, those of servers that ended before it started.
type UndoRequest struct {
	ID     string
	Path   string // undo only what was done to this path
	Under  string // a directory
	Force  bool   // go ahead over later changes, which are backed up, and with an ID in another tree
	DryRun bool
	// Then, if set, may stage more in the undo's transaction before its commit.
	Then func(*journal.Tx)
}

// An Undone says what an undo did. Undoing Result.ID redoes the change.
type Undone struct {
	journal.Result
	journal.Reverted
	Entry Entry // what was undone
}

// Undo reverts one entry, or its part about one path, in a new transaction.
func (h *History) Undo(ctx context.Context, ws *workspace.Workspace, req UndoRequest) (Undone, error) {
	if req.Path != "" {
		if err := ws.Check(req.Path, workspace.Write); err != nil {
			return Undone{}, err
		}
	}
	tx, err := h.Begin(ctx, ws, journal.Options{Operation: "undo", DryRun: req.DryRun, Lock: true})
	if err != nil {
		return Undone{}, err
	}
	defer tx.Abort()
	var search *undoSearch
	var v visit
	var picked []int
	if req.ID != "" {
		v, picked, err = h.pickByID(ws, req)
	} else {
		search, v, picked, err = h.pickLatest(ws, req)
	}
	if err != nil {
		return Undone{}, err
	}
	var done Undone
	if done.Reverted, err = tx.Revert(v.Record, picked, req.Force); err != nil {
		return Undone{}, err
	}
	if req.Then != nil {
		req.Then(tx)
	}
	done.Entry, _ = h.entry(ws, v)
	done.Result, err = tx.Commit()
	if search != nil && done.ID != "" {
		search.saveAfter(v, done.ID)
	}
	return done, err
}

func (h *History) pickByID(ws *workspace.Workspace, req UndoRequest) (visit, []int, error) {
	r, err := h.load(ws, req.ID)
	if err != nil {
		return visit{}, nil, err
	}
	picked := opsAbout(r.Ops(), req.Path)
	if len(picked) == 0 {
		return visit{}, nil, ws.Explain(req.Path, fmt.Errorf("%w in backup %s", ErrNoEntry, req.ID))
	}
	if !mayUndo(ws, r, picked) {
		return visit{}, nil, fmt.Errorf("backup %s also changed paths that may not be written from here; restore its files one by one", req.ID)
	}
	if r.InOtherTree() && !req.Force {
		return visit{}, nil, fmt.Errorf("cannot undo %s: %w", req.ID, ErrOtherTree)
	}
	return newVisit(r, nil), picked, nil
}

// pending returns those of the picked ops that have not been undone.
func (v visit) pending(picked []int) []int {
	return slices.DeleteFunc(slices.Clone(picked), func(i int) bool { return v.undone[i] })
}

func mayUndo(ws *workspace.Workspace, r *store.Record, picked []int) bool {
	return !slices.ContainsFunc(picked, func(i int) bool { return !allows(ws, r.Ops()[i], workspace.Write) })
}

// opsAbout returns the indexes of the ops on path and on the paths that moves
// tie to it, which cannot be undone apart. An empty path picks them all.
func opsAbout(ops []*store.Op, path string) []int {
	tied := map[store.RawPath]bool{store.RawPath(path): true}
	if path != "" {
		moves := map[store.RawPath][]store.RawPath{}
		for _, o := range ops {
			if o.Kind == store.Moved {
				moves[o.From], moves[o.Path] = append(moves[o.From], o.Path), append(moves[o.Path], o.From)
			}
		}
		for queue := []store.RawPath{store.RawPath(path)}; len(queue) > 0; queue = queue[1:] {
			for _, other := range moves[queue[0]] {
				if !tied[other] {
					tied[other], queue = true, append(queue, other)
				}
			}
		}
	}
	var picked []int
	for i, o := range ops {
		if path == "" || tied[o.Path] {
			picked = append(picked, i)
		}
	}
	return picked
}
