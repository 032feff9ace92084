package replace

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"fsu/match/code"
	"fsu/scan/ignore"
)

// Spared counts what a change to many files left alone, because it is not this
// tree's source text.
type Spared struct {
	// Binary counts the matching files that are PDFs or have git's binary attribute.
	Binary int64
	// Foreign counts the matching files in a version control store, and those
	// that a link leads to in another work tree.
	Foreign int64
	// Worktrees counts the linked work trees that were not searched.
	Worktrees int64
	// UnknownLanguage counts the files that may match, and that a rule with a filter cannot read.
	UnknownLanguage int64
}

// Phrases words each count that is not zero.
func (s Spared) Phrases() []string {
	var phrases []string
	add := func(n int64, one, many string) {
		if n == 1 {
			phrases = append(phrases, "1 "+one)
		} else if n > 1 {
			phrases = append(phrases, fmt.Sprintf("%d %s", n, many))
		}
	}
	add(s.Binary, "PDF or file with git's binary attribute (name it to change it)", "PDFs or files with git's binary attribute (name one to change it)")
	add(s.Foreign, "file of a version control store or another worktree", "files of a version control store or another worktree")
	add(s.Worktrees, "linked worktree (name it to change it)", "linked worktrees (name one to change it)")
	if s.UnknownLanguage > 0 {
		phrases = append(phrases, code.UnknownFiles(s.UnknownLanguage))
	}
	return phrases
}

// A Guard picks out the files that a change to many must leave alone, and counts
// them. [Stage] and [Preview] have their own. It takes absolute paths that are free
// of links, and serves one change on one goroutine. The zero value is ready.
type Guard struct {
	Spared
	checkouts ignore.Checkouts
}

// SparesStored reports whether a file belongs to a version control store.
func (g *Guard) SparesStored(path string) bool {
	stored := g.checkouts.InStore(path)
	if stored {
		g.Foreign++
	}
	return stored
}

// SparesBinary reports whether a file is not text, though it may hold no NUL. It
// is not for a file that the user named.
func (g *Guard) SparesBinary(path string, content io.ReaderAt) bool {
	binary := g.checkouts.Binary(path) || isPDF(path, content)
	if binary {
		g.Binary++
	}
	return binary
}

// isPDF goes by the name too, since readers accept a PDF with other bytes before its mark.
func isPDF(path string, content io.ReaderAt) bool {
	const mark = "%PDF-"
	var head [len(mark)]byte
	n, _ := content.ReadAt(head[:], 0) // The change meets any error again.
	return string(head[:n]) == mark || strings.EqualFold(filepath.Ext(path), ".pdf")
}

// spares reports whether a replace must leave alone a file that its search found.
func (r *runner) spares(file *os.File, named bool) bool {
	path := file.Name()
	if r.req.Open == nil || !filepath.IsAbs(path) {
		path = realPath(path)
	}
	return r.guard.SparesStored(path) || !named && (r.sparesLinked(path) || r.guard.SparesBinary(path, file))
}

// sparesLinked reports whether a file lies in a linked work tree that holds none
// of the roots. A walk enters no such tree, but a link can lead past its top.
func (r *runner) sparesLinked(path string) bool {
	scope := &r.req.Search.Scope
	if !scope.Follow {
		return false
	}
	if r.namedWorktrees == nil {
		r.namedWorktrees = map[string]bool{"": true}
		for _, root := range scope.Roots {
			inRoot := filepath.Join(realPath(cmp.Or(root.Abs, root.Path, ".")), "any")
			r.namedWorktrees[r.guard.checkouts.Worktree(inRoot)] = true
		}
	}
	foreign := !r.namedWorktrees[r.guard.checkouts.Worktree(path)]
	if foreign {
		r.guard.Foreign++
	}
	return foreign
}

// realPath returns path as an absolute one with no links, as far as it can.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}
