package ubi

import (
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

type writeParams struct {
	Path    string  `param:"path,required" alias:"file_path"`
	Content *string `param:"content,required"`
	DryRun  bool    `param:"dry_run,rare" help:"Write nothing"`
	// The advice in a refusal names this.
	AllowRewrite bool `param:"allow_rewrite" help:"Write content that looks like a read of the file, cut short or numbered"`
}

type writeReply struct {
	Success bool   `json:"success"`
	Path    string `json:"path"`
	Backup  string `json:"backup,omitempty"`
	// BackupID stands in for Backup where git would offer to commit that.
	BackupID     string `json:"backup_id,omitempty"`
	BytesWritten int    `json:"bytes_written"`
	changeExtras
}

// changeExtras are the fields that a reply has only when there is something to say.
type changeExtras struct {
	DryRun bool   `json:"dry_run,omitempty"`
	Diff   string `json:"diff,omitempty"`
	write.Warnings
}

func newExtras(c *tool.ChangeCall, change *core.TextChange, dryRun bool) changeExtras {
	extras := changeExtras{DryRun: dryRun, Warnings: write.WarningsFor(c, change)}
	if dryRun {
		const worstEscape = len(`\u0000`)
		extras.Diff = change.Diff().Format(diff.Auto, (c.Budget()-tool.FooterRoom)/worstEscape)
	}
	return extras
}

// WriteFileTool defines ubi_write_file.
func WriteFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:     "ubi_write_file",
		Summary:  "Create or overwrite a file with the content as given. The old content is kept beside it as NAME.bak.",
		Help:     "A file that git ignores gets no NAME.bak unless git ignores that too, or a secret could be committed. Its old content is in the backup store, under the backup_id of the reply.",
		Examples: []tool.Example{{Does: "Overwrite a file", Args: `{"path":"notes.txt","content":"new\n"}`, Want: "notes.txt.bak"}},
	}, writeFile)
}

func writeFile(c *tool.ChangeCall, p *writeParams) (tool.Reply, error) {
	request := core.WriteRequest{Path: p.Path, Content: []byte(*p.Content), Exact: true, OverUnseen: true, AllowView: p.AllowRewrite, KeepCopy: true}
	written, id, err := c.Writer.Alone("ubi_write_file", p.DryRun, c.Writer.Write, request)
	if err != nil {
		return tool.Reply{}, write.Advise(c, err)
	}
	result := writeReply{Success: true, Path: written.Path, Backup: written.Copy, BytesWritten: written.Size, changeExtras: newExtras(c, written.TextChange, p.DryRun)}
	if written.Copy == "" && written.Existed {
		result.BackupID = id
	}
	return tool.Reply{Text: phrase.JSON(result)}, nil
}
