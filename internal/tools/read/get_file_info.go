package read

import (
	"fmt"
	"strings"
	"time"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

// GetFileInfoTool returns get_file_info.
func GetFileInfoTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "get_file_info",
		Summary: "Type, size, permissions and time of change of files or directories.",
		Help:    "A symlink is named with its target, which is what the rest describes. For a directory the reply counts its own entries. With paths, one that fails does not stop the rest.",
		Effect:  tool.Reads,
		Examples: []tool.Example{
			{Does: "Describe a file", Args: `{"path":"notes.txt"}`, Want: "notes.txt: file, 24 bytes"},
			{Does: "Describe several paths", Args: `{"paths":["cart","main.go"]}`, Want: "cart: directory with 2 files"},
		},
	}, getFileInfo)
}

func getFileInfo(c *tool.Call, p *tool.PathList) (tool.Reply, error) {
	names, err := p.Names()
	if err != nil {
		return tool.Reply{}, err
	}
	if len(p.Paths) == 0 {
		line, err := FileInfo(c, p.Path)
		return tool.Reply{Text: line}, err
	}
	out := c.NewPage()
	for i, name := range names {
		line, err := FileInfo(c, name)
		if err != nil {
			line = "Error: " + tool.Clip(err.Error(), tool.FooterRoom)
		}
		if !out.Add(line + "\n") {
			return tool.TextReply("%s[Out of room after %d of %d paths. Next: get_file_info with the paths from %.200q on.]", out, i, len(names), name), c.Ctx.Err()
		}
	}
	return tool.Reply{Text: strings.TrimSuffix(out.String(), "\n")}, c.Ctx.Err()
}

// FileInfo describes on one line what the caller calls name.
func FileInfo(c *tool.Call, name string) (string, error) {
	info, err := c.Stat(name)
	if err != nil {
		return "", err
	}
	line := c.WS.Display(info.Path) + ": "
	if info.Link != "" {
		line = c.WS.Display(info.Link) + ": symlink to " + c.WS.Display(info.Path) + ", "
	}
	if info.FileInfo == nil {
		return line + "which does not exist", nil
	}
	line += contents(c, info) + ", " + info.Mode().String() + ", modified " + info.ModTime().Format(time.RFC3339)
	if !c.WS.Allows(info.Path, workspace.Write) {
		line += ", read-only here"
	}
	return line, c.Ctx.Err()
}

// contents gives the type of an entry and how much it holds.
func contents(c *tool.Call, info core.PathInfo) string {
	switch {
	case info.Mode().IsRegular() && info.Size() < 1<<10:
		return "file, " + phrase.Count(info.Size(), "byte")
	case info.Mode().IsRegular():
		return fmt.Sprintf("file, %d bytes (%s)", info.Size(), phrase.Size(info.Size()))
	case !info.IsDir():
		return "pipe, socket or device"
	}
	n, err := c.List(core.ListRequest{Path: info.Path, Depth: 1})
	if err != nil || n.Skipped.Unreadable > 0 {
		return "directory that cannot be read"
	}
	return fmt.Sprintf("directory with %s and %s", phrase.Count(n.Total-n.Dirs, "file"), phrase.Count(n.Dirs, "subdirectory"))
}
