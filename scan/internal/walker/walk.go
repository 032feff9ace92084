// Package walker applies a scope to the disk.
//
// It offers the steps of a walk (open a root, list a directory, enter a child)
// and leaves their scheduling to the caller, so that the search, the listing and
// the tree in memory all leave out the same files.
package walker

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"fsu/internal/text"
	"fsu/scan/ignore"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// maxDepth bounds the nesting of directories, since the paths of a chain take
// memory that grows with its square. No path that a system accepts is deeper.
const maxDepth = 4096

const separator = string(filepath.Separator)

// A Walker applies one Scope.
type Walker struct {
	scope  *walk.Scope
	filter *ignore.Filter
}

// New compiles the scope's rules.
func New(scope *walk.Scope) (*Walker, error) {
	filter, err := ignore.New(scope.Rules)
	if err != nil {
		return nil, err
	}
	return &Walker{scope, filter}, nil
}

// A Dir is an open directory in scope. It is closed by its last Release.
type Dir struct {
	// Handle opens the directory's entries.
	Handle fsys.Dir
	// Prefix starts the reported path of each entry, and Rel its
	// slash-separated path below the root. Each is empty or ends in a separator.
	Prefix, Rel string
	// Abs is the absolute path of a root.
	Abs string
	// Rules is ready after Select.
	Rules *ignore.Dir

	// Omitted, if set, is given all that Select would offer to the scope's Omissions.
	Omitted *[]walk.Omission

	walker *Walker
	parent *Dir
	anchor *Dir // see openLevels
	depth  int
	id     fsys.ID // set only when the scope needs it
	users  atomic.Int32
	loaded bool // its own ignore files are in Rules
	// confined is set below a root that no link may lead out of: one that came open,
	// or any under a ceiling, so that an index of such a root has the same rules.
	confined bool
}

// KindOf tells what a root that is not a stream names.
func KindOf(r walk.Root) (fsys.Kind, error) {
	var info fs.FileInfo
	var err error
	if r.File != nil {
		info, err = r.File.Stat()
	} else {
		info, err = os.Stat(cmp.Or(r.Path, "."))
	}
	if err != nil {
		return fsys.Special, err
	}
	return kindOf(info), nil
}

func kindOf(info fs.FileInfo) fsys.Kind {
	switch {
	case info.IsDir():
		return fsys.Directory
	case info.Mode().IsRegular():
		return fsys.Regular
	}
	return fsys.Special
}

func absolute(r walk.Root) (string, error) {
	if r.Abs != "" {
		return r.Abs, nil
	}
	return filepath.Abs(r.Path)
}

// Open opens a root that is a directory, and reports the rules above it that
// it could not read. The result is nil if the root itself could not be.
func (w *Walker) Open(root walk.Root, report func(error)) *Dir {
	d := &Dir{Prefix: prefixOf(root.Path), walker: w, confined: root.File != nil || w.hasCeiling()}
	var err error
	d.Abs, err = absolute(root)
	if err == nil && root.File != nil {
		d.Handle, err = fsys.DirOf(root.File)
	} else if err == nil {
		d.Handle, err = fsys.WorkingDir().OpenDir(cmp.Or(root.Path, "."), true)
	}
	if err == nil {
		err = d.identify()
	}
	if err != nil {
		report(&fs.PathError{Op: "open", Path: cmp.Or(root.Path, "."), Err: err})
		return nil
	}
	var problems []error
	d.Rules, problems = w.filter.StartAs(d.Abs, cmp.Or(root.Abs, root.Path))
	for _, err := range problems {
		report(err)
	}
	return d
}

func (w *Walker) hasCeiling() bool { return w.scope.Rules.Ceiling != "" }

// prefixOf returns what goes before a name in the directory at path.
func prefixOf(path string) string {
	// C: is the working directory on that drive, and C:\ its top.
	bareDrive := len(path) == len("C:") && path == filepath.VolumeName(path)
	if path == "" || bareDrive || os.IsPathSeparator(path[len(path)-1]) {
		return path
	}
	return path + separator
}

// Resume takes over the handle of a directory that an earlier walk selected
// from, with the rules that it had then. Paths are reported from the root, and
// the scope must not follow links or limit depth.
func (w *Walker) Resume(handle fsys.Dir, rel string, rules *ignore.Dir) *Dir {
	d := &Dir{Handle: handle, Prefix: rel, Rel: rel, Rules: rules, walker: w, loaded: true, confined: w.hasCeiling()}
	d.users.Store(1)
	return d
}

