package recovery

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// A commit notes little as it goes, so how far a dead one got is read from the
// disk. Its writes come first, in any order: one is done when its staged file has
// given way to the original. Its renames follow in order, and each may carry off
// what the steps before it left, so paths are followed through those that were done.

// A progress says which steps of a plan were done.
type progress struct {
	unfinished
	renamed int // how many renames were done
	// intact is how many of those left what they should. A power cut can lose a
	// rename on one file system and keep a later one on another.
	intact  int
	byFrom  map[store.RawPath][]int // the indexes of the renames
	written map[int]writeState      // by slot
}

type writeState int

const (
	notWritten writeState = iota
	written
	// misWritten is a write that stopped in the middle of the file, or that
	// displaced something other than what had been read.
	misWritten
)

func (r unfinished) readProgress() (*progress, error) {
	p := &progress{unfinished: r, byFrom: map[store.RawPath][]int{}, written: map[int]writeState{}}
	for i, n := range r.Renames {
		p.byFrom[n.From] = append(p.byFrom[n.From], i)
	}
	p.countRenames()
	for p.intact < p.renamed && p.isIntact(p.intact) {
		p.intact++
	}
	for _, o := range store.WritesOf(r.Plan.Ops) {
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
	return whole == len(p.Plan.Ops) && !slices.ContainsFunc(store.WritesOf(p.Plan.Ops), func(o *store.Op) bool { return p.written[o.Slot] != written })
}

func (p *progress) begun() bool {
	return p.renamed > 0 || slices.ContainsFunc(store.WritesOf(p.Plan.Ops), func(o *store.Op) bool { return p.written[o.Slot] != notWritten })
}

// follow returns where the renames from first up to end take what is at path.
func (p *progress) follow(path string, first, end int) string {
	for first < end {
		next := end
		for dir, below := path, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			indexes := p.byFrom[store.RawPath(dir)]
			if at, _ := slices.BinarySearch(indexes, first); at < len(indexes) {
				next = min(next, indexes[at])
			}
		}
		if next < end {
			n := p.Renames[next]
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
	n := p.Renames[i]
	return holdsInode(p.follow(string(n.To), i+1, end), n.Inode)
}

func holdsInode(path string, inode uint64) bool {
	found, err := sys.ByPath.InodeAt(path)
	return err == nil && found == inode
}

// countRenames finds the last rename that shows at its destination, and goes on
// from there through those whose results someone has since replaced.
func (p *progress) countRenames() {
	for i, n := range slices.Backward(p.Renames) {
		if n.ToOwnName() && disk.Present(string(n.To)) || p.arrived(i, i+1) && p.provesArrival(i) {
			p.renamed = i + 1
			break
		}
	}
	for _, n := range p.Renames[p.renamed:] {
		from, to := string(n.From), string(n.To)
		// What was staged can have left its name only by the rename.
		if n.ToOwnName() || disk.Present(from) || !disk.Present(filepath.Dir(from)) || n.Role != store.RolePlace && !disk.Present(to) {
			return
		}
		p.renamed++
	}
}

// provesArrival is false where rename i takes an entry back to a path that it has
// had before, unless everything else is as it would be after that rename.
func (p *progress) provesArrival(i int) bool {
	n := p.Renames[i]
	if !slices.ContainsFunc(p.byFrom[n.To], func(earlier int) bool { return earlier < i && p.Renames[earlier].Inode == n.Inode }) {
		return true
	}
	for earlier := range i {
		if !p.arrived(earlier, i+1) {
			return false
		}
	}
	return true
}

func (p *progress) isIntact(i int) bool {
	n := p.Renames[i]
	if !p.arrived(i, p.renamed) && holdsInode(p.follow(string(n.From), i+1, p.renamed), n.Inode) {
		return false
	}
	if n.Role != store.RoleScrap || n.Digest.IsZero() {
		return true
	}
	// Only the copy will be left, so it must be a true one.
	digest, err := overlay.DigestOnDisk(p.follow(string(n.To), i+1, p.renamed), p.TempPrefix())
	return err == nil && digest == n.Digest
}

// displaced returns where the write o has put the original, if it was done by a swap.
func (p *progress) displaced(o *store.Op) string {
	staged := p.now(p.StagedPath(o))
	for _, path := range []string{staged, staged + disk.AsideSuffix} {
		if disk.Present(path) {
			return path
		}
	}
	return store.SlotPath(p.Dir, o.Slot)
}

func (p *progress) stateOf(o *store.Op) (writeState, error) {
	if disk.Exists(store.KeptPath(p.Dir, o.Slot)) {
		return p.stateInPlace(o)
	}
	displaced := p.displaced(o)
	if holdsInode(displaced, o.Inode) {
		return notWritten, nil
	}
	switch sum, err := disk.HashIfFile(displaced); {
	case errors.Is(err, syscall.ENAMETOOLONG), err == nil && (sum.IsZero() || sum == o.New):
		return notWritten, nil
	case err != nil:
		return notWritten, err
	case sum == o.Old:
		return written, nil
	}
	return misWritten, nil
}

func (p *progress) stateInPlace(o *store.Op) (writeState, error) {
	if _, noted := p.OverwrittenAt[o.Slot]; noted && p.Rollback == "" {
		return written, nil
	}
	// Until the backup is whole, the file is not touched.
	if sum, err := disk.HashFile(store.KeptPath(p.Dir, o.Slot)); err != nil || sum != o.Old {
		return notWritten, err
	}
	switch sum, err := disk.HashIfFile(p.now(o.Target())); {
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
	next, interim := 0, 0
	for i, o := range p.Plan.Ops {
		if o.Kind != store.Written {
			next += p.renamesOf(o, p.Renames[next:])
			if p.Renames == nil && o.Emptied == nil || next > p.intact {
				break
			}
			if store.IsInterimName(o.Path) {
				interim++
			}
			if store.IsInterimName(o.From) {
				interim--
			}
		}
		if interim == 0 {
			ops, renames = i+1, next
		}
	}
	return ops, renames
}

// renamesOf counts the leading renames that carry out o.
func (r unfinished) renamesOf(o *store.Op, renames []store.Rename) int {
	for i, n := range renames {
		var belongs bool
		switch {
		case o.Kind.Gone():
			belongs = n.ToOwnName() && workspace.Within(string(n.From), string(o.Path)) ||
				o.Item != "" && string(n.From) == store.SlotPath(r.Dir, o.Slot)
		case i == 0:
			belongs = true
		case renames[0].Role == store.RolePlace && n.Role == store.RoleScrap: // the original of a copy
			belongs = o.Kind == store.Moved && workspace.Within(string(n.From), string(o.From)) || o.Kind == store.Restored && n.Slot == o.Slot
		}
		if !belongs {
			return i
		}
	}
	return len(renames)
}
