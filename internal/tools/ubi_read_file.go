package tools

import (
	"fmt"
	"strings"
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

func ubiReadFileTool() *Tool {
	return define(Tool{
		Name:     "ubi_read_file",
		Summary:  "Read a file with line numbers, a page at a time.",
		Effect:   Reads,
		Examples: []Example{{Does: "Read the third and fourth lines", Args: `{"path":"notes.txt","offset":2,"limit":2}`, Want: `  3| three\n  4| four`}},
	}, ubiReadFile)
}

func ubiReadFile(c *call, p *ubiReadParams) (Reply, error) {
	s := selection{first: p.Offset + 1, count: p.Limit, numbered: true, room: c.budget() - footerRoom, asJSON: true, needsTotal: true}
	if p.Limit == defaultReadLines {
		s.asked = uncounted
	}
	e, err := c.readExcerpt(p.Path, s)
	if err != nil {
		return Reply{}, err
	}
	result := ubiReadResult{Content: e.content, TotalLines: e.total, Offset: p.Offset, Limit: p.Limit}
	notes := e.traits
	if e.cutAt > 0 {
		notes = append(notes, fmt.Sprintf("only the first %d bytes of line %d fit", e.cutAt, e.last))
	}
	result.Truncated = e.cutAt > 0 || e.last < e.total && e.last-e.first+1 < p.Limit
	if result.Truncated && e.last < e.total {
		notes = append(notes, fmt.Sprintf("the reply is full: continue with offset:%d", e.last))
	}
	result.Note = strings.Join(notes, "; ")
	return Reply{Text: jsonText(result)}, nil
}
