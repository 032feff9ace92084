package history

import (
	"slices"

	"fsu/internal/journal/internal/store"
)

// A walker goes back through the records of a store, newest first.
type walker struct {
	dirs       []string                     // those yet to visit, oldest first
	reversions map[string][]store.Reversion // those seen so far, by the id of what they revert
}

func (h *History) walk(areas ...string) (*walker, error) {
	dirs, err := h.Store().List(areas...)
	slices.Reverse(dirs)
	return &walker{dirs, map[string][]store.Reversion{}}, err
}

// all yields the records that are left. One that cannot be read has no plan.
func (w *walker) all(yield func(visit) bool) {
	for len(w.dirs) > 0 {
		dir := w.dirs[len(w.dirs)-1]
		w.dirs = w.dirs[:len(w.dirs)-1]
		v := visit{Record: &store.Record{Dir: dir}}
		if r, err := store.LoadEntry(dir); err == nil {
			if rev := r.Plan.Reverts; rev.ID != "" && r.Commit.Salvaged == nil {
				w.reversions[rev.ID] = append(w.reversions[rev.ID], rev)
			}
			v = newVisit(r, w.reversions[r.Plan.ID])
		}
		if !yield(v) {
			return
		}
	}
}

// readable passes over a record that cannot be read. Asking for that one by id gives the reason.
func (w *walker) readable(yield func(visit) bool) {
	w.all(func(v visit) bool { return v.Plan == nil || yield(v) })
}

// A visit is one step of a walk back through the store.
type visit struct {
	*store.Record
	undone    []bool // by op
	allUndone bool   // all of it is undone
}

func newVisit(r *store.Record, reversions []store.Reversion) visit {
	v := visit{Record: r, undone: make([]bool, len(r.Ops()))}
	for _, rev := range reversions {
		if rev.Ops == nil {
			v.undone = slices.Repeat([]bool{true}, len(v.undone))
		}
		for _, i := range rev.Ops {
			if 0 <= i && i < len(v.undone) {
				v.undone[i] = true
			}
		}
	}
	v.allUndone = len(reversions) > 0 && !slices.Contains(v.undone, false)
	return v
}
