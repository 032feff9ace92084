package journal

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// newFileMode and newDirMode are narrowed by the umask, as for any program.
const (
	newFileMode = 0o666
	newDirMode  = 0o777
)

// A pendingWrite is the staged content of a file, until it is committed.
type pendingWrite struct {
	content content
	size    int64
	hash    edit.Hash
	inode   uint64
	seen    fs.FileInfo // the target, when this was staged
	inPlace bool        // a rename would split links, or lose an owner or attribute
	stacked bool        // an earlier op writes the same file
	detach  bool        // the file's other hard links keep the old content
	inSteps bool        // the file system's exchange is not to be trusted
	epoch   int
}

// A fileKey tells files apart: by identity if they have several names, and by
// path otherwise, since some file systems make up their inode numbers.
type fileKey struct {
	id   sys.FileID
	path string
}

func keyOf(it item) fileKey {
	if id, links := sys.Identify(it.origin, it.info); links > 1 {
		return fileKey{id: id}
	}
	return fileKey{path: it.origin}
}

// Write gives the file at path the content data, creating it and its parents if
// need be. Everything else about an existing file is kept.
//
// Unless old is zero, it is the hash of what the caller read: if the file holds
// anything else, now or at the commit, the result is [ErrChanged]. Writing what
// a file already holds changes nothing.
func (tx *Tx) Write(path string, old edit.Hash, data []byte) error {
	return tx.WriteFrom(path, old, fillWith(data))
}

// Create is Write for a file that must not exist yet.
func (tx *Tx) Create(path string, data []byte) error {
	if err := tx.check(path, workspace.Write); err != nil {
		return err
	}
	return tx.ws.Explain(path, tx.create(path, newFileMode, fillWith(data)))
}

// A filler writes the content of a file.
type filler = func(io.Writer) error

func fillWith(data []byte) filler {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteFrom is Write with the content streamed by fill, which is called at most
// once and may read from tx. The writer is buffered.
func (tx *Tx) WriteFrom(path string, old edit.Hash, fill filler) error {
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

func (tx *Tx) write(path string, old basis, fill filler) error {
	if err := tx.check(path, workspace.Write); err != nil {
		return err
	}
	tx.mu.Lock()
	n := tx.find(path)
	tx.mu.Unlock()
	if n.ghost != nil {
		return tx.ws.Explain(path, tx.rewriteGhost(path, n.ghost, old.hash, fill))
	}
	src, info, err := n.open()
	switch {
	case err == nil:
		defer src.Close()
		err = tx.rewrite(path, item{node: n, info: info}, src, old, fill)
	case !workspace.IsMissing(err):
	case old.hash.IsZero():
		err = tx.create(path, newFileMode, fill)
	default:
		err = ErrChanged
	}
	return tx.ws.Explain(path, err)
}

// rewrite stages new content for it, a file that is open as src.
func (tx *Tx) rewrite(path string, it item, src *os.File, base basis, fill filler) (err error) {
	old, info := base.hash, it.info
	if err := sys.CheckWritable(it.origin, info); err != nil {
		return err
	}
	key, detach := tx.keyForWrite(it, base.keepLinks)
	o := &op{Kind: Written, Path: rawPath(path), Mode: info.Mode(), Size: info.Size(), Linked: key.path == ""}
	if it.origin != path {
		o.Origin = rawPath(it.origin)
	}
	if base.justRead && lastChange(info) < tx.began.Add(-fileClockLag).UnixNano() {
		o.Old = old
	} else if o.Old, err = copyHashed(nil, src); err != nil {
		return err
	}
	// A hash that fits neither the disk nor the overlay needs no staging to fail.
	if !old.IsZero() && old != o.Old && !tx.hasWritten(key) {
		return ErrChanged
	}
	if err := tx.awaitNoWriter(src); err != nil {
		return err
	}
	if o.write, err = tx.stageOver(o, src, info, detach, fill); err != nil {
		return err
	}
	o.write.seen, o.write.inPlace, o.write.detach = info, o.write.inPlace || o.Linked, detach
	if o.Linked {
		_, o.links = sys.Identify(it.origin, info)
	}
	o.New = o.write.hash
	return tx.addWrite(key, o, old)
}

func (tx *Tx) hasWritten(key fileKey) bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.written[key] != nil
}

// addWrite reconciles a staged write with any earlier one to the same file.
func (tx *Tx) addWrite(key fileKey, o *op, old edit.Hash) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	w, last := o.write, tx.written[key]
	w.epoch = tx.epoch
	if last != nil {
		if o.Linked && o.Path != last.Path && old == last.Old && o.New == last.New {
			// The same change, made from the same bytes under another name.
			w.drop()
			o.Alias, o.Old, o.Slot, o.Temp, o.write = true, last.Old, last.Slot, "", nil
			tx.ops = append(tx.ops, o)
			tx.epoch++
			return nil
		}
		o.Old, o.Size, w.stacked = last.New, last.write.size, true
	}
	err := tx.usable()
	if err == nil && !old.IsZero() && old != o.Old {
		err = ErrChanged
	}
	switch {
	case err != nil || o.New == o.Old:
		w.drop()
	case last != nil && last.write.epoch == tx.epoch && last.Path == o.Path:
		last.write.drop()
		w.stacked, w.seen = last.write.stacked, last.write.seen
		last.New, last.Slot, last.Temp, last.write = o.New, o.Slot, o.Temp, w
	default:
		tx.ops = append(tx.ops, o)
		tx.put(tx.written, key, o)
		tx.rewind = append(tx.rewind, func() { o.write.drop() })
	}
	return err
}

