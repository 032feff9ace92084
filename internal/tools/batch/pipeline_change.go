package batch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/pipeline"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
	"fsu/internal/workspace"
)

// editsToFiles holds what the three editing actions share.
type editsToFiles struct {
	stepFiles
	AllowRewrite bool   `param:"allow_rewrite,rare"`
	Encoding     string `param:"encoding,rare"`
	ExpectedHash string `param:"expected_hash,rare"`
}

type editAction struct {
	editsToFiles
	OldText            string  `param:"old_text,required" alias:"old_str,old_string,find,search,pattern"`
	NewText            *string `param:"new_text,required" alias:"new_str,new_string,replace,replacement"`
	WholeWord          bool    `param:"whole_word"`
	CaseSensitive      *bool   `param:"case_sensitive"`
	TolerantWhitespace bool    `param:"tolerant_whitespace"`
	ReplaceAll         bool    `param:"replace_all,rare" default:"true"`
}

func (a *editAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	spec := write.EditSpec{
		OldText: a.OldText, NewText: a.NewText, ReplaceAll: a.ReplaceAll,
		WholeWord: a.WholeWord, CaseSensitive: a.CaseSensitive, TolerantWhitespace: a.TolerantWhitespace,
	}
	return a.editEach(b, inputs, out, spec.Steps, false)
}

type multiEditAction struct {
	editsToFiles
	Edits []write.MultiEditItem `param:"edits,required" alias:"edits_json" doc:"[{old_text, new_text}]"`
}

func (a *multiEditAction) wantsDryRun() bool {
	return a.DryRun || slices.ContainsFunc(a.Edits, func(item write.MultiEditItem) bool { return item.DryRun })
}

func (a *multiEditAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	return a.editEach(b, inputs, out, func() ([]core.EditStep, error) { return write.StepsOf(a.Edits) }, false)
}

type regexAction struct {
	editsToFiles
	Pattern       string            `param:"pattern"`
	Replacement   *string           `param:"replacement"`
	Patterns      []write.RegexSpec `param:"patterns" alias:"patterns_json" doc:"[{pattern, replacement}]"`
	CaseSensitive *bool             `param:"case_sensitive"`
}

func (a *regexAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	if a.Pattern != "" && a.Replacement != nil {
		a.Patterns = slices.Insert(a.Patterns, 0, write.RegexSpec{Pattern: a.Pattern, Replacement: a.Replacement})
	} else if a.Pattern != "" || len(a.Patterns) == 0 {
		return errors.New("it needs pattern and replacement, or a list of them in patterns")
	}
	return a.editEach(b, inputs, out, (&write.EditSpec{Patterns: a.Patterns, CaseSensitive: a.CaseSensitive}).Steps, true)
}

// editEach makes the same edits in each file. If mayMiss is set, a file in which
// they find nothing is no failure.
func (s *editsToFiles) editEach(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output, edits func() ([]core.EditStep, error), mayMiss bool) error {
	steps, err := edits()
	if err != nil {
		return err
	}
	for i, step := range steps[:min(len(steps), maxKeptRegexes)] {
		if regex, ok := step.Edit.(edit.Regex); ok {
			steps[i].Edit = regex.Reusable()
		}
	}
	paths, err := s.paths(inputs, b.tx.Workspace().Resolve, workspace.Write)
	if err != nil {
		return err
	}
	request, err := write.EditOptions{Encoding: s.Encoding, AllowRewrite: s.AllowRewrite, ExpectedHash: s.ExpectedHash}.Request("", steps)
	if err != nil {
		return err
	}
	// Two hard links to one file are edited once.
	paths = distinctBy(paths, func(path string) journal.FileKey {
		key, _ := b.tx.Identify(path)
		return key
	})
	var changed int64
	for _, path := range paths {
		file := pipeline.File{Name: b.WS.Display(path)}
		request.Path, request.AmongMany = path, true
		edited, err := b.Writer.Edit(b.tx, request)
		switch {
		case err == nil:
			b.note(edited.TextChange)
			file.Count = edited.Impact.Occurrences
		case core.IsMiss(err) && mayMiss:
		case core.IsMiss(err) && len(paths) > 1:
			return fmt.Errorf("%w\nThis action needs a match in every file. regex_transform and project_replace pass over files with none", b.adviseEdit(err))
		default:
			return b.adviseEdit(err)
		}
		out.Files = append(out.Files, file)
		out.Edits += file.Count
		changed += int64(min(file.Count, 1))
	}
	out.Counted, out.Risk = true, tool.SpreadRisk(changed, int64(out.Edits)).String()
	if warning := tool.SpreadWarning(changed, int64(out.Edits), b.dryRun); warning != "" {
		out.Notes = []string{warning}
	}
	return nil
}

// maxKeptRegexes bounds the compiled patterns that are held from file to file.
const maxKeptRegexes = 8

// transfersToDirectory holds what copy and rename share.
type transfersToDirectory struct {
	stepFiles
	Destination string `param:"destination,required"`
	Overwrite   bool   `param:"overwrite"`
}

type (
	copyAction   struct{ transfersToDirectory }
	renameAction struct{ transfersToDirectory }
)

func (a *copyAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	return a.transferEach(b, inputs, out, core.CopyEntry)
}

func (a *renameAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	return a.transferEach(b, inputs, out, core.MoveEntry)
}

func (t *transfersToDirectory) transferEach(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output, transfer core.Transfer) error {
	paths, err := t.paths(inputs, b.tx.Workspace().ResolveEntry, workspace.Read)
	if err != nil {
		return err
	}
	dir, err := b.tx.Workspace().Resolve(t.Destination, workspace.Write)
	if err != nil {
		return err
	}
	if _, err := b.tx.Stat(dir); err != nil && len(paths) == 1 && looksLikeNewName(t.Destination, paths[0]) {
		return fmt.Errorf("destination is the directory to put files in, but %s looks like a new name. For that, use a move or a copy in request_json; for a directory, end it with a slash", b.WS.Display(dir))
	}
	sources := map[string]string{}
	for _, path := range paths {
		name, to := b.WS.Display(path), b.WS.Display(filepath.Join(dir, filepath.Base(path)))
		if other, taken := sources[to]; taken {
			return fmt.Errorf("%s and %s would both become %s", other, name, to)
		}
		if _, _, err := transfer(b.tx, name, to, t.Overwrite); err != nil {
			return write.Advise(b.ChangeCall, err)
		}
		sources[to] = name
		out.Files = append(out.Files, pipeline.File{Name: to})
	}
	return nil
}

// looksLikeNewName reports whether destination has the extension of the file at path.
func looksLikeNewName(destination, path string) bool {
	return filepath.Ext(path) != "" && filepath.Ext(destination) == filepath.Ext(path)
}

type deleteAction struct{ stepFiles }

func (a *deleteAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	paths, err := a.paths(inputs, b.tx.Workspace().ResolveEntry, workspace.Remove)
	for i := 0; err == nil && i < len(paths); i++ {
		err = b.tx.Trash(paths[i])
		out.Files = append(out.Files, pipeline.File{Name: b.WS.Display(paths[i])})
	}
	return err
}
