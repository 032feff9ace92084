package journal

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/sys"
)

// settleInterrupted ends a transaction that has a plan and no commit mark. It
// can be interrupted and run again.
func (r *record) settleInterrupted() error {
	p, err := r.readProgress()
	switch {
	case err != nil:
		return err
	case r.rollback == "" && p.complete():
		return p.keep(Finished)
	case (p.begun() || r.rollback == byRecovery) && !p.touched():
		return r.rollBack(byRecovery)
	}
	return p.keep(LeftPartial)
}

// keep files the ops that were done, if any, as an entry, and leaves the files as they are.
func (p *progress) keep(outcome Outcome) error {
	var dirty pathSet
	whole, renames := p.wholeOps()
	loose, err := p.closeUnfinished(renames, &dirty)
	if err != nil {
		return err
	}
	p.renamed = renames
	for _, n := range p.renames[:renames] {
		dirty.add(p.now(parent(string(n.From))))
		dirty.add(parent(string(n.To)))
	}
	if err := p.secureOriginals(&dirty); err != nil {
		return err
	}
	ops := append(p.doneOps(whole), loose...)
	dirty.add(p.dir)
	if err := syncPaths(dirty.list, 0); err != nil {
		return err
	}
	if len(ops) == 0 {
		return p.discard()
	}
	c := &commit{Outcome: outcome, Settled: time.Now().UTC()}
	for _, scrap := range p.scrapsBeside(ops) {
		// A temporary entry may have moved with its directory, or taken its place in the tree.
		if now := p.now(string(scrap)); hidden(filepath.Base(now), p.tempPrefix()) {
			c.Scraps = append(c.Scraps, rawPath(now))
		} else if parent(string(scrap)) == p.dir {
			c.Scraps = append(c.Scraps, scrap)
		}
	}
	for i, n := range p.renames[:renames] {
		if n.Role == roleScrap {
			c.Scraps = append(c.Scraps, rawPath(p.follow(string(n.To), i+1, renames)))
		}
	}
	for _, o := range ops {
		c.Hollow = append(c.Hollow, o.Hollow...)
	}
	if outcome != Finished {
		c.Salvaged = ops
	}
	return p.markAndFile(c)
}

// closeUnfinished deals with the renames from first on, whose op was left half
// done. What they took away goes back if its place is free, and what they brought stays.
func (p *progress) closeUnfinished(first int, dirty *pathSet) (ops []*op, err error) {
	for _, n := range slices.Backward(p.renames[first:p.renamed]) {
		var o *op
		if n.Role != rolePlace {
			if o, err = p.unrename(n, dirty); err != nil {
				return nil, err
			}
		} else if info, err := sys.ByPath.Lstat(string(n.To)); err == nil && !present(string(n.From)) {
			o = &op{Kind: Created, Path: n.To, Mode: info.Mode(), Size: info.Size(), New: n.Digest}
		}
		if o != nil {
			ops = append(ops, o)
		}
	}
	slices.Reverse(ops)
	return ops, nil
}

// secureOriginals leaves each swap done or not, and the originals in the store.
func (p *progress) secureOriginals(dirty *pathSet) error {
	for _, o := range writesOf(p.plan.Ops) {
		staged, target, slot := p.now(p.stagedPath(o)), p.now(o.target()), slotPath(p.dir, o.Slot)
		if err := settleSwap(staged, target); err != nil {
			return err
		}
		dirty.add(parent(target))
		if p.written[o.Slot] == notWritten {
			continue
		}
		if exists(keptPath(p.dir, o.Slot)) {
			dirty.add(target)
		} else if o.Temp != "" && present(staged) {
			if err := copyOver(staged, slot); err != nil {
				return err
			}
			dirty.add(slot)
		}
	}
	return nil
}

// copyOver is backUp for a slot that may hold an earlier copy, or part of one.
func copyOver(from, slot string) error {
	err := removeTree(slot)
	if err == nil {
		_, err = backUp(from, slot)
	}
	return err
}