// Enter opens a subdirectory that Select kept. The result is nil if it could
// not be opened, which is reported, or turns out to be out of scope.
func (d *Dir) Enter(name string, report func(error)) *Dir {
	child := &Dir{Prefix: d.Prefix + name + separator, walker: d.walker, parent: d, depth: d.depth + 1, confined: d.confined}
	child.Rel = child.Prefix
	if d.Rel != d.Prefix || separator != "/" {
		child.Rel = d.Rel + name + "/"
	}
	var err error
	if child.depth > maxDepth {
		err = fmt.Errorf("nested more than %d directories deep", maxDepth)
	} else if child.Handle, err = d.Handle.OpenDir(name, d.Follows()); err == nil {
		err = child.identify()
	}
	if err != nil {
		report(&fs.PathError{Op: "open", Path: d.Prefix + name, Err: err})
		return nil
	}
	if d.walker.scope.OneFileSystem && child.id.Device != d.id.Device {
		child.Release()
		return nil
	}
	child.anchorBelow(d)
	child.Rules = d.Rules.Child(name)
	return child
}

// identify takes ownership of the handle, and closes it on failure.
func (d *Dir) identify() error {
	d.users.Store(1)
	if scope := d.walker.scope; !scope.Follow && !scope.OneFileSystem {
		return nil
	}
	info, err := d.Handle.Info()
	d.id = info.ID
	if err != nil {
		d.Release()
	}
	return err
}

// Follows reports whether links in the directory are to be followed.
func (d *Dir) Follows() bool { return d.walker.scope.Follow }

// Path returns the directory's reported path.
func (d *Dir) Path() string {
	if len(d.Prefix) <= len(filepath.VolumeName(d.Prefix))+1 {
		return cmp.Or(d.Prefix, ".")
	}
	return d.Prefix[:len(d.Prefix)-1]
}

// List returns every entry, in order, as fsys.Lister.List does. After an error,
// which is reported, it returns those that it could read.
func (d *Dir) List(lister *fsys.Lister, report func(error)) []fsys.Entry {
	entries, err := lister.List(d.Handle)
	if err != nil {
		report(&fs.PathError{Op: "list", Path: d.Path(), Err: err})
	}
	return entries
}

// Select loads the directory's ignore files, then returns the files and
// directories of its listing that are in scope, and the number of entries that
// ignore rules left out. It is called once.
func (d *Dir) Select(listing []fsys.Entry, report func(error)) (kept []fsys.Entry, ignored int) {
	scope := d.walker.scope
	if scope.MaxDepth != nil && d.depth >= *scope.MaxDepth {
		return nil, 0
	}
	if !d.loaded {
		d.loadRules(listing, d.readRules, report)
	}
	kept = make([]fsys.Entry, 0, len(listing))
	var rel []byte
	for _, e := range listing {
		if e.Kind == fsys.Symlink && scope.Follow {
			e.Kind = d.resolve(e.Name, report)
		}
		isDir := e.Kind == fsys.Directory
		if !isDir && e.Kind != fsys.Regular {
			d.skipped(e, "not a regular file")
			d.omitLink(e)
			continue
		}
		if verdict := d.Rules.DecideMarked(e.Name, isDir, e.Hidden); verdict != ignore.Keep {
			if verdict == ignore.Ignored {
				ignored++
				d.omit(e.Name, isDir, walk.Ignored)
			}
			if scope.OnSkip != nil {
				d.skipped(e, d.Rules.Explain(e.Name, isDir, verdict))
			}
			continue
		}
		if isDir && scope.MaxDepth != nil && d.depth+1 >= *scope.MaxDepth {
			d.skipped(e, "at the depth limit")
			continue
		}
		if scope.Skip != nil || scope.Deny != nil {
			rel = append(append(rel[:0], d.Rel...), e.Name...)
			if scope.Rejects(unsafe.String(&rel[0], len(rel)), isDir) {
				continue
			}
		}
		if !isDir && scope.MaxFileSize != nil && d.larger(e.Name, *scope.MaxFileSize) {
			d.skipped(e, "over the size limit")
			continue
		}
		kept = append(kept, e)
	}
	d.omitAbsent(listing)
	return kept, ignored
}

