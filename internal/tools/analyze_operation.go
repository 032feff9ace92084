package tools

import (
	"fmt"

	"fsu/internal/text"
)

// sniffSize is how much of a file decides whether to call it text.
const sniffSize = 64 << 10

type analyzeParams struct {
	Operation string  `param:"operation,required" enum:"file,optimize,write,edit,delete"`
	Path      string  `param:"path,required"`
	Content   *string `param:"content" help:"For write"`
	OldText   string  `param:"old_text" alias:"old_str,old_string" help:"For edit"`
	NewText   *string `param:"new_text" alias:"new_str,new_string" help:"For edit"`

	ReplaceAll bool `param:"replace_all,rare" help:"For edit"`
	Permanent  bool `param:"permanent,rare" help:"For delete"`
	DryRun     bool `param:"dry_run,rare" help:"It always is one"`
}

func analyzeTool() *Tool {
	return define(Tool{
		Name:    "analyze_operation",
		Summary: "Dry-run a write, edit or delete, or get advice on a file.",
		Help:    "write, edit and delete are write_file, edit_file and delete_file with dry_run, so they fail exactly where those would. file and optimize describe a path and say how best to read and change it.",
		Effect:  Reads,
		Examples: []Example{
			{Does: "Preview a delete", Args: `{"operation":"delete","path":"cart"}`, Want: "Would move to the trash: cart"},
			{Does: "Preview an edit", Args: `{"operation":"edit","path":"config.json","old_text":"8080","new_text":"9090"}`, Want: `+  "port": 9090`},
			{Does: "Size up a file", Args: `{"operation":"file","path":"notes.txt"}`, Want: "5 lines"},
		},
	}, analyze)
}

func analyze(c *call, p *analyzeParams) (Reply, error) {
	var reply Reply
	var err error
	switch p.Operation {
	case "write":
		reply, err = writeFile(c, &writeFileParams{Path: p.Path, Content: p.Content, DryRun: true})
	case "edit":
		reply, err = editFile(c, &editFileParams{
			Path: p.Path, DryRun: true,
			OldText: p.OldText, NewText: p.NewText, ReplaceAll: p.ReplaceAll,
		})
	case "delete":
		reply, err = deleteFile(c, &deleteFileParams{Path: p.Path, Permanent: p.Permanent, DryRun: true})
	default:
		reply.Text, err = c.advise(p.Path)
	}
	return Reply{Text: reply.Text}, err
}

// advise describes a path and says which calls suit it.
func (c *call) advise(name string) (string, error) {
	info, err := c.fileInfo(name)
	if err != nil {
		return "", err
	}
	src, err := c.ws.Open(name)
	if err != nil {
		return "", err
	}
	defer src.Close()
	if src.Info.IsDir() {
		return info + "\nFind things in it with search_files, and change many files with project_replace.", nil
	}
	bom, body, err := (&source{File: src, call: c}).decode(nil)
	window, sniffed, binary := text.NewHead(1, 0, sniffSize), 0, false
	if err == nil {
		_, err = pour(window, body, func() bool {
			head, _, _ := window.Kept()
			sniffed, binary = len(head), !bom.IsUTF16() && text.BinaryAt(head[sniffed:]) >= 0
			return binary
		})
	}
	if binary {
		return info + "\nBinary: searches skip it, and read_file takes encoding:\"base64\".", nil
	}
	traits := "Text"
	if bom != text.NoBOM {
		traits += ", " + bom.String()
	}
	advice := "One read_file shows all of it."
	if window.Lines() > defaultReadLines || src.Info.Size() > int64(c.budget()-footerRoom) {
		advice = "It is too large for one reply: find the place with search_files, then read_file with start_line and end_line."
	}
	return fmt.Sprintf("%s\n%s, %s. %s Change parts with edit_file or multi_edit, and the whole with write_file.", info, traits, count(window.Lines(), "line"), advice), err
}