// drop deletes staged content that is no longer wanted.
func (w *pendingWrite) drop() {
	if w.content.path != "" {
		_ = os.Remove(w.content.path)
	}
}

// stageOver stages the replacement of src, with src's metadata.
func (tx *Tx) stageOver(o *op, src *os.File, info fs.FileInfo, detach bool, fill filler) (*pendingWrite, error) {
	if tx.options.DryRun {
		return stageInMemory(fill)
	}
	vol, err := sys.VolumeOf(src.Name())
	if err != nil {
		return nil, err
	}
	if err := tx.placeWrite(o, vol, detach); err != nil {
		return nil, err
	}
	inSteps, err := tx.exchangeIsFalse(o, vol)
	if err != nil {
		return nil, err
	}
	r, inPlace := tx.record, false
	f, err := sys.ByPath.Create(r.stagedPath(o), privateRW)
	if o.Temp != "" && !detach && sys.CannotReplace(err) {
		// The file may be written, but its directory may not.
		o.Temp, inPlace = "", true
		f, err = sys.ByPath.Create(r.stagedPath(o), privateRW)
	}
	if err != nil {
		return nil, err
	}
	return fillStaged(f, fill, func(w *pendingWrite) {
		w.inSteps = inSteps
		w.inPlace = inPlace || sys.CopyMetadata(f, src, info) != nil
		if w.inPlace && detach {
			// A copy may have a new owner, and must not be written into the original.
			w.inPlace = false
			_ = sys.SetMode(f, info.Mode().Perm())
		}
	})
}

// placeWrite decides where o is staged. Its slot is best: the tree sees no
// temporary file, and one exchange both installs the new content and files the old.
// A file that is detached cannot be its own backup, since its other names can change it.
func (tx *Tx) placeWrite(o *op, vol sys.Volume, detach bool) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.usable(); err != nil {
		return err
	}
	if err := tx.open(); err != nil {
		return err
	}
	o.Slot = tx.newSlot()
	if o.Linked || sys.CanCopyACLs && vol == tx.volume && !detach {
		return nil
	}
	temp, err := tx.newTemp(filepath.Dir(o.target()))
	o.Temp = rawPath(temp)
	return err
}

// fillStaged fills the new file f, calls adorn and closes f. If anything
// fails, it deletes the file.
func fillStaged(f *os.File, fill filler, adorn func(*pendingWrite)) (*pendingWrite, error) {
	w := &pendingWrite{content: content{path: f.Name()}}
	var err error
	if w.hash, w.size, err = fillHashed(f, fill); err == nil {
		adorn(w)
		var info fs.FileInfo
		if info, err = f.Stat(); err == nil {
			id, _ := sys.Identify(f.Name(), info)
			w.inode = id.Inode
		}
	}
	if closeErr := sys.CloseNew(f); err == nil {
		err = closeErr
	}
	if err != nil {
		w.drop()
		return nil, err
	}
	return w, nil
}

func stageInMemory(fill filler) (*pendingWrite, error) {
	var buf bytes.Buffer
	err := fill(&buf)
	return &pendingWrite{content: content{data: buf.Bytes()}, size: int64(buf.Len()), hash: edit.Sum(buf.Bytes())}, err
}

func (w *pendingWrite) ghost(mode fs.FileMode) *node {
	return &node{ghost: &ghost{mode: mode, size: w.size, content: w.content}}
}

func (tx *Tx) rewriteGhost(path string, g *ghost, old edit.Hash, fill filler) error {
	if err := requireRegular(g.mode); err != nil {
		return err
	}
	current, err := g.content.hash()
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
		tx.set(path, w.ghost(g.mode))
		tx.ops = append(tx.ops, &op{Kind: Written, Path: rawPath(path), Mode: g.mode, Size: g.size, Old: current, New: w.hash})
		return nil
	})
}

// create stages a new file. It is made in the nearest directory that exists, so
// that it inherits a group and ACL as any file made there would.
func (tx *Tx) create(path string, perm fs.FileMode, fill filler) error {
	var site site
	err := tx.atomically(path, func() (err error) {
		site, err = tx.siteFor(path)
		return err
	})
	if err != nil {
		return err
	}
	w, err := site.stageFile(perm, fill)
	if err != nil {
		return err
	}
	n := &node{origin: site.temp}
	if tx.options.DryRun {
		n = w.ghost(perm)
	}
	err = tx.atomically(path, func() error {
		if tx.find(site.dir).origin != site.origin {
			return errors.New("its directory was moved while it was being written")
		}
		if _, err := tx.vacant(path); err != nil {
			return err
		}
		tx.stage(site.temp, w.size)
		return tx.place(site, n, &op{Kind: Created, Path: rawPath(path), Mode: perm, Size: w.size, New: w.hash}, w.hash)
	})
	if err != nil {
		w.drop()
	}
	return err
}

func (s site) stageFile(perm fs.FileMode, fill filler) (*pendingWrite, error) {
	if s.temp == "" {
		return stageInMemory(fill)
	}
	f, err := sys.ByPath.Create(s.temp, perm)
	if err != nil {
		return nil, err
	}
	return fillStaged(f, fill, func(*pendingWrite) {})
}

// Stage is [Tx.WriteFrom] for a file that has been read from the disk since tx
// began. A file that is reached by two names, and given the same content through
// each, is changed once.
func (tx *Tx) Stage(path string, old edit.Hash, fill filler) error {
	return tx.write(path, basis{hash: old, justRead: !old.IsZero() && !tx.DryRun()}, fill)
}
