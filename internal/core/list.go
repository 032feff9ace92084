package core

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/phrase"
	"fsu/internal/sys"
	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/walk"
)

// A ListRequest asks for one page of a directory tree.
type ListRequest struct {
	// Path is the caller's name for the directory. Empty means the first one.
	Path string
	// Depth is 1 for the directory's own entries.
	Depth          int
	IncludeIgnored bool
	// Offset entries are passed over, and at most Limit are on the page.
	Offset, Limit int
	// Room bounds the page's bytes. An entry takes its name, its target and EntryRoom.
	Room, EntryRoom int
}

// A Listing is one page of a directory tree. Pages go level by level, so that
// the first shows the whole top of a tree that is too large for one.
type Listing struct {
	// Root holds the entries of the page, and the directories that lead to them.
	Root *Entry
	// Offset is where this page starts. Next is where the next does, or 0 if there is none.
	Offset, Next int
	// Total counts every entry down to the depth, Dirs the directories among
	// them, and Ignored those that were not entered.
	Total, Dirs, Ignored int
	Skipped              Skipped
}

// An Entry is one name in a Listing.
type Entry struct {
	Name string `json:"name"`
	// Type is as KindOf gives it.
	Type    string `json:"type"`
	Size    int64  `json:"size,omitempty"`
	Target  string `json:"target,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
	// Omitted counts the children that are on other pages.
	Omitted  int      `json:"omitted,omitempty"`
	Children []*Entry `json:"children,omitempty"`

	Path     string    `json:"-"`
	Modified time.Time `json:"-"`
	parent   *Entry
}

// KindOf names the type of an entry.
func KindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "directory"
	case mode.IsRegular():
		return "file"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	}
	return "special"
}

// List returns the page that req asks for. It fails with workspace.ErrNotDir for a file.
func (c *Reader) List(req ListRequest) (*Listing, error) {
	scope, err := c.OpenScope(req.Path, Filter{IncludeIgnored: req.IncludeIgnored})
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	path := scope.Root.Path
	if !scope.Root.Info.IsDir() {
		return nil, c.WS.Explain(path, workspace.ErrNotDir)
	}
	scope.Rules.SkipWorktrees = false // It would be listed as an empty directory.
	l := &Listing{Root: &Entry{Name: c.WS.Display(path), Type: "directory", Path: path}, Offset: req.Offset}
	entries, err := c.walkLevels(l, scope, req)
	if err != nil {
		return nil, err
	}
	if req.Offset > 0 && req.Offset >= l.Total {
		return nil, fmt.Errorf("offset %d is past the end: there are %s", req.Offset, phrase.Count(l.Total, "entry"))
	}
	entries = entries[req.Offset:]
	end := req.Offset + c.fillPage(entries[:min(req.Limit, len(entries))], req.Room-len(path), req.EntryRoom)
	if end < l.Total {
		l.Next = end
	}
	return l, nil
}

// walkLevels counts the tree into l. It returns the entries level by level, at least as far as the page's end.
func (c *Reader) walkLevels(l *Listing, scope *Scope, req ListRequest) ([]*Entry, error) {
	var levels [][]*Entry
	ancestors := []*Entry{l.Root}
	problems := problemSink{reader: c}
	err := scan.List(c.Ctx, scope.Scope, req.Depth, func(node walk.Node) {
		e := &Entry{Name: node.Name, Type: KindOf(node.Type), Ignored: node.Ignored && req.Depth > 1, parent: ancestors[node.Depth-1]}
		e.parent.Omitted++
		l.Total++
		if node.Type.IsDir() {
			l.Dirs++
			ancestors = append(ancestors[:node.Depth], e)
		}
		if e.Ignored {
			l.Ignored++
		}
		if len(levels) < node.Depth {
			levels = append(levels, nil)
		}
		if level := &levels[node.Depth-1]; len(*level)-req.Offset < req.Limit {
			*level = append(*level, e)
		}
	}, func(err error) { _ = problems.Problem(err) }) // It only counts.
	l.Skipped = problems.skipped
	return slices.Concat(levels...), err
}

// fillPage links as many entries as fit in room into their tree, and returns how many.
func (c *Reader) fillPage(entries []*Entry, room, entryRoom int) int {
	for i, entry := range entries {
		// Only the entries that are on the page have a path.
		var added []*Entry
		for e := entry; e.Path == ""; e = e.parent {
			added = append(added, e)
		}
		for _, e := range slices.Backward(added) {
			c.complete(e)
			room -= phrase.JSONLength(e.Name) + phrase.JSONLength(e.Target) + entryRoom
		}
		if room < 0 && i > 0 {
			return i
		}
		for _, e := range added {
			e.parent.Children = append(e.parent.Children, e)
			e.parent.Omitted--
		}
	}
	return len(entries)
}

// complete fills in what the walk did not say of e. Its parent must be complete.
func (c *Reader) complete(e *Entry) {
	e.Path = filepath.Join(e.parent.Path, e.Name)
	if shown := c.WS.Display(e.Path); strings.HasPrefix(shown, `"`) {
		e.Name = shown // Only the whole path can be passed back in quotes.
	}
	info, err := sys.LstatReal(e.Path)
	if err != nil {
		return // It has just gone, and its name is all that is known.
	}
	e.Modified = info.ModTime()
	switch e.Type {
	case "file":
		e.Size = info.Size()
	case "symlink":
		e.Target = "(not accessible)"
		if target, err := workspace.Real(e.Path); err == nil && c.WS.Allows(target, workspace.Read) {
			e.Target = c.WS.Display(target)
		}
	}
}

// A PathInfo describes what a name leads to.
type PathInfo struct {
	// FileInfo is nil behind a symlink that leads nowhere.
	fs.FileInfo
	// Path is real. Link is the symlink that led to it, if the name is one.
	Path, Link string
}

// Stat describes what the caller calls name.
func (c *Reader) Stat(name string) (info PathInfo, err error) {
	info.Path, err = c.WS.Resolve(name, workspace.Read)
	if err != nil {
		return info, err
	}
	if entry, err := c.WS.ResolveEntry(name, workspace.Read); err == nil && entry != info.Path {
		info.Link = entry
	}
	info.FileInfo, err = c.WS.Lstat(info.Path)
	if info.Link != "" && errors.Is(err, fs.ErrNotExist) {
		return PathInfo{Path: info.Path, Link: info.Link}, nil
	}
	return info, err
}
