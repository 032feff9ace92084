package ubi

import (
	"errors"
	"fmt"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

type editParams struct {
	Path       string  `param:"path,required" alias:"file_path"`
	OldString  string  `param:"old_string,required"`
	NewString  *string `param:"new_string,required"`
	ReplaceAll bool    `param:"replace_all"`
	DryRun     bool    `param:"dry_run,rare" help:"Write nothing"`
	// The advice in a refusal names these.
	TolerantWhitespace bool   `param:"tolerant_whitespace" help:"Overlook differences in indentation and other blanks"`
	AllowRewrite       bool   `param:"allow_rewrite" help:"Let a short passage be replaced by text that looks like the whole file"`
	Encoding           string `param:"encoding" help:"The charset of a file that is not UTF-8 and has no byte order mark"`
}

type editReply struct {
	Success      bool   `json:"success"`
	Replacements int    `json:"replacements"`
	Path         string `json:"path"`
	changeExtras
}

type ambiguityReply struct {
	Error       string `json:"error"`
	Occurrences int    `json:"occurrences"`
	Lines       []int  `json:"lines"`
}

// EditFileTool defines ubi_edit_file.
func EditFileTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:     "ubi_edit_file",
		Summary:  "Replace exact text in a file. old_string must match once, unless replace_all.",
		Examples: []tool.Example{{Does: "Change a value", Args: `{"path":"config.json","old_string":"8080","new_string":"80"}`, Want: `"replacements":1`}},
	}, editFile)
}

func editFile(c *tool.ChangeCall, p *editParams) (tool.Reply, error) {
	replace := edit.Replace{Old: p.OldString, New: *p.NewString, Which: edit.Which{All: p.ReplaceAll}, TolerantWhitespace: p.TolerantWhitespace}
	options := write.EditOptions{Encoding: p.Encoding, AllowRewrite: p.AllowRewrite}
	request, err := options.Request(p.Path, []core.EditStep{{Edit: replace}})
	if err != nil {
		return tool.Reply{}, err
	}
	edited, _, err := c.Writer.Alone("ubi_edit_file", p.DryRun, c.Writer.Edit, request)
	if many, ok := errors.AsType[*edit.CountError](err); ok {
		message := fmt.Sprintf("old_string found %d times in file. Nothing was written. Add surrounding text to make it unique, or pass replace_all.", many.Found)
		return tool.Reply{}, tool.ReportError(phrase.JSON(ambiguityReply{message, many.Found, many.Lines}))
	}
	if err != nil {
		return tool.Reply{}, write.AdviseEdit(c, err, "old_string")
	}
	result := editReply{Success: true, Replacements: edited.Impact.Occurrences, Path: edited.Path, changeExtras: newExtras(c, edited.TextChange, p.DryRun)}
	return tool.Reply{Text: phrase.JSON(result)}, nil
}
