package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"fsu/internal/workspace"
	"fsu/scan/walk"
)

// pathList is the parameters of a tool that takes one path or several.
type pathList struct {
	Path  string   `param:"path"`
	Paths []string `param:"paths"`
}

// names returns every path that was given.
func (p pathList) names() ([]string, error) {
	switch {
	case p.Path != "" && !slices.Contains(p.Paths, p.Path):
		return append([]string{p.Path}, p.Paths...), nil
	case len(p.Paths) == 0:
		return nil, errors.New("give path, or paths for several")
	}
	return p.Paths, nil
}

func getFileInfoTool() *Tool {
	return define(Tool{
		Name:    "get_file_info",
		Summary: "Type, size, permissions and time of change of files or directories.",
		Help:    "A symlink is named with its target, which is what the rest describes. For a directory the reply counts its own entries. With paths, one that fails does not stop the rest.",
		Effect:  Reads,
		Examples: []Example{
			{Does: "Describe a file", Args: `{"path":"notes.txt"}`, Want: "notes.txt: file, 24 bytes"},
			{Does: "Describe several paths", Args: `{"paths":["cart","main.go"]}`, Want: "cart: directory with 2 files"},
		},
	}, getFileInfo)
}

func getFileInfo(c *call, p *pathList) (Reply, error) {
	names, err := p.names()
	if err != nil {
		return Reply{}, err
	}
	if len(p.Paths) == 0 {
		line, err := c.fileInfo(p.Path)
		return Reply{Text: line}, err
	}
	// No more can fit on the page, unless they are far shorter as it shows them.
	const shortestLine, shortening = 50, 4
	out, reached := c.newPage(), 0
	for room := out.limit; room > 0 && reached < len(names); reached++ {
		room -= max(shortestLine, len(names[reached])/shortening)
	}
	lines, err := c.fileInfos(names[:reached])
	if err != nil {
		return Reply{}, err
	}
	for i, name := range names {
		if i == len(lines) || !out.add(lines[i]+"\n") {
			return textReply("%s[Out of room after %d of %d paths. Next: get_file_info with the paths from %.200q on.]", out, i, len(names), name), nil
		}
	}
	return Reply{Text: strings.TrimSuffix(out.String(), "\n")}, nil
}

// fileInfos returns a line for each name, with the error in place of one that fails.
func (c *call) fileInfos(names []string) ([]string, error) {
	const batch = 32
	lines := make([]string, len(names))
	return lines, c.eachAtOnce((len(names)+batch-1)/batch, func(n int) (err error) {
		var stats workspace.StatBatch
		defer stats.Close()
		for i := n * batch; i < min((n+1)*batch, len(names)); i++ {
			if lines[i], err = c.describeInBatch(names[i], &stats); err != nil {
				lines[i] = "Error: " + clip(err.Error(), footerRoom)
			}
		}
		return c.ctx.Err()
	})
}

// fileInfo describes on one line what the caller calls name.
func (c *call) fileInfo(name string) (string, error) {
	var stats workspace.StatBatch
	defer stats.Close()
	return c.describeInBatch(name, &stats)
}

func (c *call) describeInBatch(name string, stats *workspace.StatBatch) (string, error) {
	path, info := stats.Plain(c.ws, name)
	var link string
	if info == nil {
		var err error
		if path, err = c.ws.Resolve(name, workspace.Read); err != nil {
			return "", err
		}
		if entry, err := c.ws.ResolveEntry(name, workspace.Read); err == nil && entry != path {
			link = c.ws.Display(entry) + ": symlink to " + c.ws.Display(path) + ", "
		}
		if info, err = c.ws.Lstat(path); link != "" && errors.Is(err, fs.ErrNotExist) {
			return link + "which does not exist", nil
		} else if err != nil {
			return "", err
		}
	}
	label := cmp.Or(link, c.ws.Display(path)+": ")
	line := label + c.contents(path, info) + ", " + info.Mode().String() + ", modified " + info.ModTime().Format(time.RFC3339)
	if !c.ws.Allows(path, workspace.Write) {
		line += ", read-only here"
	}
	return line, c.ctx.Err()
}

// contents gives the type of an entry and how much it holds.
func (c *call) contents(path string, info fs.FileInfo) string {
	switch {
	case info.Mode().IsRegular() && info.Size() < 1<<10:
		return "file, " + count(info.Size(), "byte")
	case info.Mode().IsRegular():
		return fmt.Sprintf("file, %d bytes (%s)", info.Size(), byteSize(info.Size()))
	case !info.IsDir():
		return "pipe, socket or device"
	}
	_, n, err := c.walkTree(path, 1, false, func(walk.Node) {})
	if err != nil || n.skipped.Unreadable > 0 {
		return "directory that cannot be read"
	}
	return fmt.Sprintf("directory with %s and %s", count(n.total-n.dirs, "file"), count(n.dirs, "subdirectory"))
}
