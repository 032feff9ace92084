package write

import (
	"fmt"

	"fsu/internal/core"
	"fsu/internal/tools/tool"
)

type multiEditParams struct {
	Path               string          `param:"path,required" alias:"file_path"`
	Edits              []MultiEditItem `param:"edits_json,required,json" alias:"edits" doc:"[{old_text,new_text}], or with any edit_file mode"`
	TolerantWhitespace bool            `param:"tolerant_whitespace" help:"Applies to every edit"`
	EditOptions
}

// A MultiEditItem is one edit of a list.
type MultiEditItem struct {
	EditSpec
	DryRun bool `param:"dry_run" help:"Makes the whole call a dry run"`
}

type multiEditReply struct {
	SuccessfulEdits int `json:"successful_edits" schema:"-"`
	TotalEdits      int `json:"total_edits" schema:"-"`
	EditReply
}

// MultiEditTool defines multi_edit.
func MultiEditTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "multi_edit",
		Summary: "Make several edits to one file, in order: all or none, with one backup. Each old_text must match once.",
		Help:    `Each edit takes what edit_file takes, and sees the result of those before it. Line numbers are the exception: they always refer to the file as it was before the call, and may not overlap an earlier edit.`,
		Output:  multiEditReply{},
		Examples: []tool.Example{
			{Does: "Change two values", Args: `{"path":"config.json","edits_json":[{"old_text":"8080","new_text":"80"},{"old_text":"false","new_text":"true"}]}`, Want: "2 replacements"},
			{Does: "Delete two ranges", Args: `{"path":"notes.txt","edits_json":[{"start_line":1,"end_line":2,"new_text":""},{"start_line":5,"end_line":5,"new_text":""}]}`, Want: "+0 -3"},
		},
	}, multiEdit)
}

func multiEdit(c *tool.ChangeCall, p *multiEditParams) (tool.Reply, error) {
	for i, item := range p.Edits {
		p.DryRun = p.DryRun || item.DryRun
		p.Edits[i].TolerantWhitespace = item.TolerantWhitespace || p.TolerantWhitespace
	}
	steps, err := StepsOf(p.Edits)
	if err != nil {
		return tool.Reply{}, err
	}
	reply, skipped, err := runEdits(c, "multi_edit", p.Path, steps, p.EditOptions)
	return tool.Reply{Text: reply.Message, Structured: multiEditReply{len(steps) - skipped, len(steps), reply}}, err
}

// StepsOf returns the edits of all items.
func StepsOf(items []MultiEditItem) ([]core.EditStep, error) {
	var steps []core.EditStep
	for i, item := range items {
		more, err := item.Steps()
		if err != nil {
			return nil, fmt.Errorf("edit %d of %d: %w", i+1, len(items), err)
		}
		steps = append(steps, more...)
	}
	return steps, nil
}
