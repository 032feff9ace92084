// Package write holds the tools that each make one kind of change to files.
package write

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
)

type WriteFileParams struct {
	Path          string  `param:"path,required" alias:"file_path"`
	Content       *string `param:"content" help:"The whole text, which may be empty"`
	ContentBase64 string  `param:"content_base64,rare" help:"Bytes to write as they are, in place of content"`
	Encoding      string  `param:"encoding" doc:"base64 or a charset" help:"base64 says how content is sent, and a charset how to save it"`
	Exact         bool    `param:"exact" help:"Write content as given, whatever the old file was like"`
	ExpectedHash  string  `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	AllowRewrite  bool    `param:"allow_rewrite" help:"Write content that looks like a read of the file, cut short or numbered"`
	DryRun        bool    `param:"dry_run" help:"Show the diff, and write nothing"`
}

type WriteFileResult struct {
	Path         string `json:"path" schema:"-"`
	BytesWritten int    `json:"bytes_written" schema:"-"`
	// Verified says that the file held the content when it was read back.
	Verified bool `json:"verified" schema:"-"`
	// ContentHash is that of the file on disk, so of the old bytes in a dry run.
	ContentHash string `json:"content_hash,omitempty"`
	BackupID    string `json:"backup_id,omitempty" schema:"-"`
	DryRun      bool   `json:"dry_run,omitempty" schema:"-"`
	Feedback    string `json:"feedback,omitempty" schema:"-"`
	core.Warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

func FileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "write_file",
		Summary: "Create or replace a whole file, with a backup. Keeps the old line endings and encoding unless exact.",
		Help: `Missing directories are created. Over a file that is not valid UTF-8 the call is refused unless encoding names its charset or exact is set, because the bytes that read_file could not show would be lost.

It is refused if someone else has changed the file since you last read all of it; the refusal gives the expected_hash that goes ahead. Unless allow_rewrite is set, it is also refused if the content is a read written back: it lacks the end that a cut read left out, or has the line numbers or the bracketed line of read_file.`,
		Idempotent: true,
		Output:     WriteFileResult{},
		Examples: []tool.Example{
			{Does: "Create a file", Args: `{"path":"docs/plan.md","content":"# Plan\n"}`, Want: "Created"},
			{Does: "Preview an overwrite", Args: `{"path":"notes.txt","content":"one\nthree\nfive\n","dry_run":true}`, Want: "-two"},
		},
	}, WriteFile)
}

func WriteFile(c *tool.ChangeCall, p *WriteFileParams) (tool.Reply, error) {
	request, err := p.Request()
	if err != nil {
		return tool.Reply{}, err
	}
	var outcome *WriteOutcome
	done, err := c.Writer.Transact(journal.Options{Operation: "write_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		outcome, err = WriteText(c, tx, request)
		return err
	})
	if err != nil {
		return tool.Reply{}, err
	}
	result := reportWrite(c, outcome, done.ID, p.DryRun)
	return tool.Reply{Text: result.Message, Structured: result}, nil
}

// A WriteRequest is the whole new content of one file.
type WriteRequest struct {
	Path, expectedHash string
	Content            []byte
	charset            encoding.Encoding
	// Exact takes nothing over from the old file.
	Exact bool
	// OverUnseen lets the write erase an outside change that the client has not been shown.
	OverUnseen   bool
	AllowRewrite bool
}

func (p *WriteFileParams) Request() (r WriteRequest, err error) {
	r = WriteRequest{Path: p.Path, expectedHash: p.ExpectedHash, Exact: p.Exact, AllowRewrite: p.AllowRewrite}
	encoded := p.ContentBase64
	switch {
	case encoded != "":
	case p.Content == nil:
		return r, errors.New(`content is missing. For an empty file, pass content:""`)
	case tool.IsBase64(p.Encoding):
		encoded = *p.Content
	default:
		r.Content = []byte(*p.Content)
		r.charset, err = core.LookupCharset(p.Encoding)
		return r, err
	}
	r.Exact = true
	if r.Content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
		return r, fmt.Errorf("the content is not standard, padded base64: %w", err)
	}
	return r, nil
}

// A WriteOutcome is what a writeRequest came to.
type WriteOutcome struct {
	core.WholeChange
	// kept lists what was taken over from the old file.
	kept []string
}

// WriteText adds the write to tx.
func WriteText(c *tool.ChangeCall, tx *journal.Tx, r WriteRequest) (*WriteOutcome, error) {
	t, err := c.Writer.OpenTarget(tx, r.Path, r.expectedHash)
	if err != nil {
		return nil, err
	}
	w := &WriteOutcome{Target: t, OldText: t.Old, NewText: r.Content}
	if r.Exact || len(t.Old) == 0 {
		w.Now, err = text.NewCodec(text.NoBOM, r.charset).Encode(r.Content)
	} else {
		err = w.followOld(r.charset)
	}
	if err != nil {
		return nil, err
	}
	if w.Changed() && t.Before.UnseenChange && !r.OverUnseen {
		return nil, unseenChange(c, t)
	}
	if w.Changed() && !r.AllowRewrite {
		if err := checkNotAView(c, t, r); err != nil {
			return nil, err
		}
	}
	w.Spans = []edit.Span{{End: len(w.OldText), New: w.NewText}}
	if err := w.Stage(tx); err != nil {
		return nil, err
	}
	t.Before.Verdict = seen.Verdict{Backup: t.Before.Backup}
	c.Writer.NoteEffect(t.Path, seen.Replaced)
	return w, nil
}

// followOld saves the new text as the old was saved.
func (w *WriteOutcome) followOld(charset encoding.Encoding) error {
	doc, err := core.DecodeText(w.Old, charset)
	bom := text.SniffBOM(w.Old)
	switch {
	case errors.Is(err, core.ErrBinary), err == nil && doc.Invalid() && charset == nil && bom == text.NoBOM:
		return errors.New(`the file is binary or not valid UTF-8, and this write would destroy its bytes. Name its charset, as in encoding:"latin1", or pass exact:true to replace it with UTF-8`)
	case err != nil:
		return err
	case bom != text.NoBOM:
		w.kept, w.NewText = append(w.kept, "encoding ("+bom.String()+")"), bytes.TrimPrefix(w.NewText, text.UTF8.Bytes())
	}
	whole := edit.Span{End: len(doc.Text), New: w.NewText}
	if bytes.ContainsAny(doc.Text, "\r\n") {
		whole = edit.NewFitter(doc.Text).Fit(whole)
	}
	if !bytes.Equal(whole.New, w.NewText) {
		endings := text.EndingAt(doc.Text, 0).Name()
		if text.Mixed(doc.Text) {
			endings = "mixed"
		}
		w.kept = append(w.kept, endings+" line endings")
	}
	encoded, err := doc.Encode([]edit.Span{whole})
	if err != nil {
		return err
	}
	w.OldText, w.NewText, w.Now = doc.Text, whole.New, edit.Splice(w.Old, encoded)
	return nil
}

// reportWrite words an outcome. id is its transaction's, unless nothing was written.
func reportWrite(c *tool.ChangeCall, w *WriteOutcome, id string, dryRun bool) WriteFileResult {
	r := WriteFileResult{Path: w.Path, BackupID: id, DryRun: dryRun, Feedback: w.Feedback(), Warnings: w.Warnings()}
	name := c.WS.Display(w.Path)
	size := phrase.Count(len(w.Now), "byte") + ", " + phrase.Count(text.CountLines(w.NewText), "line")
	var headline string
	switch {
	case !w.Changed():
		headline = fmt.Sprintf("No change to %s: it has this content already, so nothing was written", name)
	case dryRun && w.Exists:
		headline = fmt.Sprintf("Dry run, nothing was written. It would overwrite %s: %s", name, size)
	case dryRun:
		headline = fmt.Sprintf("Dry run, nothing was written. It would create %s: %s.", name, size)
	case w.Exists:
		headline = fmt.Sprintf("Wrote %s: %s", name, size)
	default:
		headline = fmt.Sprintf("Created %s: %s", name, size)
	}
	if !dryRun {
		r.ContentHash, r.BytesWritten, r.Verified = w.Hash.String(), len(w.Now), c.Writer.OnDisk(&w.TextChange)
	} else if w.Exists {
		r.ContentHash = w.OldHash.String()
	}
	if r.ContentHash != "" {
		headline += tool.Receipt(r.ContentHash, id)
	}
	r.Message = tool.JoinLines(headline, r.Feedback, r.ExternalChange, r.StructureWarning)
	if !dryRun && !r.Verified {
		r.Message = tool.JoinLines(r.Message, core.ChangedAgain)
	}
	if dryRun && text.BinaryAt(w.OldText) < 0 && text.BinaryAt(w.NewText) < 0 {
		r.Message = c.WithDiff(r.Message, w.Diff(), "")
	}
	return r
}

// Feedback says what was kept, and points out what looks like a truncated file.
func (w *WriteOutcome) Feedback() string {
	var notes []string
	if len(w.kept) > 0 {
		notes = append(notes, "Kept the file's "+strings.Join(w.kept, " and ")+"; exact:true writes the content as given.")
	}
	if 2*len(w.Now) < len(w.Old) {
		notes = append(notes, fmt.Sprintf("The new content is less than half the size of the old (%s).", phrase.Count(len(w.Old), "byte")))
	}
	return strings.Join(notes, " ")
}
