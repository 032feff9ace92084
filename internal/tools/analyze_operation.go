package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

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
			Path: p.Path, editOptions: editOptions{DryRun: true},
			editSpec: editSpec{OldText: p.OldText, NewText: p.NewText, ReplaceAll: p.ReplaceAll},
		})
	case "delete":
		reply, err = deleteFile(c, &deleteFileParams{pathList: pathList{Path: p.Path}, Permanent: p.Permanent, DryRun: true})
	default:
		reply.Text, err = c.advise(p.Path)
	}
	return Reply{Text: reply.Text}, err
}

// advise describes a path and says which calls suit it.
func (c *call) advise(name string) (string, error) {
	f, err := c.ws.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := c.fileInfo(name)
	if err != nil || f.Info.IsDir() {
		return info + "\nFind things in it with search_files, and change many files with project_replace.", err
	}
	in := bufio.NewReaderSize(f, sniffSize)
	head, _ := in.Peek(sniffSize) // A short file is all head, and a failure recurs below.
	bom := text.SniffBOM(head)
	if !bom.IsUTF16() && text.BinaryAt(head) >= 0 {
		return info + "\nBinary: searches skip it, and read_file takes encoding:\"base64\".", nil
	}
	traits := []string{"Text"}
	if bom != text.NoBOM {
		traits = append(traits, bom.String())
	}
	lines, err := c.countLines(bom.Reader(in))
	traits = append(traits, count(lines, "line"))
	advice := "One read_file shows all of it."
	if lines > defaultReadLines || f.Info.Size() > int64(c.budget()-footerRoom) {
		advice = "It is too large for one reply: find the place with search_files, then read_file with start_line and end_line."
	}
	return fmt.Sprintf("%s\n%s. %s Change parts with edit_file or multi_edit, and the whole with write_file.", info, strings.Join(traits, ", "), advice), err
}

// countLines reads r to its end, in flat memory.
func (c *call) countLines(r io.Reader) (lines int, err error) {
	buf, open := make([]byte, sniffSize), 0
	for err == nil {
		var n int
		if n, err = r.Read(buf); n > 0 {
			lines, open = lines+bytes.Count(buf[:n], []byte{'\n'}), 1
			if buf[n-1] == '\n' {
				open = 0
			}
		}
		err = cmp.Or(err, c.ctx.Err())
	}
	if err == io.EOF {
		err = nil
	}
	return lines + open, err
}
