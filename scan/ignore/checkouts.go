package ignore

import (
	"path/filepath"
	"sync"
)

// Checkouts tells what version control makes of single files. It reads only the
// directories above those it is asked about, each once, so it suits one pass over
// a few files of a large tree. Paths must be absolute and free of links.
//
// The zero value is ready, and is safe for concurrent use.
type Checkouts struct {
	mu   sync.Mutex
	dirs map[string]*checkoutDir
}

// A checkoutDir is what Checkouts knows of one directory.
type checkoutDir struct {
	path string
	// parent is nil at the top of a repository or of the file system.
	parent *checkoutDir
	// repo is zero outside any repository.
	repo    repository
	inStore bool
	// worktree is the top of the linked work tree that holds the directory, if one does.
	worktree string
	// attributes is nil until it is asked for.
	attributes *attributes
}

// InStore reports whether a file is part of a version control system's own data.
func (c *Checkouts) InStore(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return isHistoryFile(path) || c.dir(filepath.Dir(path)).inStore
}

// Worktree returns the top of the linked git work tree that holds a file, or "".
func (c *Checkouts) Worktree(path string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dir(filepath.Dir(path)).worktree
}

// Binary reports whether git's binary attribute is set for a file. Outside a
// repository, the .gitattributes files above it count all the same.
func (c *Checkouts) Binary(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dir(filepath.Dir(path)).loadAttributes().binary(path)
}

func (c *Checkouts) dir(path string) *checkoutDir {
	if d := c.dirs[path]; d != nil {
		return d
	}
	d := &checkoutDir{path: path}
	if exists(filepath.Join(path, ".git")) {
		// Nothing above counts: a work tree may well lie inside its bare repository.
		d.repo = findRepository(path, readRegular)
		if d.repo.isLinked() {
			d.worktree = path
		}
	} else if above := filepath.Dir(path); above != path {
		d.parent = c.dir(above)
		d.repo, d.worktree = d.parent.repo, d.parent.worktree
		d.inStore = d.parent.inStore || isStore(path)
	}
	if c.dirs == nil {
		c.dirs = map[string]*checkoutDir{}
	}
	c.dirs[path] = d
	return d
}

func (d *checkoutDir) loadAttributes() *attributes {
	switch {
	case d.attributes != nil:
	case d.parent == nil:
		d.attributes = topAttributes(d.path, d.repo)
	default:
		d.attributes = d.parent.loadAttributes().below(d.path)
	}
	return d.attributes
}
