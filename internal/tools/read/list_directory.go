package read

import (
	"fmt"
	"strings"
	"time"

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

func listDirectory(c *tool.Call, p *listDirectoryParams) (tool.Reply, error) {
	request := ListRequest{Name: p.Path, Depth: 1, Offset: p.Offset, includeIgnored: p.IncludeIgnored, EntryRoom: compactEntryRoom}
	switch p.OutputFormat {
	case "tree":
		request.Depth, request.EntryRoom = p.MaxDepth, TreeEntryRoom
	case "json":
		request.EntryRoom = jsonEntryRoom
	}
	l, err := List(c, request)
	if err != nil {
		return tool.Reply{}, err
	}
	switch p.OutputFormat {
	case "tree":
		return tool.JSONReply(struct {
			*Listed
			ListingTotals
		}{l.Root, l.totals()})
	case "json":
		for _, e := range l.page {
			if e.Type == "directory" {
				e.Type = "dir"
			}
			if !e.modified.IsZero() {
				e.Modified = e.modified.UTC().Format(time.RFC3339)
			}
		}
		return l.EntriesReply(l.Root.Name)
	}
	return tool.Reply{Text: l.compact()}, nil
}

func (l *listing) compact() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s, %s\n", l.Root.Name, phrase.Count(l.Dirs, "directory"), phrase.Count(l.Total-l.Dirs, "file"))
	for _, e := range l.page {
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
	if note := l.note(); note != "" {
		fmt.Fprintf(&out, "[%s]", note)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
