package ubi

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
	"fsu/internal/workspace"
	"fsu/scan/ignore"
)

type ubiWriteParams struct {
	Path    string  `param:"path,required" alias:"file_path"`
	Content *string `param:"content,required"`
	DryRun  bool    `param:"dry_run,rare" help:"Write nothing"`
	// The advice in a refusal names this.
	AllowRewrite bool `param:"allow_rewrite,rare" help:"Write content that looks like a read of the file, cut short or numbered"`
}

type ubiWriteResult struct {
	Success bool   `json:"success"`
	Path    string `json:"path"`
	Backup  string `json:"backup,omitempty"`
	// BackupID stands in for Backup where git would offer to commit that.
	BackupID     string `json:"backup_id,omitempty"`
	BytesWritten int    `json:"bytes_written"`
	ubiExtras
}

// ubiExtras are the fields that a reply has only when there is something to say.
type ubiExtras struct {
	DryRun bool   `json:"dry_run,omitempty"`
	Diff   string `json:"diff,omitempty"`
	core.Warnings
}

func newExtras(c *tool.ChangeCall, change *core.TextChange, dryRun bool) ubiExtras {
	extras := ubiExtras{DryRun: dryRun, Warnings: change.Warnings()}
	if dryRun {
		const worstEscape = len(`\u0000`)
		extras.Diff = change.Diff().Format(diff.Auto, (c.Budget()-tool.FooterRoom)/worstEscape)
	}
	return extras
}

func WriteFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:     "ubi_write_file",
		Summary:  "Create or overwrite a file with the content as given. The old content is kept beside it as NAME.bak.",
		Help:     "A file that git ignores gets no NAME.bak unless git ignores that too, or a secret could be committed. Its old content is in the backup store, under the backup_id of the reply.",
		Examples: []tool.Example{{Does: "Overwrite a file", Args: `{"path":"notes.txt","content":"new\n"}`, Want: "notes.txt.bak"}},
	}, ubiWriteFile)
}

func ubiWriteFile(c *tool.ChangeCall, p *ubiWriteParams) (tool.Reply, error) {
	var outcome *write.WriteOutcome
	var backup string
	done, err := c.Writer.Transact(journal.Options{Operation: "ubi_write_file", DryRun: p.DryRun, Lock: true}, func(tx *journal.Tx) (err error) {
		if backup, err = copyAside(tx, p.Path); err != nil {
			return err
		}
		outcome, err = write.WriteText(c, tx, write.WriteRequest{Path: p.Path, Content: []byte(*p.Content), Exact: true, OverUnseen: true, AllowRewrite: p.AllowRewrite})
		return err
	})
	if err != nil {
		return tool.Reply{}, err
	}
	result := ubiWriteResult{Success: true, Path: outcome.Path, Backup: backup, BytesWritten: len(outcome.Now), ubiExtras: newExtras(c, &outcome.TextChange, p.DryRun)}
	if backup == "" && outcome.Exists {
		result.BackupID = done.ID
	}
	return tool.Reply{Text: phrase.JSON(result)}, nil
}

// copyAside copies the named file, if there is one, to a sibling .bak, whose
// path it returns. It makes none that would bring an ignored file into git's sight.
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
	ignored, err := gitIgnores(tx, filepath.Dir(path))
	if err != nil || ignored(filepath.Base(path)) && !ignored(filepath.Base(backup)) {
		return "", err
	}
	return backup, tx.Copy(path, backup, true)
}

// gitIgnores returns the test of git's rules for the names of files in dir.
func gitIgnores(tx *journal.Tx, dir string) (func(name string) bool, error) {
	// With no repository yet, a .gitignore still says what is not to be committed.
	filter, err := ignore.New(ignore.Config{Hidden: true, NoDot: true, Ceiling: filepath.VolumeName(dir) + string(filepath.Separator)})
	if err != nil {
		return nil, err
	}
	var markers ignore.Markers
	for _, name := range []string{".git", ".gitignore"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			markers |= ignore.MarkerOf(name)
		}
	}
	rules, _ := filter.Start(dir) // A fault in an ignore file hides nothing from git either.
	rules.Load(markers, func(name string) ([]byte, error) {
		content, _, err := tx.ReadFile(filepath.Join(dir, name))
		return content, err
	})
	return func(name string) bool { return rules.Decide(name, false) == ignore.Ignored }, nil
}
