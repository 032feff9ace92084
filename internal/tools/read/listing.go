package read

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/scan/walk"
)

// A listing is one page of a directory tree. Pages go level by level, so that
// the first shows the whole top of a tree that is too large for one reply.
type listing struct {
	Root *Listed
	// page holds the entries of this page, which start at offset.
	page   []*Listed
	offset int
	core.TreeCounts
}

// A Listed is an entry of a listing.
type Listed struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Size     int64  `json:"size,omitempty"`
	Modified string `json:"modified,omitempty"`
	Target   string `json:"target,omitempty"`
	Ignored  bool   `json:"ignored,omitempty"`
	// Omitted counts the children that are on other pages.
	Omitted  int       `json:"omitted,omitempty"`
	Children []*Listed `json:"children,omitempty"`

	Path     string `json:"-"`
	parent   *Listed
	modified time.Time
	attached bool
}

// A walkedEntry is an entry that may be on the page. Most of a large tree is not,
// so it is much smaller than a listed.
type walkedEntry struct {
	name    string
	kind    fs.FileMode
	ignored bool
	parent  *Listed
	listed  *Listed // once it has children or is on the page
}

func (s *walkedEntry) entry() *Listed {
	if s.listed == nil {
		s.listed = &Listed{Name: s.name, Type: core.KindOf(s.kind), Ignored: s.ignored, parent: s.parent}
	}
	return s.listed
}

// A ListRequest asks for a page of the directory that the caller calls name.
type ListRequest struct {
	Name           string
	Depth, Offset  int
	includeIgnored bool
	// EntryRoom is the most that an entry takes beside its name and target.
	EntryRoom int
}

const (
	compactEntryRoom = len(" (pipe, socket or device)\n")
	TreeEntryRoom    = len(`{"name":,"type":"directory","omitted":1234567,"children":[]},`)
	jsonEntryRoom    = len(`{"name":,"type":"file","size":123456789012,"modified":"2006-01-02T15:04:05Z"},`)
)

func List(c *tool.Call, r ListRequest) (*listing, error) {
	depth, offset := r.Depth, r.Offset
	l := &listing{Root: &Listed{Type: "directory", attached: true}, offset: offset}
	var levels [][]walkedEntry
	ancestors := []*Listed{l.Root}
	path, census, err := c.WalkTree(r.Name, depth, r.includeIgnored, func(node walk.Node) {
		seen := walkedEntry{name: node.Name, kind: node.Type, ignored: node.Ignored, parent: ancestors[node.Depth-1]}
		if seen.parent.Omitted++; node.Type.IsDir() && node.Depth < depth {
			ancestors = append(ancestors[:node.Depth], seen.entry())
		}
		if len(levels) < node.Depth {
			levels = append(levels, nil)
		}
		// No later entry of a level can be on this page.
		if level := &levels[node.Depth-1]; len(*level)-offset < c.Settings.MaxListItems {
			*level = append(*level, seen)
		}
	})
	if errors.Is(err, workspace.ErrNotDir) {
		return nil, fmt.Errorf("%w; use %s", err, c.Served("read_file", "ubi_read_file"))
	}
	if err != nil {
		return nil, err
	}
	if l.TreeCounts, l.Root.Path, l.Root.Name = census, path, c.WS.Display(path); offset > 0 && offset >= l.Total {
		return nil, fmt.Errorf("offset %d is past the end: there are %s", offset, phrase.Count(l.Total, "entry"))
	}
	var entries []*Listed
	for _, level := range levels {
		for i := offset; i < len(level) && len(entries) < c.Settings.MaxListItems; i++ {
			entries = append(entries, level[i].entry())
		}
		offset = max(0, offset-len(level))
	}
	fillPage(c, l, entries, r.EntryRoom)
	return l, nil
}

// fillPage takes as many entries as fit, and links each into the tree.
func fillPage(c *tool.Call, l *listing, entries []*Listed, entryRoom int) {
	stats := new(workspace.StatBatch)
	defer stats.Close()
	room := c.Budget() - tool.FooterRoom - len(l.Root.Path)
	var fresh []*Listed
	for _, entry := range entries {
		fresh = fresh[:0]
		for e := entry; !e.attached; e = e.parent {
			fresh = append(fresh, e)
		}
		for _, e := range slices.Backward(fresh) {
			describe(c, e, stats)
			room -= phrase.JSONLength(e.Name) + phrase.JSONLength(e.Target) + entryRoom
		}
		if room < 0 && len(l.page) > 0 {
			return
		}
		for _, e := range fresh {
			e.attached = true
			e.parent.Children = append(e.parent.Children, e)
			e.parent.Omitted--
		}
		l.page = append(l.page, entry)
	}
}

// describe completes an entry that is to be shown, after its parent.
func describe(c *tool.Call, e *Listed, stats *workspace.StatBatch) {
	e.Path = filepath.Join(e.parent.Path, e.Name)
	if shown := c.WS.Display(e.Path); strings.HasPrefix(shown, `"`) {
		e.Name = shown // Only the whole path can be passed back in quotes.
	}
	info, err := stats.LstatReal(e.Path)
	if err != nil {
		return // It has just gone, and its name is all that is known.
	}
	switch e.modified = info.ModTime(); e.Type {
	case "file":
		e.Size = info.Size()
	case "symlink":
		e.Target = linkTarget(c, e.Path)
	}
}

// linkTarget says where the symlink at path leads, if that may be known.
func linkTarget(c *tool.Call, path string) string {
	target, err := workspace.Real(path)
	if err != nil || !c.WS.Allows(target, workspace.Read) {
		return "(not accessible)"
	}
	return c.WS.Display(target)
}

// next returns the offset of the following page, or 0.
func (l *listing) next() int {
	if end := l.offset + len(l.page); end < l.Total {
		return end
	}
	return 0
}

// note says what the page leaves out, and how to see it.
func (l *listing) note() string {
	notes := l.Skipped.Notes(false)
	if l.Ignored > 0 {
		notes = append(notes, fmt.Sprintf("Did not enter %s (.git, .gitignore and the like); give one as path to list it.", phrase.Count(l.Ignored, "ignored directory")))
	}
	if next := l.next(); next > 0 {
		notes = append(notes, fmt.Sprintf("Showing %d-%d of %d. Next: the same call with offset:%d.", l.offset+1, next, l.Total, next))
	}
	return strings.Join(notes, " ")
}

// ListingTotals ends a listing in JSON.
type ListingTotals struct {
	Total      int    `json:"total"`
	Truncated  bool   `json:"truncated,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (l *listing) totals() ListingTotals {
	return ListingTotals{Total: l.Total, Truncated: l.next() > 0, NextOffset: l.next(), Note: l.note()}
}

// EntriesReply returns the listing as JSON, with the top level under "entries".
func (l *listing) EntriesReply(path string) (tool.Reply, error) {
	return tool.JSONReply(struct {
		Path    string    `json:"path"`
		Entries []*Listed `json:"entries"`
		ListingTotals
	}{path, append([]*Listed{}, l.Root.Children...), l.totals()})
}
