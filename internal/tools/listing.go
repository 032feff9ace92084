package tools

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fsu/internal/workspace"
	"fsu/scan"
	"fsu/scan/walk"
)

// A listing is one page of a directory tree. Pages go level by level, so that
// the first shows the whole top of a tree that is too large for one reply.
type listing struct {
	root *listed
	// page holds the entries of this page, which start at offset.
	page   []*listed
	offset int
	census
}

// A census is what a walk of a directory tree came across.
type census struct {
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

// walkTree visits the directory that the caller calls name, down to depth
// levels, and returns its real path.
func (c *call) walkTree(name string, depth int, includeIgnored bool, visit func(walk.Node)) (path string, n census, err error) {
	scope, err := c.openScope(name, fileFilter{IncludeIgnored: includeIgnored})
	if err != nil {
		return "", n, err
	}
	defer scope.Close()
	if !scope.root.Info.IsDir() {
		reader := cmp.Or(c.find("read_file"), c.find("ubi_read_file"))
		return "", n, fmt.Errorf("%w; use %s", c.ws.Explain(scope.root.Path, workspace.ErrNotDir), reader.Name)
	}
	scope.Rules.SkipWorktrees = false // It would be listed as an empty directory.
	problems := scopeSink{call: c}
	err = scan.List(c.ctx, scope.Scope, depth, func(node walk.Node) {
		if n.total++; node.Type.IsDir() {
			n.dirs++
		}
		if node.Ignored = node.Ignored && depth > 1; node.Ignored {
			n.ignored++
		}
		visit(node)
	}, func(err error) { _ = problems.Problem(err) }) // It only counts.
	n.skipped = problems.skipped
	return scope.root.Path, n, err
}

// A sighting is an entry that may be on the page. Most of a large tree is not,
// so it is much smaller than a listed.
type sighting struct {
	name    string
	kind    fs.FileMode
	ignored bool
	parent  *listed
	listed  *listed // once it has children or is on the page
}

func (s *sighting) entry() *listed {
	if s.listed == nil {
		s.listed = &listed{Name: s.name, Type: kindOf(s.kind), Ignored: s.ignored, parent: s.parent}
	}
	return s.listed
}

// A listRequest asks for a page of the directory that the caller calls name.
type listRequest struct {
	name           string
	depth, offset  int
	includeIgnored bool
	// entryRoom is the most that an entry takes beside its name and target.
	entryRoom int
}

const (
	compactEntryRoom = len(" (pipe, socket or device)\n")
	treeEntryRoom    = len(`{"name":,"type":"directory","omitted":1234567,"children":[]},`)
	jsonEntryRoom    = len(`{"name":,"type":"file","size":123456789012,"modified":"2006-01-02T15:04:05Z"},`)
)

func (c *call) list(r listRequest) (*listing, error) {
	depth, offset := r.depth, r.offset
	l := &listing{root: &listed{Type: "directory", attached: true}, offset: offset}
	var levels [][]sighting
	ancestors := []*listed{l.root}
	path, census, err := c.walkTree(r.name, depth, r.includeIgnored, func(node walk.Node) {
		seen := sighting{name: node.Name, kind: node.Type, ignored: node.Ignored, parent: ancestors[node.Depth-1]}
		if seen.parent.Omitted++; node.Type.IsDir() && node.Depth < depth {
			ancestors = append(ancestors[:node.Depth], seen.entry())
		}
		if len(levels) < node.Depth {
			levels = append(levels, nil)
		}
		// No later entry of a level can be on this page.
		if level := &levels[node.Depth-1]; len(*level)-offset < c.settings.MaxListItems {
			*level = append(*level, seen)
		}
	})
	if err != nil {
		return nil, err
	}
	if l.census, l.root.path, l.root.Name = census, path, c.ws.Display(path); offset > 0 && offset >= l.total {
		return nil, fmt.Errorf("offset %d is past the end: there are %s", offset, count(l.total, "entry"))
	}
	var entries []*listed
	for _, level := range levels {
		for i := offset; i < len(level) && len(entries) < c.settings.MaxListItems; i++ {
			entries = append(entries, level[i].entry())
		}
		offset = max(0, offset-len(level))
	}
	c.fillPage(l, entries, r.entryRoom)
	return l, nil
}

// fillPage takes as many entries as fit, and links each into the tree.
func (c *call) fillPage(l *listing, entries []*listed, entryRoom int) {
	stats := new(workspace.StatBatch)
	defer stats.Close()
	room := c.budget() - footerRoom - len(l.root.path)
	var fresh []*listed
	for _, entry := range entries {
		fresh = fresh[:0]
		for e := entry; !e.attached; e = e.parent {
			fresh = append(fresh, e)
		}
		for _, e := range slices.Backward(fresh) {
			c.describe(e, stats)
			room -= jsonLength(e.Name) + jsonLength(e.Target) + entryRoom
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
func (c *call) describe(e *listed, stats *workspace.StatBatch) {
	e.path = filepath.Join(e.parent.path, e.Name)
	if shown := c.ws.Display(e.path); strings.HasPrefix(shown, `"`) {
		e.Name = shown // Only the whole path can be passed back in quotes.
	}
	info, err := stats.LstatReal(e.path)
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
