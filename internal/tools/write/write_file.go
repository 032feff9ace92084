// Package write holds the tools that each make one kind of change to files.
package write

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
)

// FileParams are those of write_file.
type FileParams struct {
	Path          string  `param:"path,required" alias:"file_path"`
	Content       *string `param:"content" help:"The whole text, which may be empty"`
	ContentBase64 string  `param:"content_base64,rare" help:"Bytes to write as they are, in place of content"`
	Encoding      string  `param:"encoding" doc:"base64 or a charset" help:"base64 says how content is sent, and a charset how to save it"`
	Exact         bool    `param:"exact" help:"Write content as given, whatever the old file was like"`
	ExpectedHash  string  `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	AllowRewrite  bool    `param:"allow_rewrite" help:"Write content that looks like a read of the file, cut short or numbered"`
	DryRun        bool    `param:"dry_run" help:"Show the diff, and write nothing"`
}

// A FileReply is the structured content of write_file.
type FileReply struct {
	Path         string `json:"path" schema:"-"`
	BytesWritten int    `json:"bytes_written" schema:"-"`
	// Verified says that the file held the content when it was read back.
	Verified bool `json:"verified" schema:"-"`
	// ContentHash is that of the file on disk, so of the old bytes in a dry run.
	ContentHash string `json:"content_hash,omitempty"`
	BackupID    string `json:"backup_id,omitempty" schema:"-"`
	DryRun      bool   `json:"dry_run,omitempty" schema:"-"`
	Feedback    string `json:"feedback,omitempty" schema:"-"`
	Warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

// FileTool defines write_file.
func FileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "write_file",
		Summary: "Create or replace a whole file, with a backup. Keeps the old line endings and encoding unless exact.",
		Help: `Missing directories are created. Over a file that is not valid UTF-8 the call is refused unless encoding names its charset or exact is set, because the bytes that read_file could not show would be lost.

It is refused if someone else has changed the file since you last read all of it; the refusal gives the expected_hash that goes ahead. Unless allow_rewrite is set, it is also refused if the content is a read written back: it lacks the end that a cut read left out, or has the line numbers or the bracketed line of read_file.`,
		Idempotent: true,
		Output:     FileReply{},
		Examples: []tool.Example{
			{Does: "Create a file", Args: `{"path":"docs/plan.md","content":"# Plan\n"}`, Want: "Created"},
			{Does: "Preview an overwrite", Args: `{"path":"notes.txt","content":"one\nthree\nfive\n","dry_run":true}`, Want: "-two"},
		},
	}, File)
}

// File runs write_file.
func File(c *tool.ChangeCall, p *FileParams) (tool.Reply, error) {
	request, err := p.Request()
	if err != nil {
		return tool.Reply{}, err
	}
	written, id, err := c.Writer.Alone("write_file", p.DryRun, c.Writer.Write, request)
	if err != nil {
		return tool.Reply{}, Advise(c, err)
	}
	reply := reportWrite(c, written, id, p.DryRun)
	return tool.Reply{Text: reply.Message, Structured: reply}, nil
}

// Request checks p and returns the write that it stands for.
func (p *FileParams) Request() (r core.WriteRequest, err error) {
	r = core.WriteRequest{Path: p.Path, Exact: p.Exact, AllowView: p.AllowRewrite}
	if r.Expected, err = ParseExpectedHash(p.ExpectedHash); err != nil {
		return r, err
	}
	encoded := p.ContentBase64
	switch {
	case encoded != "":
	case p.Content == nil:
		return r, errors.New(`content is missing. For an empty file, pass content:""`)
	case tool.IsBase64(p.Encoding):
		encoded = *p.Content
	default:
		r.Content = []byte(*p.Content)
		r.Charset, err = charset.Lookup(p.Encoding)
		return r, err
	}
	r.Exact = true
	if r.Content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
		return r, fmt.Errorf("the content is not standard, padded base64: %w", err)
	}
	return r, nil
}

// reportWrite words a write. id is its transaction's, unless nothing was written.
func reportWrite(c *tool.ChangeCall, w *core.WriteResult, id string, dryRun bool) FileReply {
	r := FileReply{Path: w.Path, BackupID: id, DryRun: dryRun, Feedback: Feedback(w), Warnings: WarningsFor(c, w.TextChange)}
	name, newText := c.WS.Display(w.Path), w.Spans[0].New
	size := phrase.Count(w.Size, "byte") + ", " + phrase.Count(text.CountLines(newText), "line")
	var headline string
	switch {
	case !w.Changed():
		headline = fmt.Sprintf("No change to %s: it has this content already, so nothing was written", name)
	case dryRun && w.Existed:
		headline = fmt.Sprintf("Dry run, nothing was written. It would overwrite %s: %s", name, size)
	case dryRun:
		headline = fmt.Sprintf("Dry run, nothing was written. It would create %s: %s.", name, size)
	case w.Existed:
		headline = fmt.Sprintf("Wrote %s: %s", name, size)
	default:
		headline = fmt.Sprintf("Created %s: %s", name, size)
	}
	if !dryRun {
		r.ContentHash, r.BytesWritten, r.Verified = w.Hash.String(), w.Size, c.Writer.Verify(w.TextChange)
	} else if w.Existed {
		r.ContentHash = w.OldHash.String()
	}
	if r.ContentHash != "" {
		headline += tool.Receipt(r.ContentHash, id)
	}
	r.Message = tool.JoinLines(headline, r.Feedback, r.ExternalChange, r.StructureWarning)
	if !dryRun && !r.Verified {
		r.Message = tool.JoinLines(r.Message, changedAgain)
	}
	if dryRun && text.BinaryAt(w.OldText) < 0 && text.BinaryAt(newText) < 0 {
		r.Message = c.WithDiff(r.Message, w.Diff(), "")
	}
	return r
}

// Feedback says what was kept, and points out what looks like a truncated file.
func Feedback(w *core.WriteResult) string {
	var kept, notes []string
	if w.KeptBOM != text.NoBOM {
		kept = append(kept, "encoding ("+w.KeptBOM.String()+")")
	}
	if w.KeptEndings != "" {
		kept = append(kept, w.KeptEndings+" line endings")
	}
	if kept != nil {
		notes = append(notes, "Kept the file's "+strings.Join(kept, " and ")+"; exact:true writes the content as given.")
	}
	if 2*w.Size < len(w.Old) {
		notes = append(notes, fmt.Sprintf("The new content is less than half the size of the old (%s).", phrase.Count(len(w.Old), "byte")))
	}
	return strings.Join(notes, " ")
}
