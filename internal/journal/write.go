package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// newFileMode and newDirMode are narrowed by the umask, as for any program.
const (
	newFileMode = 0o666
	newDirMode  = 0o777
)

// Write gives the file at path the content data, creating it and its parents if
// need be. Everything else about an existing file is kept.
//
// Unless old is zero, it is the hash of what the caller read: if the file holds
// anything else, now or at the commit, the result is [ErrChanged]. Writing what
// a file already holds changes nothing.
func (tx *Tx) Write(path string, old edit.Hash, data []byte) error {
	return tx.WriteFrom(path, old, disk.FillWith(data))
}

// Create is Write for a file that must not exist yet.
func (tx *Tx) Create(path string, data []byte) error {
	if err := tx.planner.check(path, workspace.Write); err != nil {
		return err
	}
	return tx.ws.Explain(path, tx.create(path, newFileMode, disk.FillWith(data)))
}

// WriteFrom is Write with the content streamed by fill, which is called at most
// once and may read from tx. The writer is buffered.
func (tx *Tx) WriteFrom(path string, old edit.Hash, fill disk.Filler) error {
	return tx.write(path, basis{hash: old}, fill)
}

// fileClockLag is how far the clock that stamps files may be behind ours.
const fileClockLag = 20 * time.Millisecond

// A basis is the content from which a write was made.
type basis struct {
	hash edit.Hash // zero if any will do
	// justRead says that hash was taken from the disk since the transaction began,
	// so a file that has not changed since then need not be read again.
	justRead bool
	// keepLinks changes all hard links together, even at an ignored path.
	keepLinks bool
}

func (tx *Tx) write(path string, old basis, fill disk.Filler) error {
	if err := tx.planner.check(path, workspace.Write); err != nil {
		return err
	}
	tx.mu.Lock()
	n := tx.view.Find(path)
	tx.mu.Unlock()
	if n.DryRun != nil {
		return tx.ws.Explain(path, tx.rewriteDryRunEntry(path, n.DryRun, old.hash, fill))
	}
	src, info, err := n.Open()
	switch {
	case err == nil:
		defer src.Close()
		err = tx.rewrite(path, overlay.Item{Node: n, Info: info}, src, old, fill)
	case !workspace.IsMissing(err):
	case old.hash.IsZero():
		err = tx.create(path, newFileMode, fill)
	default:
		err = ErrChanged
	}
	return tx.ws.Explain(path, err)
}

// rewrite stages new content for it, a file that is open as src.
func (tx *Tx) rewrite(path string, it overlay.Item, src *os.File, base basis, fill disk.Filler) (err error) {
	old, info := base.hash, it.Info
	if err := sys.CheckWritable(it.Origin, info); err != nil {
		return err
	}
	key, detach := tx.keyForWrite(it, base.keepLinks)
	o := &store.Op{Kind: store.Written, Path: store.RawPath(path), Mode: info.Mode(), Size: info.Size(), Linked: key.Path == ""}
	if it.Origin != path {
		o.Origin = store.RawPath(it.Origin)
	}
	if base.justRead && disk.LastChange(info) < tx.began.Add(-fileClockLag).UnixNano() {
		o.Old = old
	} else if o.Old, err = disk.CopyHashed(nil, src); err != nil {
		return err
	}
	// A hash that fits neither the disk nor the overlay needs no staging to fail.
	if !old.IsZero() && old != o.Old && !tx.hasWritten(key) {
		return ErrChanged
	}
	if err := tx.writers.checkFile(src); err != nil {
		return err
	}
	if o.Write, err = tx.stageOver(o, src, info, detach, fill); err != nil {
		return err
	}
	o.Write.Seen, o.Write.InPlace, o.Write.Detach = info, o.Write.InPlace || o.Linked, detach
	if o.Linked {
		_, o.Links = sys.Identify(it.Origin, info)
	}
	o.New = o.Write.Hash
	return tx.addWrite(key, o, old)
}

func (tx *Tx) hasWritten(key overlay.FileKey) bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.view.Written[key] != nil
}

// addWrite reconciles a staged write with any earlier one to the same file.
func (tx *Tx) addWrite(key overlay.FileKey, o *store.Op, old edit.Hash) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	w, last := o.Write, tx.view.Written[key]
	w.Epoch = tx.epoch
	if last != nil {
		if o.Linked && o.Path != last.Path && old == last.Old && o.New == last.New {
			// The same change, made from the same bytes under another name.
			w.Drop()
			o.Alias, o.Old, o.Slot, o.Temp, o.Write = true, last.Old, last.Slot, "", nil
			tx.planner.ops = append(tx.planner.ops, o)
			tx.epoch++
			return nil
		}
		o.Old, o.Size, w.Stacked = last.New, last.Write.Size, true
	}
	err := tx.usable()
	if err == nil && !old.IsZero() && old != o.Old {
		err = ErrChanged
	}
	switch {
	case err != nil || o.New == o.Old:
		w.Drop()
	case last != nil && last.Write.Epoch == tx.epoch && last.Path == o.Path:
		last.Write.Drop()
		w.Stacked, w.Seen = last.Write.Stacked, last.Write.Seen
		last.New, last.Slot, last.Temp, last.Write = o.New, o.Slot, o.Temp, w
	default:
		tx.planner.ops = append(tx.planner.ops, o)
		tx.view.Put(tx.view.Written, key, o)
		tx.view.OnRewind(func() { o.Write.Drop() })
	}
	return err
}

