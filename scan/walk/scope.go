// Package walk describes the scope of a search: where its walk starts, and what
// it leaves out. A scope is data, which the walk of the disk and the tree in
// memory both read.
package walk

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"fsu/scan/ignore"
)

// A Root is a place where a walk starts: a directory, a file or a stream.
// A root is in scope whatever the rules say.
type Root struct {
	// Path names the root, and starts every path reported below it.
	// Empty stands for the working directory, and adds no prefix.
	Path string
	// File, if set, is the root already open, and Path is only a label. The
	// walk reaches everything through it, which confines a walk that follows
	// no links. The caller closes it.
	File *os.File
	// Abs is the absolute path of File, where the rules above it are found.
	Abs string
	// Stream, if set, is searched in place of a file, and Path is only a label.
	// Cancelling a search does not interrupt a read that blocks.
	Stream io.Reader
	// Listed marks a file that an earlier walk found, rather than one that the
	// user named.
	Listed bool
}

// A Scope says which files a search covers.
type Scope struct {
	Roots []Root
	Rules ignore.Config
	// Follow follows symbolic links below the roots.
	Follow bool
	// OneFileSystem stays on the file system of each root.
	OneFileSystem bool
	// MaxDepth, if set, is the deepest level in scope; a root's entries are at 1.
	MaxDepth *int
	// MaxFileSize, if set, leaves out larger files.
	MaxFileSize *int64
	// Skip, if set, leaves out an entry that the rules would keep, and all
	// below it. It gets the slash-separated path below the root, which it must
	// not keep, and is called from several goroutines.
	Skip func(rel string, isDir bool) bool
	// PathHints, if set, promises that Skip leaves out every file whose path
	// in an indexed tree holds none of these ASCII texts, in either case. It
	// lets the index pass over such files without asking.
	PathHints []string
	// CountTo, if set, lets a search stop counting the text files that an index
	// rules out once it has counted more than this many, which spares Skip the rest.
	CountTo int64
	// Deny is a second Skip, for what every search of the tree leaves out. A
	// tree in memory applies its own once, and does not call this one.
	Deny func(rel string, isDir bool) bool
	// OnSkip, if set, is told why each entry was left out, unless by Skip or
	// Deny. It is called from several goroutines, in no set order.
	OnSkip func(path, why string)
	// Omissions, if set, gathers what could have held a match and was passed over.
	Omissions *Omissions
}

// Rejects reports whether Deny or Skip leaves an entry out.
func (s *Scope) Rejects(rel string, isDir bool) bool {
	return s.Deny != nil && s.Deny(rel, isDir) || s.Skip != nil && s.Skip(rel, isDir)
}

// A View shows files as they would be after changes that are not yet on the
// disk. Its paths are absolute.
type View interface {
	// ReadDir returns a directory's entries, in order.
	ReadDir(path string) ([]fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
}

// A Node is an entry that scan.List found.
type Node struct {
	Name string
	// Depth is 1 for an entry of the root.
	Depth int
	// Type is fs.ModeDir, fs.ModeSymlink, fs.ModeIrregular, or 0 for a file.
	Type fs.FileMode
	// Ignored marks a directory that the rules keep a search out of.
	Ignored bool
}

// A LoopError reports a link to a directory that holds it.
type LoopError struct{ Link, Ancestor string }

func (e *LoopError) Error() string {
	return fmt.Sprintf("File system loop found: %s points to an ancestor %s", e.Link, e.Ancestor)
}
