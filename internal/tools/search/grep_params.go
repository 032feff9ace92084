package search

import (
	"fmt"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/scan/ignore"
)

// grepParams are what models bring from their built-in grep tools, beyond other
// spellings of our own parameters.
type grepParams struct {
	Before     *int     `param:"before,rare" min:"0" max:"1000" help:"Lines to show before a hit, in place of context_lines"`
	After      *int     `param:"after,rare" min:"0" max:"1000" help:"Lines to show after a hit, in place of context_lines"`
	Types      []string `param:"type,comma,rare" help:"Only files of these ripgrep types, such as py or rust"`
	MaxPerFile int64    `param:"max_matches_per_file,rare" min:"1" help:"Stop each file after so many matching lines. The totals count no more"`
	Offset     int64    `param:"offset,rare" min:"0" help:"Lines, or files, to pass over"`
}

func (p *grepParams) needContents() bool {
	return p.Before != nil || p.After != nil || p.Types != nil || p.MaxPerFile > 0
}

// typeGlobs returns the globs that the types stand for.
func (p *grepParams) typeGlobs() (core.GlobList, error) {
	list := core.GlobList{Label: "type", Types: true}
	for _, name := range p.Types {
		types := new(ignore.Types).List()
		i := slices.IndexFunc(types, func(t ignore.Type) bool { return strings.EqualFold(t.Name, name) })
		if i < 0 {
			return list, fmt.Errorf("type: ripgrep has no type %.40q. For extensions or globs, use file_types", name)
		}
		list.Items = append(list.Items, types[i].Globs...)
	}
	return list, nil
}
