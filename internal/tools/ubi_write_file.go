package tools

import (
	"errors"
	"io/fs"

	"fsu/edit/diff"
	"fsu/internal/journal"
	"fsu/internal/workspace"
)

type ubiWriteParams struct {
	Path    string  `param:"path,required" alias:"file_path"`
	Content *string `param:"content,required"`
	DryRun  bool    `param:"dry_run,rare" help:"Write nothing"`
}

type ubiWriteResult struct {
	Success      bool   `json:"success"`
	Path         string `json:"path"`
	Backup       string `json:"backup,omitempty"`
	BytesWritten int    `json:"bytes_written"`
	ubiExtras
}

// ubiExtras are the fields that a reply has only when there is something to say.
type ubiExtras struct {
	DryRun bool   `json:"dry_run,omitempty"`
	Diff   string `json:"diff,omitempty"`
	warnings
}

func (c *call) ubiExtras(change *textChange, dryRun bool) ubiExtras {
	extras := ubiExtras{DryRun: dryRun, warnings: change.warnings()}
	if dryRun {
		const worstEscape = len(`\u0000`)
		extras.Diff = change.diff().Format(diff.Auto, (c.budget()-footerRoom)/worstEscape)
	}
	return extras
}

func ubiWriteFileTool() *Tool {
	return define(Tool{
		Name:     "ubi_write_file",
		Summary:  "Create or overwrite a file with the content as given. The old content is kept beside it as NAME.bak.",
		Examples: []Example{{Does: "Overwrite a file", Args: `{"path":"notes.txt","content":"new\n"}`, Want: "notes.txt.bak"}},
	}, ubiWriteFile)
}

func ubiWriteFile(c *call, p *ubiWriteParams) (Reply, error) {
	var outcome *writeOutcome
	var backup string
	_, err := c.transact(journal.Options{Operation: "ubi_write_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		if backup, err = copyAside(tx, p.Path); err != nil {
			return err
		}
		outcome, err = c.writeText(tx, writeRequest{path: p.Path, content: []byte(*p.Content), exact: true})
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	result := ubiWriteResult{true, outcome.path, backup, len(outcome.now), c.ubiExtras(&outcome.textChange, p.DryRun)}
	return Reply{Text: jsonText(result)}, nil
}

// copyAside copies the named file, if there is one, to a sibling .bak, whose
// path it returns.
func copyAside(tx *journal.Tx, name string) (string, error) {
	path, err := tx.Workspace().Resolve(name, workspace.Write)
	if err != nil {
		return "", err
	}
	info, err := tx.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	backup := path + ".bak"
	// A file that is written over keeps its mode, which may let more people read it.
	if old, err := tx.Stat(backup); err == nil && old.Mode().IsRegular() && old.Mode().Perm()&^info.Mode().Perm() != 0 {
		if err := tx.Trash(backup); err != nil {
			return "", err
		}
	}
	return backup, tx.Copy(path, backup, true)
}