// stageOver stages the replacement of src, with src's metadata.
func (tx *Tx) stageOver(o *store.Op, src *os.File, info fs.FileInfo, detach bool, fill disk.Filler) (*store.PendingWrite, error) {
	if tx.options.DryRun {
		return stageInMemory(fill)
	}
	vol, err := sys.VolumeOf(src.Name())
	if err != nil {
		return nil, err
	}
	inSteps := false
	tx.mu.Lock()
	if err = tx.usable(); err == nil {
		inSteps, err = tx.staging.placeWrite(o, vol, detach)
	}
	tx.mu.Unlock()
	if err != nil {
		return nil, err
	}
	r, inPlace := tx.staging.record, false
	f, err := sys.ByPath.Create(r.StagedPath(o), disk.PrivateRW)
	if o.Temp != "" && !detach && sys.CannotReplace(err) {
		// The file may be written, but its directory may not.
		o.Temp, inPlace = "", true
		f, err = sys.ByPath.Create(r.StagedPath(o), disk.PrivateRW)
	}
	if err != nil {
		return nil, err
	}
	return fillStaged(f, fill, func(w *store.PendingWrite) {
		w.InSteps = inSteps
		w.InPlace = inPlace || sys.CopyMetadata(f, src, info) != nil
		if w.InPlace && detach {
			// A copy may have a new owner, and must not be written into the original.
			w.InPlace = false
			_ = sys.SetMode(f, info.Mode().Perm())
		}
	})
}

// fillStaged fills the new file f, calls setMetadata and closes f. If
// anything fails, it deletes the file.
func fillStaged(f *os.File, fill disk.Filler, setMetadata func(*store.PendingWrite)) (*store.PendingWrite, error) {
	w := &store.PendingWrite{Content: disk.Content{Path: f.Name()}}
	var err error
	if w.Hash, w.Size, err = disk.FillHashed(f, fill); err == nil {
		setMetadata(w)
		var info fs.FileInfo
		if info, err = f.Stat(); err == nil {
			id, _ := sys.Identify(f.Name(), info)
			w.Inode = id.Inode
		}
	}
	if closeErr := sys.CloseNew(f); err == nil {
		err = closeErr
	}
	if err != nil {
		w.Drop()
		return nil, err
	}
	return w, nil
}

func stageInMemory(fill disk.Filler) (*store.PendingWrite, error) {
	var buf bytes.Buffer
	err := fill(&buf)
	return &store.PendingWrite{Content: disk.Content{Data: buf.Bytes()}, Size: int64(buf.Len()), Hash: edit.Sum(buf.Bytes())}, err
}

// rewriteDryRunEntry writes to a file that a dry run has only pretended to make.
func (tx *Tx) rewriteDryRunEntry(path string, g *overlay.DryRunEntry, old edit.Hash, fill disk.Filler) error {
	if err := disk.RequireRegular(g.Mode); err != nil {
		return err
	}
	current, err := g.Content.CopyTo(nil)
	if err != nil {
		return err
	}
	if !old.IsZero() && old != current {
		return ErrChanged
	}
	w, err := stageInMemory(fill)
	if err != nil {
		return err
	}
	return tx.atomically(path, func() error {
		tx.view.Set(path, overlay.DryRunNode(g.Mode, w.Size, w.Content))
		tx.planner.ops = append(tx.planner.ops, &store.Op{Kind: store.Written, Path: store.RawPath(path), Mode: g.Mode, Size: g.Size, Old: current, New: w.Hash})
		return nil
	})
}

// create stages a new file. It is made in the nearest directory that exists, so
// that it inherits a group and ACL as any file made there would.
func (tx *Tx) create(path string, perm fs.FileMode, fill disk.Filler) error {
	var site site
	err := tx.atomically(path, func() (err error) {
		site, err = tx.planner.siteFor(path)
		return err
	})
	if err != nil {
		return err
	}
	w, err := site.stageFile(perm, fill)
	if err != nil {
		return err
	}
	n := &overlay.Node{Origin: site.temp}
	if tx.options.DryRun {
		n = overlay.DryRunNode(perm, w.Size, w.Content)
	}
	err = tx.atomically(path, func() error {
		if tx.view.Find(site.dir).Origin != site.origin {
			return errors.New("its directory was moved while it was being written")
		}
		if _, err := tx.planner.checkVacant(path); err != nil {
			return err
		}
		tx.staging.stage(site.temp, w.Size)
		return tx.planner.place(site, n, &store.Op{Kind: store.Created, Path: store.RawPath(path), Mode: perm, Size: w.Size, New: w.Hash}, w.Hash)
	})
	if err != nil {
		w.Drop()
	}
	return err
}

func (s site) stageFile(perm fs.FileMode, fill disk.Filler) (*store.PendingWrite, error) {
	if s.temp == "" {
		return stageInMemory(fill)
	}
	f, err := sys.ByPath.Create(s.temp, perm)
	if err != nil {
		return nil, err
	}
	return fillStaged(f, fill, func(*store.PendingWrite) {})
}

// Stage is [Tx.WriteFrom] for a file that has been read from the disk since tx
// began. A file that is reached by two names, and given the same content through
// each, is changed once.
func (tx *Tx) Stage(path string, old edit.Hash, fill disk.Filler) error {
	return tx.write(path, basis{hash: old, justRead: !old.IsZero() && !tx.DryRun()}, fill)
}
