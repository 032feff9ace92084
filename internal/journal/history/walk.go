package history

import (
	"slices"
	"sync"

	"fsu/internal/journal/internal/store"
)

// A walker goes back through the records of a store, newest first.
type walker struct {
	records    *recordCache
	dirs       []string                     // those yet to visit, oldest first
	reversions map[string][]store.Reversion // those seen so far, by the id of what they revert
}

func (h *History) walk(areas ...string) (*walker, error) {
	dirs, err := h.Store().List(areas...)
	slices.Reverse(dirs)
	return &walker{&h.records, dirs, map[string][]store.Reversion{}}, err
}

// all yields the records that are left. One that cannot be read has no plan.
func (w *walker) all(yield func(visit) bool) {
	for len(w.dirs) > 0 {
		dir := w.dirs[len(w.dirs)-1]
		w.dirs = w.dirs[:len(w.dirs)-1]
		v := visit{Record: &store.Record{Dir: dir}}
		if r, err := w.records.load(dir); err == nil {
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

// A full cache takes about 5 MB.
const maxCachedRecords, maxCachedSize = 4096, 4096

// A recordCache saves listings from reading small records again. The record of
// an entry never changes, and no id is given out twice.
type recordCache struct {
	mu    sync.Mutex
	byDir map[string]*store.Record
}

func (c *recordCache) load(dir string) (r *store.Record, err error) {
	c.mu.Lock()
	r = c.byDir[dir]
	c.mu.Unlock()
	if r != nil {
		return r, nil
	}
	r, err = store.LoadEntry(dir)
	if err == nil && r.Size <= maxCachedSize {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.byDir == nil || len(c.byDir) == maxCachedRecords {
			c.byDir = map[string]*store.Record{}
		}
		c.byDir[dir] = r
	}
	return r, err
}
