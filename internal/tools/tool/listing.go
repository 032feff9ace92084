package tool

import (
	"errors"
	"fmt"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/workspace"
)

// TreeEntryRoom is the most that a core.Entry takes as JSON, beside its name and target.
const TreeEntryRoom = len(`{"name":,"type":"directory","omitted":1234567,"children":[]},`)

// ListPage returns as much of a listing as one reply can hold.
func (c *Call) ListPage(req core.ListRequest) (*core.Listing, error) {
	req.Limit, req.Room = c.Settings.MaxListItems, c.Budget()-FooterRoom
	l, err := c.List(req)
	if errors.Is(err, workspace.ErrNotDir) {
		return nil, fmt.Errorf("%w; use %s", err, c.Served("read_file", "ubi_read_file"))
	}
	return l, err
}

// ListingTotals ends a listing in JSON.
type ListingTotals struct {
	Total      int  `json:"total"`
	Truncated  bool `json:"truncated,omitempty"`
	NextOffset int  `json:"next_offset,omitempty"`
	// Note says what the page leaves out, and how to see it.
	Note string `json:"note,omitempty"`
}

// TotalsOf sums up l.
func TotalsOf(l *core.Listing) ListingTotals {
	notes := IncompleteNote(l.Skipped)
	if l.Ignored > 0 {
		notes = append(notes, fmt.Sprintf("Did not enter %s (.git, .gitignore and the like); give one as path to list it.", phrase.Count(l.Ignored, "ignored directory")))
	}
	if l.Next > 0 {
		notes = append(notes, fmt.Sprintf("Showing %d-%d of %d. Next: the same call with offset:%d.", l.Offset+1, l.Next, l.Total, l.Next))
	}
	return ListingTotals{Total: l.Total, Truncated: l.Next > 0, NextOffset: l.Next, Note: strings.Join(notes, " ")}
}

// EntriesReply returns the top level of l, which is at path, as JSON.
func EntriesReply[E any](path string, entries []E, l *core.Listing) (Reply, error) {
	return JSONReply(struct {
		Path    string `json:"path"`
		Entries []E    `json:"entries"`
		ListingTotals
	}{path, append([]E{}, entries...), TotalsOf(l)})
}
