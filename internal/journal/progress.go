package journal

import (
	"errors"
	"slices"
	"syscall"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A commit notes little as it goes, so how far a dead one got is read from the
// disk. Its writes come first, in any order: one is done when its staged file has
// given way to the original. Its renames follow in order, and each may carry off
// what the steps before it left, so paths are followed through those that were done.

// A progress says which steps of a plan were done.
type progress struct {
	*record
	renamed int // how many renames were done
	// sound is how many of those left what they should. A power cut can lose a
	// rename on one file system and keep a later one on another.
	sound   int
	byFrom  map[rawPath][]int  // the indexes of the renames
	written map[int]writeState // by slot
}

type writeState int

const (
	notWritten writeState = iota
	written
	// misWritten is a write that stopped in the middle of the file, or that
	// displaced something other than what had been read.
	misWritten
)

func (r *record) readProgress() (*progress, error) {
	p := &progress{record: r, byFrom: map[rawPath][]int{}, written: map[int]writeState{}}
	for i, n := range r.renames {
		p.byFrom[n.From] = append(p.byFrom[n.From], i)
	}
	p.countRenames()
	for p.sound < p.renamed && p.isSound(p.sound) {
		p.sound++
	}
	for _, o := range writesOf(r.plan.Ops) {
		state, err := p.stateOf(o)
		if err != nil {
			return nil, err
		}
		p.written[o.Slot] = state
	}
	return p, nil
}

// complete reports whether every step was done.
func (p *progress) complete() bool {
	whole, _ := p.wholeOps()
	return whole == len(p.plan.Ops) && !slices.ContainsFunc(writesOf(p.plan.Ops), func(o *op) bool { return p.written[o.Slot] != written })
}

func (p *progress) begun() bool {
	return p.renamed > 0 || slices.ContainsFunc(writesOf(p.plan.Ops), func(o *op) bool { return p.written[o.Slot] != notWritten })
}

// follow returns where the renames from first up to end take what is at path.
func (p *progress) follow(path string, first, end int) string {
	for first < end {
		next := end
		for dir, below := path, ""; dir != below; dir, below = parent(dir), dir {
			indexes := p.byFrom[rawPath(dir)]
			if at, _ := slices.BinarySearch(indexes, first); at < len(indexes) {
				next = min(next, indexes[at])
			}
		}
		if next < end {
			n := p.renames[next]
			path = string(n.To) + path[len(n.From):]
		}
		first = next + 1
	}
	return path
}

// now returns where something is that was at path before any rename.
func (p *progress) now(path string) string { return p.follow(path, 0, p.renamed) }

// arrived reports whether the entry of rename i is where the renames up to end leave it.
func (p *progress) arrived(i, end int) bool {
	n := p.renames[i]
	return holdsInode(p.follow(string(n.To), i+1, end), n.Inode)
}

func holdsInode(path string, inode uint64) bool {
	found, err := sys.ByPath.InodeAt(path)
	return err == nil && found == inode
}

// countRenames finds the last rename that shows at its destination, and goes on
// from there through those whose results someone has since replaced.
func (p *progress) countRenames() {
	for i, n := range slices.Backward(p.renames) {
		if n.toOwnName() && present(string(n.To)) || p.arrived(i, i+1) && p.provesArrival(i) {
			p.renamed = i + 1
			break
		}
	}
	for _, n := range p.renames[p.renamed:] {
		from, to := string(n.From), string(n.To)
		// What was staged can have left its name only by the rename.
		if n.toOwnName() || present(from) || !present(parent(from)) || n.Role != rolePlace && !present(to) {
			return
		}
		p.renamed++
	}
}

// provesArrival is false where rename i takes an entry back to a path that it has
// had before, unless everything else is as it would be after that rename.
func (p *progress) provesArrival(i int) bool {
	n := p.renames[i]
	if !slices.ContainsFunc(p.byFrom[n.To], func(earlier int) bool { return earlier < i && p.renames[earlier].Inode == n.Inode }) {
		return true
	}
	for earlier := range i {
		if !p.arrived(earlier, i+1) {
			return false
		}
	}
	return true
}

// toOwnName reports whether only n can have put anything at its destination.
func (n rename) toOwnName() bool { return n.Role == roleKeep || n.Role == roleScrap }

// present is true only when it is certain that something is at path.
func present(path string) bool {
	_, err := sys.ByPath.Lstat(path)
	return err == nil
}

func (p *progress) isSound(i int) bool {
	n := p.renames[i]
	if !p.arrived(i, p.renamed) && holdsInode(p.follow(string(n.From), i+1, p.renamed), n.Inode) {
		return false
	}
	if n.Role != roleScrap || n.Digest.IsZero() {
		return true
	}
	// Only the copy will be left, so it must be a true one.
	digest, err := digestOnDisk(p.follow(string(n.To), i+1, p.renamed), p.tempPrefix())
	return err == nil && digest == n.Digest
}

// displaced returns where the write o has put the original, if it was done by a swap.
func (p *progress) displaced(o *op) string {
	staged := p.now(p.stagedPath(o))
	for _, path := range []string{staged, staged + asideSuffix} {
		if present(path) {
			return path
		}
	}
	return slotPath(p.dir, o.Slot)
}

func (p *progress) stateOf(o *op) (writeState, error) {
	if exists(keptPath(p.dir, o.Slot)) {
		return p.stateInPlace(o)
	}
	displaced := p.displaced(o)
	if holdsInode(displaced, o.Inode) {
		return notWritten, nil
	}
	switch sum, err := hashIfFile(displaced); {
	case errors.Is(err, syscall.ENAMETOOLONG), err == nil && (sum.IsZero() || sum == o.New):
		return notWritten, nil
	case err != nil:
		return notWritten, err
	case sum == o.Old:
		return written, nil
	}
	return misWritten, nil
}

func (p *progress) stateInPlace(o *op) (writeState, error) {
	if _, noted := p.overwritten[o.Slot]; noted && p.rollback == "" {
		return written, nil
	}
	// Until the backup is whole, the file is not touched.
	if sum, err := hashFile(keptPath(p.dir, o.Slot)); err != nil || sum != o.Old {
		return notWritten, err
	}
	switch sum, err := hashIfFile(p.now(o.target())); {
	case err != nil || sum == o.Old:
		return notWritten, err
	case sum == o.New:
		return written, nil
	}
	return misWritten, nil
}

// wholeOps counts the leading ops whose renames were all done, and those renames.
// It does not stop between the halves of a move that goes by way of a third name.
func (p *progress) wholeOps() (ops, renames int) {
	next, parked := 0, 0
	for i, o := range p.plan.Ops {
		if o.Kind != Written {
			next += p.renamesOf(o, p.renames[next:])
			if p.renames == nil && o.Hollow == nil || next > p.sound {
				break
			}
			if isParked(o.Path) {
				parked++
			}
			if isParked(o.From) {
				parked--
			}
		}
		if parked == 0 {
			ops, renames = i+1, next
		}
	}
	return ops, renames
}

// renamesOf counts the leading renames that carry out o.
func (r *record) renamesOf(o *op, renames []rename) int {
	for i, n := range renames {
		var belongs bool
		switch {
		case o.Kind.Gone():
			belongs = n.toOwnName() && workspace.Within(string(n.From), string(o.Path)) ||
				o.Item != "" && string(n.From) == slotPath(r.dir, o.Slot)
		case i == 0:
			belongs = true
		case renames[0].Role == rolePlace && n.Role == roleScrap: // the original of a copy
			belongs = o.Kind == Moved && workspace.Within(string(n.From), string(o.From)) || o.Kind == Restored && n.Slot == o.Slot
		}
		if !belongs {
			return i
		}
	}
	return len(renames)
}
