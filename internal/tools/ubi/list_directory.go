package ubi

import (
	"fsu/internal/core"
	"fsu/internal/tools/tool"
)

type ubiListParams struct {
	Path      string `param:"path,required" alias:"dir_path" doc:"Directory to list"`
	Recursive bool   `param:"recursive" doc:"Show the tree below it"`
	MaxDepth  int    `param:"max_depth" default:"3" min:"1" doc:"Levels of the tree"`
	Offset    int    `param:"offset" min:"0" help:"Entries to skip. A reply that was cut gives the value"`
}

// ListDirectoryTool returns ubi_list_directory.
func ListDirectoryTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "ubi_list_directory",
		Summary: "List a directory, or the tree below it. A tree does not enter .git or gitignored directories.",
		Help:    "The reply is JSON: path, total, and entries, each with name, type, size and, in a tree, children. A note says if anything was left out.",
		Effect:  tool.Reads,
		Examples: []tool.Example{
			{Does: "List a directory", Args: `{"path":"cart"}`, Want: `"total":2`},
			{Does: "Show two levels", Args: `{"path":".","recursive":true,"max_depth":2}`, Want: `"children":[{"name":"cart.go"`},
		},
	}, ubiListDirectory)
}

func ubiListDirectory(c *tool.Call, p *ubiListParams) (tool.Reply, error) {
	request := core.ListRequest{Path: p.Path, Depth: 1, Offset: p.Offset, EntryRoom: tool.TreeEntryRoom}
	if p.Recursive {
		request.Depth = p.MaxDepth
	}
	l, err := c.ListPage(request)
	if err != nil {
		return tool.Reply{}, err
	}
	return tool.EntriesReply(absolute(c, l.Root.Path), l.Root.Children, l)
}
