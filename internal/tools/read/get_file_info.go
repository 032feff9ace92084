package read

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/scan/walk"
)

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
	// No more can fit on the page, unless they are far shorter as it shows them.
	const shortestLine, shortening = 50, 4
	out, reached := c.NewPage(), 0
	for room := out.Limit; room > 0 && reached < len(names); reached++ {
		room -= max(shortestLine, len(names[reached])/shortening)
	}
	lines, err := fileInfos(c, names[:reached])
	if err != nil {
		return tool.Reply{}, err
	}
	for i, name := range names {
		if i == len(lines) || !out.Add(lines[i]+"\n") {
			return tool.TextReply("%s[Out of room after %d of %d paths. Next: get_file_info with the paths from %.200q on.]", out, i, len(names), name), nil
		}
	}
	return tool.Reply{Text: strings.TrimSuffix(out.String(), "\n")}, nil
}

// fileInfos returns a line for each name, with the error in place of one that fails.
func fileInfos(c *tool.Call, names []string) ([]string, error) {
	const batch = 32
	lines := make([]string, len(names))
	return lines, c.EachAtOnce((len(names)+batch-1)/batch, func(n int) (err error) {
		var stats workspace.StatBatch
		defer stats.Close()
		for i := n * batch; i < min((n+1)*batch, len(names)); i++ {
			if lines[i], err = describeInBatch(c, names[i], &stats); err != nil {
				lines[i] = "Error: " + tool.Clip(err.Error(), tool.FooterRoom)
			}
		}
		return c.Ctx.Err()
	})
}

// FileInfo describes on one line what the caller calls name.
func FileInfo(c *tool.Call, name string) (string, error) {
	var stats workspace.StatBatch
	defer stats.Close()
	return describeInBatch(c, name, &stats)
}

func describeInBatch(c *tool.Call, name string, stats *workspace.StatBatch) (string, error) {
	path, info := stats.Plain(c.WS, name)
	var link string
	if info == nil {
		var err error
		if path, err = c.WS.Resolve(name, workspace.Read); err != nil {
			return "", err
		}
		if entry, err := c.WS.ResolveEntry(name, workspace.Read); err == nil && entry != path {
			link = c.WS.Display(entry) + ": symlink to " + c.WS.Display(path) + ", "
		}
		if info, err = c.WS.Lstat(path); link != "" && errors.Is(err, fs.ErrNotExist) {
			return link + "which does not exist", nil
		} else if err != nil {
			return "", err
		}
	}
	label := cmp.Or(link, c.WS.Display(path)+": ")
	line := label + contents(c, path, info) + ", " + info.Mode().String() + ", modified " + info.ModTime().Format(time.RFC3339)
	if !c.WS.Allows(path, workspace.Write) {
		line += ", read-only here"
	}
	return line, c.Ctx.Err()
}

// contents gives the type of an entry and how much it holds.
func contents(c *tool.Call, path string, info fs.FileInfo) string {
	switch {
	case info.Mode().IsRegular() && info.Size() < 1<<10:
		return "file, " + phrase.Count(info.Size(), "byte")
	case info.Mode().IsRegular():
		return fmt.Sprintf("file, %d bytes (%s)", info.Size(), phrase.Size(info.Size()))
	case !info.IsDir():
		return "pipe, socket or device"
	}
	_, n, err := c.WalkTree(path, 1, false, func(walk.Node) {})
	if err != nil || n.Skipped.Unreadable > 0 {
		return "directory that cannot be read"
	}
	return fmt.Sprintf("directory with %s and %s", phrase.Count(n.Total-n.Dirs, "file"), phrase.Count(n.Dirs, "subdirectory"))
}
