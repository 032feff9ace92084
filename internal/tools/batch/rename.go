package batch

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/rename"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/replace"
	"fsu/scan/ignore"
)

type renameParams struct {
	Path string `param:"path,required" help:"A directory or one file"`
	rename.Rule
	Recursive      bool   `param:"recursive"`
	FilePattern    string `param:"file_pattern" help:"A glob that the old name must match"`
	IncludeIgnored bool   `param:"include_ignored" default:"true" help:"false leaves out what .gitignore and the like do"`
	Preview        bool   `param:"preview"`
}

func (r *renameParams) run(b *batch) (tool.Reply, error) {
	namer, err := r.Namer()
	if err != nil {
		return tool.Reply{}, err
	}
	b.dryRun = b.dryRun || r.Preview
	var paths []string
	var moves []rename.Move
	var guard replace.Guard
	err = b.execute("", func() (err error) {
		if paths, err = r.files(b.ChangeCall, &guard); err != nil {
			return err
		}
		var conflicts []rename.Conflict
		moves, conflicts = rename.Plan(paths, namer, workspace.CheckNewName)
		if conflicts = append(conflicts, occupied(b.tx, moves)...); len(conflicts) > 0 {
			return explainConflicts(b.ChangeCall, conflicts)
		}
		renamings := make([]journal.Renaming, len(moves))
		for i, m := range moves {
			renamings[i] = journal.Renaming(m)
		}
		return b.tx.MoveAll(renamings)
	})
	if err != nil {
		return tool.Reply{}, err
	}
	var lines []string
	for _, m := range moves[:min(len(moves), tool.PreviewedFiles)] {
		lines = append(lines, describeMove(b.ChangeCall, m))
	}
	if len(lines) < len(moves) {
		lines = append(lines, fmt.Sprintf("[%d of %d listed.]", len(lines), len(moves)))
	}
	if spared := guard.Phrases(); spared != nil {
		lines = append(lines, "Left out: "+strings.Join(spared, ", ")+".")
	}
	if len(moves) == 0 && r.Mode == "find_replace" {
		lines = append(lines, `find is exact text; for a regex, use mode:"regex_rename" and pattern.`)
	}
	if len(moves) == 0 && !r.Recursive {
		lines = append(lines, "Subdirectories were left out; recursive:true adds them.")
	}
	return tool.Reply{Text: b.report(fmt.Sprintf("New names for %d of %s.", len(moves), phrase.Count(len(paths), "file")), lines)}, nil
}

// files returns the real paths of the files to rename, in name order.
func (r *renameParams) files(c *tool.ChangeCall, guard *replace.Guard) ([]string, error) {
	wanted := func(string) bool { return true }
	if r.FilePattern != "" {
		glob, err := ignore.CompileGlobs([]string{r.FilePattern}, false)
		if err != nil {
			return nil, fmt.Errorf("file_pattern: %w", err)
		}
		wanted = func(rel string) bool { return glob.Match(rel, false) }
	}
	scope, err := c.OpenScope(r.Path, core.Filter{IncludeIgnored: r.IncludeIgnored})
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	if !scope.Root.Info.IsDir() {
		// If the name is a link, it is the link that gets a new one.
		path, err := c.WS.ResolveEntry(r.Path, workspace.Remove)
		if err != nil || !wanted(filepath.Base(path)) {
			return nil, err
		}
		return []string{path}, nil
	}
	scope.AlsoSkip(func(rel string, isDir bool) bool { return isDir && !r.Recursive || !isDir && !wanted(rel) })
	paths, summary, err := c.ListFiles(c.SearchToChange(scope))
	guard.Worktrees = summary.Worktrees
	return slices.DeleteFunc(paths, guard.SparesStored), err
}

// occupied returns the moves whose new names belong to entries that stay. The
// journal has the last word, but would name only the first.
func occupied(tx *journal.Tx, moves []rename.Move) (conflicts []rename.Conflict) {
	leaving := map[string]bool{}
	for _, m := range moves {
		leaving[strings.ToLower(m.From)] = true
	}
	for _, m := range moves {
		if _, err := tx.Stat(m.To); err == nil && !leaving[strings.ToLower(m.To)] {
			conflicts = append(conflicts, rename.Conflict{Move: m, Err: fs.ErrExist})
		}
	}
	return conflicts
}

func explainConflicts(c *tool.ChangeCall, conflicts []rename.Conflict) error {
	lines := make([]string, len(conflicts))
	for i, conflict := range conflicts {
		lines[i] = fmt.Sprintf("%s: %v", describeMove(c, conflict.Move), conflict.Err)
	}
	return tool.ReportError(c.ListLines(phrase.Count(len(conflicts), "conflict")+", so nothing was written. Change the rule, or narrow file_pattern.", lines))
}

func describeMove(c *tool.ChangeCall, m rename.Move) string {
	return c.WS.Display(m.From) + " -> " + c.WS.Display(m.To)
}
