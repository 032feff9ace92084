// Package recovery ends a transaction whose commit stopped part of the way. It
// reads from the disk how far that got, and keeps it or rolls it back.
package recovery

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
)

// An unfinished is a transaction that stopped before it was filed.
type unfinished struct{ *store.Record }

// Run ends the transaction of a process that died, and says how it came out.
// It can be interrupted and run again.
func Run(r *store.Record) (outcome store.Outcome, err error) {
	switch {
	case r.Plan == nil:
		if r.Renames == nil {
			unfinished{r}.findUnnotedTemps()
		}
		err = r.Discard()
	case r.Commit == nil:
		err = unfinished{r}.keepOrRollBack()
	default:
		_, err = r.FileAsEntry()
	}
	switch {
	case r.Commit == nil:
		return store.NotBegun, err
	case r.Commit.HoldsOriginals():
		return store.LeftPartial, err
	}
	return cmp.Or(r.Commit.Outcome, store.Finished), err
}

// RollBack takes back what a commit of this process did before it failed.
func RollBack(r *store.Record) error { return unfinished{r}.rollBack(store.ByFailure) }

// findUnnotedTemps adds the temporary entries whose notes were lost. The transaction
// must have no plan, since nothing of the user's can bear such a name until then.
func (r unfinished) findUnnotedTemps() {
	if len(r.Temps) == 0 {
		return
	}
	first := filepath.Dir(string(r.Temps[0]))
	paths, _ := disk.ListDir(first) // What cannot be listed cannot be deleted.
	for i, name := range paths {
		paths[i] = filepath.Join(first, name)
	}
	for _, dir := range r.Below.List {
		if !r.Below.Holds(filepath.Dir(dir)) {
			_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
				if disk.Hidden(filepath.Base(path), r.TempPrefix()) {
					paths = append(paths, path)
				}
				return nil
			})
		}
	}
	for _, path := range paths {
		if disk.Hidden(filepath.Base(path), r.TempPrefix()) {
			r.Temps = append(r.Temps, store.RawPath(path))
		}
	}
	slices.Sort(r.Temps)
	r.Temps = slices.Compact(r.Temps)
}

// keepOrRollBack ends a transaction that has a plan and no commit mark.
func (r unfinished) keepOrRollBack() error {
	p, err := r.readProgress()
	switch {
	case err != nil:
		return err
	case r.Rollback == "" && p.complete():
		return p.keep(store.Finished)
	case (p.begun() || r.Rollback == store.ByRecovery) && !p.touched():
		return r.rollBack(store.ByRecovery)
	}
	return p.keep(store.LeftPartial)
}

// keep files the ops that were done, if any, as an entry, and leaves the files as they are.
func (p *progress) keep(outcome store.Outcome) error {
	var dirty disk.PathSet
	whole, renames := p.wholeOps()
	loose, err := p.closeUnfinished(renames, &dirty)
	if err != nil {
		return err
	}
	p.renamed = renames
	for _, n := range p.Renames[:renames] {
		dirty.Add(p.now(filepath.Dir(string(n.From))))
		dirty.Add(filepath.Dir(string(n.To)))
	}
	if err := p.secureOriginals(&dirty); err != nil {
		return err
	}
	ops := append(p.doneOps(whole), loose...)
	dirty.Add(p.Dir)
	if err := disk.SyncPaths(dirty.List, 0); err != nil {
		return err
	}
	if len(ops) == 0 {
		return p.Discard()
	}
	c := &store.Commit{Outcome: outcome, Emptied: store.EmptiedBy(ops), RecoveredAt: time.Now().UTC()}
	for _, scrap := range p.scrapsBeside(ops) {
		// A temporary entry may have moved with its directory, or taken its place in the tree.
		if now := p.now(string(scrap)); disk.Hidden(filepath.Base(now), p.TempPrefix()) {
			c.Scraps = append(c.Scraps, store.RawPath(now))
		} else if filepath.Dir(string(scrap)) == p.Dir {
			c.Scraps = append(c.Scraps, scrap)
		}
	}
	for i, n := range p.Renames[:renames] {
		if n.Role == store.RoleScrap {
			c.Scraps = append(c.Scraps, store.RawPath(p.follow(string(n.To), i+1, renames)))
		}
	}
	if outcome != store.Finished {
		c.Salvaged = ops
	}
	return p.MarkAndFile(c)
}

// closeUnfinished deals with the renames from first on, whose op was left half
// done. What they took away goes back if its place is free, and what they brought stays.
func (p *progress) closeUnfinished(first int, dirty *disk.PathSet) (ops []*store.Op, err error) {
	for _, n := range slices.Backward(p.Renames[first:p.renamed]) {
		var o *store.Op
		if n.Role != store.RolePlace {
			if o, err = p.unrename(n, dirty); err != nil {
				return nil, err
			}
		} else if info, err := sys.ByPath.Lstat(string(n.To)); err == nil && !disk.Present(string(n.From)) {
			o = &store.Op{Kind: store.Created, Path: n.To, Mode: info.Mode(), Size: info.Size(), New: n.Digest}
		}
		if o != nil {
			ops = append(ops, o)
		}
	}
	slices.Reverse(ops)
	return ops, nil
}

// secureOriginals leaves each swap done or not, and the originals in the store.
func (p *progress) secureOriginals(dirty *disk.PathSet) error {
	for _, o := range store.WritesOf(p.Plan.Ops) {
		staged, target, slot := p.now(p.StagedPath(o)), p.now(o.Target()), store.SlotPath(p.Dir, o.Slot)
		if err := disk.ResolveSwap(staged, target); err != nil {
			return err
		}
		dirty.Add(filepath.Dir(target))
		if p.written[o.Slot] == notWritten {
			continue
		}
		if disk.Exists(store.KeptPath(p.Dir, o.Slot)) {
			dirty.Add(target)
		} else if o.Temp != "" && disk.Present(staged) {
			if err := disk.CopyOver(staged, slot); err != nil {
				return err
			}
			dirty.Add(slot)
		}
	}
	return nil
}

// doneOps returns the first whole ops and the later writes, less the writes that
// were not done.
func (p *progress) doneOps(whole int) (ops []*store.Op) {
	for i, planned := range p.Plan.Ops {
		o := *planned
		if o.Kind != store.Written {
			if i < whole {
				ops = append(ops, &o)
			}
			continue
		}
		if i >= whole {
			o.Path = store.RawPath(p.now(o.Target()))
		}
		state := p.written[o.Slot]
		if state == notWritten || strings.Contains(string(o.Path), p.TempPrefix()) {
			continue
		}
		if state == misWritten {
			p.describeMisWritten(&o)
		}
		ops = append(ops, &o)
	}
	return ops
}

// describeMisWritten gives o the hashes of what it really replaced and left, so
// that it can be undone. If one cannot be had, the undo will tell.
func (p *progress) describeMisWritten(o *store.Op) {
	kept, target := store.KeptPath(p.Dir, o.Slot), p.now(o.Target())
	if disk.Absent(kept) {
		o.Old, _ = disk.HashIfFile(store.SlotPath(p.Dir, o.Slot))
	} else if ours, _ := disk.IsPartlyOverwritten(target, kept, p.now(p.StagedPath(o))); ours {
		o.New, _ = disk.HashIfFile(target)
	}
}
