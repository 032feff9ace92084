package tools

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/workspace"
	"fsu/scan/walk"
)

// A listing is one page of a directory tree. Pages go level by level, so that
// the first shows the whole top of a tree that is too large for one reply.
type listing struct {
	root *listed
	// page holds the entries of this page, which start at offset.
	page   []*listed
	offset int
	// total counts every entry down to the depth, dirs the directories among
	// them, and ignored those that were not entered.
	total, dirs, ignored int
	skipped              skipped
}

// A listed is an entry of a listing.
type listed struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Size     int64  `json:"size,omitempty"`
	Modified string `json:"modified,omitempty"`
	Target   string `json:"target,omitempty"`
	Ignored  bool   `json:"ignored,omitempty"`
	// Omitted counts the children that are on other pages.
	Omitted  int       `json:"omitted,omitempty"`
	Children []*listed `json:"children,omitempty"`

	path     string
	parent   *listed
	modified time.Time
	attached bool
}

// kindOf names the type of an entry.
func kindOf(mode fs.FileMode) string {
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

// list reads the directory that the caller calls name, down to depth levels.
func (c *call) list(name string, depth, offset int, includeIgnored bool) (*listing, error) {
	scope, err := c.openScope(name, fileFilter{IncludeIgnored: includeIgnored})
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	if !scope.root.Info.IsDir() {
		return nil, fmt.Errorf("%w; use get_file_info or read_file", c.ws.Explain(scope.root.Path, workspace.ErrNotDir))
	}
	walker, err := walk.New(&scope.Scope)
	if err != nil {
		return nil, err
	}
	l := &listing{root: &listed{Name: c.ws.Display(scope.root.Path), Type: "directory", path: scope.root.Path, attached: true}, offset: offset}
	var levels [][]*listed
	ancestors := []*listed{l.root}
	problems := scopeSink{call: c}
	memory, _ := c.indexes.source(scope.root.Root, false).(walk.Memory)
	err = walker.Tree(c.ctx, scope.Roots[0], memory, depth, func(node walk.Node) {
		parent := ancestors[node.Depth-1]
		parent.Omitted++
		entry := &listed{Name: node.Name, Type: kindOf(node.Type), Ignored: node.Ignored && depth > 1, parent: parent}
		ancestors = append(ancestors[:node.Depth], entry)
		if len(levels) < node.Depth {
			levels = append(levels, nil)
		}
		// No later entry of a level can be on this page.
		if level := &levels[node.Depth-1]; len(*level)-offset < c.settings.MaxListItems {
			*level = append(*level, entry)
		}
		l.count(entry)
	}, func(err error) { _ = problems.Problem(err) }) // It only counts.
	if err != nil {
		return nil, err
	}
	if l.skipped = problems.skipped; offset > 0 && offset >= l.total {
		return nil, fmt.Errorf("offset %d is past the end: there are %s", offset, count(l.total, "entry"))
	}
	c.fillPage(l, slices.Concat(levels...)[offset:])
	return l, nil
}

func (l *listing) count(entry *listed) {
	l.total++
	if entry.Type == "directory" {
		l.dirs++
	}
	if entry.Ignored {
		l.ignored++
	}
}

// entryRoom is more than an entry's time, counts and punctuation take in any format.
const entryRoom = 40

// fillPage takes as many entries as fit, and links each into the tree.
func (c *call) fillPage(l *listing, entries []*listed) {
	room := c.budget() - footerRoom - len(l.root.path)
	for _, entry := range entries[:min(len(entries), c.settings.MaxListItems)] {
		var fresh []*listed
		for e := entry; !e.attached; e = e.parent {
			fresh = append(fresh, e)
		}
		for _, e := range slices.Backward(fresh) {
			c.describe(e)
			encoded, _ := json.Marshal(e) // Strings and numbers always marshal.
			room -= len(encoded) + entryRoom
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
func (c *call) describe(e *listed) {
	e.path = filepath.Join(e.parent.path, e.Name)
	if shown := c.ws.Display(e.path); strings.HasPrefix(shown, `"`) {
		e.Name = shown // Only the whole path can be passed back in quotes.
	}
	info, err := workspace.LstatReal(e.path)
	if err != nil {
		return // It has just gone, and its name is all that is known.
	}
	switch e.modified = info.ModTime(); e.Type {
	case "file":
		e.Size = info.Size()
	case "symlink":
		e.Target = c.linkTarget(e.path)
	}
}

// linkTarget says where the symlink at path leads, if that may be known.
func (c *call) linkTarget(path string) string {
	target, err := workspace.Real(path)
	if err != nil || !c.ws.Allows(target, workspace.Read) {
		return "(not accessible)"
	}
	return c.ws.Display(target)
}

// next returns the offset of the following page, or 0.
func (l *listing) next() int {
	if end := l.offset + len(l.page); end < l.total {
		return end
	}
	return 0
}

// note says what the page leaves out, and how to see it.
func (l *listing) note() string {
	notes := l.skipped.notes(false)
	if l.ignored > 0 {
		notes = append(notes, fmt.Sprintf("Did not enter %s (.git, .gitignore and the like); give one as path to list it.", count(l.ignored, "ignored directory")))
	}
	if next := l.next(); next > 0 {
		notes = append(notes, fmt.Sprintf("Showing %d-%d of %d. Next: the same call with offset:%d.", l.offset+1, next, l.total, next))
	}
	return strings.Join(notes, " ")
}

// listingTotals ends a listing in JSON.
type listingTotals struct {
	Total      int    `json:"total"`
	Truncated  bool   `json:"truncated,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (l *listing) totals() listingTotals {
	return listingTotals{Total: l.total, Truncated: l.next() > 0, NextOffset: l.next(), Note: l.note()}
}

// entriesReply returns the listing as JSON, with the top level under "entries".
func (l *listing) entriesReply(path string) (Reply, error) {
	return jsonReply(struct {
		Path    string    `json:"path"`
		Entries []*listed `json:"entries"`
		listingTotals
	}{path, append([]*listed{}, l.root.Children...), l.totals()})
}
