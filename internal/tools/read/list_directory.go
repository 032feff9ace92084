package read

import (
	"fmt"
	"strings"
	"time"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

type listDirectoryParams struct {
	Path           string `param:"path" help:"By default the first allowed directory"`
	OutputFormat   string `param:"output_format" enum:"compact,json,tree" default:"compact"`
	MaxDepth       int    `param:"max_depth" default:"2" min:"1" doc:"Levels of a tree" help:"1 is the directory's own entries"`
	Offset         int    `param:"offset" min:"0" help:"Entries to skip. A reply that was cut gives the value"`
	IncludeIgnored bool   `param:"include_ignored,rare" help:"Let a tree enter ignored directories, though never .git"`
}

// ListDirectoryTool returns list_directory.
func ListDirectoryTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "list_directory",
		Summary: "List a directory, or show it as a tree that skips ignored directories.",
		Help: `Entries come in name order, hidden and ignored ones included, and always reflect the disk. Symlinks are shown and not followed.

compact has a line for each entry, with a slash after a directory and a size after a file. json has entries of name, type, size and modified. tree is nested JSON of name, type, size and children. It marks the directories that it did not enter as ignored. A tree too large for one reply is paged level by level, and omitted counts a directory's children on other pages.`,
		Effect: tool.Reads,
		Examples: []tool.Example{
			{Does: "List a directory", Args: `{"path":"cart"}`, Want: "tax.go"},
			{Does: "Get sizes and times as JSON", Args: `{"path":"cart","output_format":"json"}`, Want: `"total":2`},
			{Does: "See the layout of a project", Args: `{"path":".","output_format":"tree","max_depth":3}`, Want: `"name":"build","type":"directory","ignored":true`},
		},
	}, listDirectory)
}

// These are the most that an entry takes beside its name and target.
const (
	compactEntryRoom = len(" (pipe, socket or device)\n")
	jsonEntryRoom    = len(`{"name":,"type":"file","size":123456789012,"modified":"2006-01-02T15:04:05Z"},`)
)

func listDirectory(c *tool.Call, p *listDirectoryParams) (tool.Reply, error) {
	req := core.ListRequest{Path: p.Path, Depth: 1, Offset: p.Offset, IncludeIgnored: p.IncludeIgnored, EntryRoom: compactEntryRoom}
	word := compactListing
	switch p.OutputFormat {
	case "tree":
		req.Depth, req.EntryRoom, word = p.MaxDepth, tool.TreeEntryRoom, treeListing
	case "json":
		req.EntryRoom, word = jsonEntryRoom, jsonListing
	}
	l, err := c.ListPage(req)
	if err != nil {
		return tool.Reply{}, err
	}
	return word(l)
}

func treeListing(l *core.Listing) (tool.Reply, error) {
	return tool.JSONReply(struct {
		*core.Entry
		tool.ListingTotals
	}{l.Root, tool.TotalsOf(l)})
}

func jsonListing(l *core.Listing) (tool.Reply, error) {
	type entry struct {
		Name     string `json:"name"`
		Type     string `json:"type"`
		Size     int64  `json:"size,omitempty"`
		Modified string `json:"modified,omitempty"`
		Target   string `json:"target,omitempty"`
	}
	var entries []entry
	for _, e := range l.Root.Children {
		shown := entry{Name: e.Name, Type: strings.Replace(e.Type, "directory", "dir", 1), Size: e.Size, Target: e.Target}
		if !e.Modified.IsZero() {
			shown.Modified = e.Modified.UTC().Format(time.RFC3339)
		}
		entries = append(entries, shown)
	}
	return tool.EntriesReply(l.Root.Name, entries, l)
}

func compactListing(l *core.Listing) (tool.Reply, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s, %s\n", l.Root.Name, phrase.Count(l.Dirs, "directory"), phrase.Count(l.Total-l.Dirs, "file"))
	for _, e := range l.Root.Children {
		switch e.Type {
		case "directory":
			fmt.Fprintf(&out, "%s/\n", e.Name)
		case "file":
			fmt.Fprintf(&out, "%s (%s)\n", e.Name, phrase.Size(e.Size))
		case "symlink":
			fmt.Fprintf(&out, "%s -> %s\n", e.Name, e.Target)
		default:
			fmt.Fprintf(&out, "%s (pipe, socket or device)\n", e.Name)
		}
	}
	if note := tool.TotalsOf(l).Note; note != "" {
		fmt.Fprintf(&out, "[%s]", note)
	}
	return tool.Reply{Text: strings.TrimSuffix(out.String(), "\n")}, nil
}