func (d *Dir) wants(why walk.Reason) bool {
	return d.Omitted != nil || d.walker.scope.Omissions.Wants(why)
}

// omit notes an entry that was passed over. An empty name stands for d itself.
func (d *Dir) omit(name string, isDir bool, why walk.Reason) {
	if !d.wants(why) {
		return
	}
	scope := d.walker.scope
	entry := walk.Omission{Rel: strings.Clone(strings.TrimSuffix(d.Rel+name, "/")), IsDir: isDir, Why: why}
	switch {
	case scope.Deny != nil && scope.Deny(entry.Rel, isDir):
	case d.Omitted != nil:
		*d.Omitted = append(*d.Omitted, entry)
	default:
		scope.Omissions.Offer(entry, scope.Skip)
	}
}

func (d *Dir) omitLink(e fsys.Entry) {
	if e.Kind == fsys.Symlink && d.wants(walk.Symlink) && d.Rules.Decide(e.Name, false) != ignore.Filtered {
		d.omit(e.Name, false, walk.Symlink)
	}
}

// omitAbsent notes a work tree that is skipped whole, and what a sparse checkout lacks.
func (d *Dir) omitAbsent(listing []fsys.Entry) {
	if d.Rules.SkippedWorktree() {
		d.omit("", true, walk.Worktree)
	}
	if !d.wants(walk.Sparse) {
		return
	}
	for name, isDir := range d.Rules.SparseEntries() {
		_, present := slices.BinarySearchFunc(listing, name, func(e fsys.Entry, name string) int { return strings.Compare(e.Name, name) })
		if name == "" {
			d.omit("", true, walk.Sparse)
		} else if !present && d.Rules.Decide(name, isDir) == ignore.Keep {
			d.omit(name, isDir, walk.Sparse)
		}
	}
}

func (d *Dir) skipped(e fsys.Entry, why string) {
	if tell := d.walker.scope.OnSkip; tell != nil {
		if e.Kind == fsys.Symlink {
			why = "a symbolic link"
		}
		tell(d.Prefix+e.Name, why)
	}
}

func (d *Dir) loadRules(listing []fsys.Entry, read func(name string) ([]byte, error), report func(error)) {
	var markers ignore.Markers
	for _, e := range listing {
		if e.Name[0] > '.' {
			break
		}
		markers |= ignore.MarkerOf(e.Name)
	}
	d.loaded = true
	for _, err := range d.Rules.Load(markers, read) {
		report(err)
	}
}

// readRules reads an ignore file. Anything but a regular file has no rules. A
// link is followed, except that git does not follow a .gitignore.
func (d *Dir) readRules(name string) ([]byte, error) {
	fail := func(err error) ([]byte, error) {
		return nil, &fs.PathError{Op: "read", Path: d.Prefix + name, Err: err}
	}
	follow := !d.confined && name != ".gitignore"
	info, err := d.Handle.Stat(name, follow)
	switch {
	case err != nil:
		return fail(err)
	case info.Kind != fsys.Regular:
		return nil, nil
	case info.Size > text.MaxListSize:
		return fail(text.ErrListSize)
	}
	f, err := d.Handle.Open(name, follow)
	if err != nil {
		return fail(err)
	}
	defer f.Close()
	data := make([]byte, info.Size)
	n, err := f.Fill(data, 0)
	if err != nil {
		return fail(err)
	}
	return data[:n], nil
}

// resolve returns the kind of a link's target, or Special if it leads nowhere.
func (d *Dir) resolve(name string, report func(error)) fsys.Kind {
	info, err := d.Handle.Stat(name, true)
	if err != nil {
		report(&fs.PathError{Op: "stat", Path: d.Prefix + name, Err: err})
		return fsys.Special
	}
	for above := d; above != nil && info.Kind == fsys.Directory; above = above.parent {
		if above.id == info.ID {
			report(&walk.LoopError{Link: d.Prefix + name, Ancestor: above.Path()})
			return fsys.Special
		}
	}
	return info.Kind
}

// larger leaves a file that it cannot stat in scope, so that the open reports why.
func (d *Dir) larger(name string, limit int64) bool {
	info, err := d.Handle.Stat(name, d.Follows())
	return err == nil && info.Size > limit
}
