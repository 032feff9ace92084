package write

import (
	"errors"
	"fmt"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/read"
	"fsu/internal/tools/tool"
)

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

// AnalyzeTool defines analyze_operation.
func AnalyzeTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "analyze_operation",
		Summary: "Dry-run a write, edit or delete, or get advice on a file.",
		Help:    "write, edit and delete are write_file, edit_file and delete_file with dry_run, so they fail exactly where those would. file and optimize describe a path and say how best to read and change it.",
		Effect:  tool.Reads,
		Examples: []tool.Example{
			{Does: "Preview a delete", Args: `{"operation":"delete","path":"cart"}`, Want: "Would move to the trash: cart"},
			{Does: "Preview an edit", Args: `{"operation":"edit","path":"config.json","old_text":"8080","new_text":"9090"}`, Want: `+  "port": 9090`},
			{Does: "Size up a file", Args: `{"operation":"file","path":"notes.txt"}`, Want: "5 lines"},
		},
	}, analyze)
}

func analyze(c *tool.ChangeCall, p *analyzeParams) (tool.Reply, error) {
	var reply tool.Reply
	var err error
	switch p.Operation {
	case "write":
		reply, err = File(c, &FileParams{Path: p.Path, Content: p.Content, DryRun: true})
	case "edit":
		reply, err = editFile(c, &EditParams{
			Path: p.Path, DryRun: true,
			OldText: p.OldText, NewText: p.NewText, ReplaceAll: p.ReplaceAll,
		})
	case "delete":
		reply, err = deleteFile(c, &deleteFileParams{Path: p.Path, Permanent: p.Permanent, DryRun: true})
	default:
		reply.Text, err = describePath(c, p.Path)
	}
	return tool.Reply{Text: reply.Text}, err
}

// describePath also says which calls suit it.
func describePath(c *tool.ChangeCall, name string) (string, error) {
	info, err := read.FileInfo(c.Call, name)
	if err != nil {
		return "", err
	}
	src, err := c.WS.Open(name)
	if err != nil {
		return "", err
	}
	defer src.Close()
	if src.Info.IsDir() {
		return info + "\nFind things in it with search_files, and change many files with project_replace.", nil
	}
	bom, lines, err := c.CountLines(src)
	if errors.Is(err, core.ErrBinary) {
		return info + "\nBinary: searches skip it, and read_file takes encoding:\"base64\".", nil
	}
	traits := "Text"
	if bom != text.NoBOM {
		traits += ", " + bom.String()
	}
	advice := "One read_file shows all of it."
	if lines > tool.DefaultReadLines || src.Info.Size() > int64(c.Budget()-tool.FooterRoom) {
		advice = "It is too large for one reply: find the place with search_files, then read_file with start_line and end_line."
	}
	return fmt.Sprintf("%s\n%s, %s. %s Change parts with edit_file or multi_edit, and the whole with write_file.", info, traits, phrase.Count(lines, "line"), advice), err
}
