package tools

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/text"
)

type writeFileParams struct {
	Path          string  `param:"path,required" alias:"file_path"`
	Content       *string `param:"content" help:"The whole text, which may be empty"`
	ContentBase64 string  `param:"content_base64,rare" help:"Bytes to write as they are, in place of content"`
	Encoding      string  `param:"encoding" doc:"base64 or a charset" help:"base64 says how content is sent, and a charset how to save it"`
	Exact         bool    `param:"exact" help:"Write content as given, whatever the old file was like"`
	ExpectedHash  string  `param:"expected_hash" help:"A content_hash from an earlier reply. The call is refused if the file has changed since"`
	AllowRewrite  bool    `param:"allow_rewrite" help:"Write content that looks like a read of the file, cut short or numbered"`
	DryRun        bool    `param:"dry_run" help:"Show the diff, and write nothing"`
}

type writeFileResult struct {
	Path         string `json:"path" schema:"-"`
	BytesWritten int    `json:"bytes_written" schema:"-"`
	// Verified says that the file held the content when it was read back.
	Verified bool `json:"verified" schema:"-"`
	// ContentHash is that of the file on disk, so of the old bytes in a dry run.
	ContentHash string `json:"content_hash,omitempty"`
	BackupID    string `json:"backup_id,omitempty" schema:"-"`
	DryRun      bool   `json:"dry_run,omitempty" schema:"-"`
	Feedback    string `json:"feedback,omitempty" schema:"-"`
	warnings
	// Message is the whole text reply.
	Message string `json:"message"`
}

func writeFileTool() *Tool {
	return define(Tool{
		Name:    "write_file",
		Summary: "Create or replace a whole file, with a backup. Keeps the old line endings and encoding unless exact.",
		Help: `Missing directories are created. Over a file that is not valid UTF-8 the call is refused unless encoding names its charset or exact is set, because the bytes that read_file could not show would be lost.

It is refused if someone else has changed the file since you last read all of it; the refusal gives the expected_hash that goes ahead. Unless allow_rewrite is set, it is also refused if the content is a read written back: it lacks the end that a cut read left out, or has the line numbers or the bracketed line of read_file.`,
		Idempotent: true,
		Output:     writeFileResult{},
		Examples: []Example{
			{Does: "Create a file", Args: `{"path":"docs/plan.md","content":"# Plan\n"}`, Want: "Created"},
			{Does: "Preview an overwrite", Args: `{"path":"notes.txt","content":"one\nthree\nfive\n","dry_run":true}`, Want: "-two"},
		},
	}, writeFile)
}