// doneOps returns the first whole ops and the later writes, less the writes that
// were not done.
func (p *progress) doneOps(whole int) (ops []*op) {
	for i, planned := range p.plan.Ops {
		o := *planned
		if o.Kind != Written {
			if i < whole {
				ops = append(ops, &o)
			}
			continue
		}
		if i >= whole {
			o.Path = rawPath(p.now(o.target()))
		}
		state := p.written[o.Slot]
		if state == notWritten || strings.Contains(string(o.Path), p.tempPrefix()) {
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
func (p *progress) describeMisWritten(o *op) {
	kept, target := keptPath(p.dir, o.Slot), p.now(o.target())
	if absent(kept) {
		o.Old, _ = hashIfFile(slotPath(p.dir, o.Slot))
	} else if ours, _ := isBlend(target, kept, p.now(p.stagedPath(o))); ours {
		o.New, _ = hashIfFile(target)
	}
}

// fileRolledBack keeps the new contents of a transaction that has been rolled
// back, in an entry that looks like its undo. Undoing that makes the change.
func (r *record) fileRolledBack() error {
	temps := map[string]string{} // by base name
	for _, temp := range r.temps {
		temps[filepath.Base(string(temp))] = string(temp)
	}
	staged, renames := map[*op]string{}, r.renames
	for _, o := range r.plan.Ops {
		if o.Kind != Written && len(renames) > 0 {
			staged[o] = temps[filepath.Base(string(renames[0].From))]
			renames = renames[r.renamesOf(o, renames):]
		}
	}
	lastSlot := 0
	for _, o := range r.plan.Ops {
		lastSlot = max(lastSlot, o.Slot)
	}
	var ops []*op
	unsynced := []string{r.dir}
	for _, o := range slices.Backward(r.plan.Ops) {
		back := o.inverse()
		if back == nil {
			continue
		}
		source := string(o.Temp)
		if back.Kind == Removed {
			lastSlot++
			back.Slot, source = lastSlot, staged[o]
		}
		if back.Kind == Removed && source == "" {
			continue // Without the list of renames it was never in the tree.
		}
		copies, err := r.keepStaged(back, source)
		if isGone(err) {
			continue
		} else if err != nil {
			return err
		}
		ops, unsynced = append(ops, back), append(unsynced, copies...)
	}
	if ops == nil {
		return r.discard()
	}
	if err := syncPaths(unsynced, 0); err != nil {
		return err
	}
	return r.markAndFile(&commit{Outcome: RolledBack, Settled: time.Now().UTC(), Salvaged: ops, Scraps: r.scrapsBeside(ops)})
}

// inverse returns the op that an undo of o would record, less the slot of what it
// removes. It is nil for a return from a backup, which is still in its own entry.
func (o *op) inverse() *op {
	back := &op{Path: o.Path, Mode: o.Mode, Size: o.Size}
	switch {
	case o.Kind == Written:
		back.Kind, back.Old, back.New = Written, o.New, o.Old
		back.Slot, back.Linked, back.Alias = o.Slot, o.Linked, o.Alias
	case o.Kind == Moved:
		back.Kind, back.Path, back.From = Moved, o.From, o.Path
	case o.Kind.Gone():
		back.Kind = Restored
	case o.Kind != Restored:
		back.Kind = Removed
	case o.Item != "":
		back.Kind, back.Item = Trashed, o.Item
	default:
		return nil
	}
	return back
}

// keepStaged copies to the slot of o what was staged at temp, and returns what is
// to be synced. What was staged in the store is in its slot already.
func (r *record) keepStaged(o *op, temp string) (unsynced []string, err error) {
	slot := slotPath(r.dir, o.Slot)
	if o.Kind == Removed {
		return r.copyToSlot(temp, o.Slot)
	}
	if o.Kind != Written || o.Alias {
		return nil, nil
	}
	if temp != "" {
		unsynced, err = []string{slot}, copyOver(temp, slot)
	}
	info, statErr := os.Lstat(slot)
	if statErr == nil {
		o.Size = info.Size()
	}
	return unsynced, cmp.Or(err, statErr)
}
