// Package workspace turns a caller's path into a confined one.
//
// Confinement has two halves. [Workspace.Resolve] follows every symlink and
// judges the real path that results. [Workspace.Open], and the journal, then
// open that real path in a way that fails if any part of it has become a
// symlink, so the judgement cannot go out of date between check and use.
//
// Unless a method says that it takes a name, its path is a real one: absolute,
// clean and free of symlinks, as Resolve returns it.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Config describes a workspace. Directories may be given in any spelling that
// [Host.Native] accepts; relative ones start at the working directory.
type Config struct {
	// Dirs may be read and changed.
	Dirs []string
	// ReadOnly may only be read. Where directories nest, the innermost decides.
	ReadOnly []string
	// Deny lists globs of paths that are neither read nor changed. One without
	// a slash matches a name at any depth; others start at an allowed
	// directory, or are absolute. Case and Unicode's normal form are ignored, as
	// some file systems do. An entry may be a list with commas. With any entry,
	// the parts of git's directories that can hold copies of files are denied too.
	Deny []string
	// Private lists directories of fsu's own, such as the backup directory.
	// The state and cache directories are always private.
	Private []string
}

// A Root is an allowed directory.
type Root struct {
	Path     string
	ReadOnly bool
}

// A Workspace says which paths may be read and changed. It is immutable, holds
// no open files and is safe for concurrent use.
type Workspace struct {
	base       string // where relative names start
	roots      []Root
	unconfined bool
	deny       denyRules
	private    []string
	gitFiles   []string // git's configuration and repositories not named .git
	host       Host
	readLink   func(path string) (string, error) // nil for the disk
}

// New returns a workspace confined to the directories of c, which must exist.
// With no directory at all, every path is refused.
func New(c Config) (*Workspace, error) {
	w := &Workspace{host: ThisHost()}
	for i, name := range slices.Concat(c.Dirs, c.ReadOnly) {
		if err := w.addRoot(name, i >= len(c.Dirs)); err != nil {
			return nil, fmt.Errorf("allowed directory %s: %w", name, err)
		}
	}
	if len(w.roots) > 0 {
		w.base = w.roots[0].Path
	}
	var err error
	if w.deny, err = compileDeny(c.Deny, w.roots, w.host); err != nil {
		return nil, err
	}
	w.protect(c.Private)
	return w, nil
}

// Unconfined returns the workspace of a shell command. Relative names start at
// the working directory, names are taken as the shell gave them, and only
// git's files and fsu's own are off limits.
func Unconfined() (*Workspace, error) {
	base, err := Real(".")
	if err != nil {
		return nil, err
	}
	w := &Workspace{base: base, unconfined: true}
	w.protect(nil)
	return w, nil
}

func (w *Workspace) addRoot(name string, readOnly bool) error {
	if name == "" {
		return ErrEmpty
	}
	native, err := w.host.Native(name)
	if err != nil {
		return err
	}
	path, err := Real(native)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !info.IsDir() {
		return ErrNotDir
	}
	if i := slices.IndexFunc(w.roots, func(r Root) bool { return r.Path == path }); i >= 0 {
		w.roots[i].ReadOnly = w.roots[i].ReadOnly || readOnly
		return nil
	}
	w.roots = append(w.roots, Root{path, readOnly})
	return nil
}

// protect records the real locations of fsu's own directories and of git's files.
func (w *Workspace) protect(private []string) {
	private = slices.Clone(private)
	for _, locate := range []func() (string, error){StateDir, HomeStateDir, CacheDir} {
		// A directory that cannot be located holds nothing to protect.
		if dir, err := locate(); err == nil {
			private = append(private, dir)
		}
	}
	for _, dir := range private {
		createIfRedirected(dir)
	}
	w.private = realPaths(private)
	w.gitFiles = realPaths(gitFiles(w.roots))
}

// realPaths returns where each of names is and, if it is a symlink, where it leads.
func realPaths(names []string) []string {
	var paths []string
	for _, name := range names {
		abs, err := filepath.Abs(name)
		if name == "" || err != nil {
			continue
		}
		for _, follow := range []bool{false, true} {
			if path, _ := resolve(abs, follow); !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Roots returns the allowed directories in the order given, writable ones first.
func (w *Workspace) Roots() []Root { return slices.Clone(w.roots) }

// Base returns the directory at which relative names start.
func (w *Workspace) Base() string { return w.base }

// Host returns the rules by which names are converted.
func (w *Workspace) Host() Host { return w.host }

// RootOf returns the outermost allowed directory that holds path, or "".
func (w *Workspace) RootOf(path string) string {
	outer := ""
	for _, r := range w.roots {
		if Within(path, r.Path) && (outer == "" || len(r.Path) < len(outer)) {
			outer = r.Path
		}
	}
	return outer
}