func writeFile(c *call, p *writeFileParams) (Reply, error) {
	request, err := p.request()
	if err != nil {
		return Reply{}, err
	}
	var outcome *writeOutcome
	done, err := c.transact(journal.Options{Operation: "write_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		outcome, err = c.writeText(tx, request)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	result := c.reportWrite(outcome, done.ID, p.DryRun)
	return Reply{Text: result.Message, Structured: result}, nil
}

// A writeRequest is the whole new content of one file.
type writeRequest struct {
	path, expectedHash string
	content            []byte
	charset            encoding.Encoding
	// exact takes nothing over from the old file.
	exact bool
	// overUnseen lets the write erase an outside change that the client has not been shown.
	overUnseen   bool
	allowRewrite bool
}

func (p *writeFileParams) request() (r writeRequest, err error) {
	r = writeRequest{path: p.Path, expectedHash: p.ExpectedHash, exact: p.Exact, allowRewrite: p.AllowRewrite}
	encoded := p.ContentBase64
	switch {
	case encoded != "":
	case p.Content == nil:
		return r, errors.New(`content is missing. For an empty file, pass content:""`)
	case isBase64(p.Encoding):
		encoded = *p.Content
	default:
		r.content = []byte(*p.Content)
		r.charset, err = lookupCharset(p.Encoding)
		return r, err
	}
	r.exact = true
	if r.content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
		return r, fmt.Errorf("the content is not standard, padded base64: %w", err)
	}
	return r, nil
}

// A writeOutcome is what a writeRequest came to.
type writeOutcome struct {
	wholeChange
	// kept lists what was taken over from the old file.
	kept []string
}

// writeText adds the write to tx.
func (c *call) writeText(tx *journal.Tx, r writeRequest) (*writeOutcome, error) {
	t, err := c.openTarget(tx, r.path, r.expectedHash)
	if err != nil {
		return nil, err
	}
	w := &writeOutcome{target: t, oldText: t.old, newText: r.content}
	if r.exact || len(t.old) == 0 {
		w.now, err = text.NewCodec(text.NoBOM, r.charset).Encode(r.content)
	} else {
		err = w.followOld(r.charset)
	}
	if err != nil {
		return nil, err
	}
	if w.changed() && t.before.UnseenChange && !r.overUnseen {
		return nil, c.unseenChange(t)
	}
	if w.changed() && !r.allowRewrite {
		if err := c.checkNotAView(t, r); err != nil {
			return nil, err
		}
	}
	w.spans = []edit.Span{{End: len(w.oldText), New: w.newText}}
	if err := w.stage(tx); err != nil {
		return nil, err
	}
	t.before.Verdict = seen.Verdict{Backup: t.before.Backup}
	c.noteEffect(t.path, seen.Replaced)
	return w, nil
}

// followOld saves the new text as the old was saved.
func (w *writeOutcome) followOld(charset encoding.Encoding) error {
	doc, err := decodeText(w.old, charset)
	bom := text.SniffBOM(w.old)
	switch {
	case errors.Is(err, errBinary), err == nil && doc.Invalid() && charset == nil && bom == text.NoBOM:
		return errors.New(`the file is binary or not valid UTF-8, and this write would destroy its bytes. Name its charset, as in encoding:"latin1", or pass exact:true to replace it with UTF-8`)
	case err != nil:
		return err
	case bom != text.NoBOM:
		w.kept, w.newText = append(w.kept, "encoding ("+bom.String()+")"), bytes.TrimPrefix(w.newText, text.UTF8.Bytes())
	}
	whole := edit.Span{End: len(doc.Text), New: w.newText}
	if bytes.ContainsAny(doc.Text, "\r\n") {
		whole = edit.NewFitter(doc.Text).Fit(whole)
	}
	if !bytes.Equal(whole.New, w.newText) {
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
	w.oldText, w.newText, w.now = doc.Text, whole.New, edit.Splice(w.old, encoded)
	return nil
}

// reportWrite words an outcome. id is its transaction's, unless nothing was written.
func (c *call) reportWrite(w *writeOutcome, id string, dryRun bool) writeFileResult {
	r := writeFileResult{Path: w.path, BackupID: id, DryRun: dryRun, Feedback: w.feedback(), warnings: w.warnings()}
	name := c.ws.Display(w.path)
	size := count(len(w.now), "byte") + ", " + count(text.CountLines(w.newText), "line")
	var headline string
	switch {
	case !w.changed():
		headline = fmt.Sprintf("No change to %s: it has this content already, so nothing was written", name)
	case dryRun && w.exists:
		headline = fmt.Sprintf("Dry run, nothing was written. It would overwrite %s: %s", name, size)
	case dryRun:
		headline = fmt.Sprintf("Dry run, nothing was written. It would create %s: %s.", name, size)
	case w.exists:
		headline = fmt.Sprintf("Wrote %s: %s", name, size)
	default:
		headline = fmt.Sprintf("Created %s: %s", name, size)
	}
	if !dryRun {
		r.ContentHash, r.BytesWritten, r.Verified = w.hash.String(), len(w.now), c.onDisk(&w.textChange)
	} else if w.exists {
		r.ContentHash = w.oldHash.String()
	}
	if r.ContentHash != "" {
		headline += receipt(r.ContentHash, id)
	}
	r.Message = joinLines(headline, r.Feedback, r.ExternalChange, r.StructureWarning)
	if !dryRun && !r.Verified {
		r.Message = joinLines(r.Message, changedAgain)
	}
	if dryRun && text.BinaryAt(w.oldText) < 0 && text.BinaryAt(w.newText) < 0 {
		r.Message = c.withDiff(r.Message, w.diff(), "")
	}
	return r
}

// feedback says what was kept, and points out what looks like a truncated file.
func (w *writeOutcome) feedback() string {
	var notes []string
	if len(w.kept) > 0 {
		notes = append(notes, "Kept the file's "+strings.Join(w.kept, " and ")+"; exact:true writes the content as given.")
	}
	if 2*len(w.now) < len(w.old) {
		notes = append(notes, fmt.Sprintf("The new content is less than half the size of the old (%s).", count(len(w.old), "byte")))
	}
	return strings.Join(notes, " ")
}
