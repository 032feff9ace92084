// Package ubi holds the five small tools that reply in JSON.
package ubi

import (
	"errors"
	"fmt"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

type ubiReadParams struct {
	Path   string `param:"path,required" alias:"file_path"`
	Offset int    `param:"offset" min:"0" doc:"First line, from 0"`
	Limit  int    `param:"limit" min:"1" default:"2000" doc:"Most lines to return"`
}

type ubiReadResult struct {
	Content    string `json:"content"`
	TotalLines int    `json:"total_lines"`
	Offset     int    `json:"offset"`
	Limit      int    `json:"limit"`
	Truncated  bool   `json:"truncated,omitempty"`
	Note       string `json:"note,omitempty"`
}

// ReadFileTool returns ubi_read_file.
func ReadFileTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:     "ubi_read_file",
		Summary:  "Read a file with line numbers, a page at a time.",
		Effect:   tool.Reads,
		Examples: []tool.Example{{Does: "Read the third and fourth lines", Args: `{"path":"notes.txt","offset":2,"limit":2}`, Want: `  3| three\n  4| four`}},
	}, ubiReadFile)
}

// defaultLimit is that of the limit parameter. The reply is one line of JSON, so it may exceed a page's lines.
const defaultLimit = 2000

func ubiReadFile(c *tool.Call, p *ubiReadParams) (tool.Reply, error) {
	s := core.Selection{First: p.Offset + 1, Count: p.Limit, Numbered: true, Room: c.Budget() - tool.FooterRoom, AsJSON: true, NeedsTotal: true}
	if p.Limit == defaultLimit {
		s.Asked = core.Uncounted
	}
	e, err := c.ReadExcerpt(p.Path, s)
	if errors.Is(err, core.ErrBinary) && !c.Serves("read_file") {
		err = fmt.Errorf("%s is binary", p.Path)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	result := ubiReadResult{Content: e.Content, TotalLines: e.Total, Offset: p.Offset, Limit: p.Limit}
	notes := tool.TraitNotes(e.Traits)
	if e.CutAt > 0 {
		notes = append(notes, fmt.Sprintf("only the first %d bytes of line %d fit", e.CutAt, e.Last))
	}
	result.Truncated = e.CutAt > 0 || e.Last < e.Total && e.Last-e.First+1 < p.Limit
	if result.Truncated && e.Last < e.Total {
		notes = append(notes, fmt.Sprintf("the reply is full: continue with offset:%d", e.Last))
	}
	result.Note = strings.Join(notes, "; ")
	return tool.Reply{Text: phrase.JSON(result)}, nil
}
