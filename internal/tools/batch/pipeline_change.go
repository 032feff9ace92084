package batch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/fileid"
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

func (a *editAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	spec := write.EditSpec{
		OldText: a.OldText, NewText: a.NewText, ReplaceAll: a.ReplaceAll,
		WholeWord: a.WholeWord, CaseSensitive: a.CaseSensitive, TolerantWhitespace: a.TolerantWhitespace,
	}
	return a.task(b, inputs, spec.Steps, false)
}

type multiEditAction struct {
	editsToFiles
	Edits []write.MultiEditItem `param:"edits,required" alias:"edits_json" doc:"[{old_text, new_text}]"`
}

func (a *multiEditAction) wantsDryRun() bool {
	return a.DryRun || slices.ContainsFunc(a.Edits, func(item write.MultiEditItem) bool { return item.DryRun })
}

func (a *multiEditAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	return a.task(b, inputs, (&write.MultiEditParams{Edits: a.Edits}).Steps, false)
}

type regexAction struct {
	editsToFiles
	Pattern       string            `param:"pattern"`
	Replacement   *string           `param:"replacement"`
	Patterns      []write.RegexSpec `param:"patterns" alias:"patterns_json" doc:"[{pattern, replacement}]"`
	CaseSensitive *bool             `param:"case_sensitive"`
}

func (a *regexAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	if a.Pattern != "" && a.Replacement != nil {
		a.Patterns = slices.Insert(a.Patterns, 0, write.RegexSpec{Pattern: a.Pattern, Replacement: a.Replacement})
	} else if a.Pattern != "" || len(a.Patterns) == 0 {
		return pipeline.Task{}, errors.New("it needs pattern and replacement, or a list of them in patterns")
	}
	return a.task(b, inputs, (&write.EditSpec{Patterns: a.Patterns, CaseSensitive: a.CaseSensitive}).Steps, true)
}

// task returns the task that makes the same edits in each file. If mayMiss is
// set, a file in which they find nothing is no failure.
func (s *editsToFiles) task(b *batch, inputs []*pipeline.Outcome, edits func() ([]write.EditStep, error), mayMiss bool) (pipeline.Task, error) {
	steps, err := edits()
	if err != nil {
		return pipeline.Task{}, err
	}
	for i, step := range steps[:min(len(steps), maxKeptRegexes)] {
		if regex, ok := step.Edit.(edit.Regex); ok {
			steps[i].Edit = regex.Reusable()
		}
	}
	names, err := s.names(inputs)
	return pipeline.Task{Writes: b.footprint(names...), Run: b.wholly(func(out *pipeline.Output) error {
		paths, err := b.resolveAll(names, (*workspace.Workspace).Resolve, workspace.Write)
		if err != nil {
			return err
		}
		request := write.EditRequest{Steps: steps, Encoding: s.Encoding, AllowRewrite: s.AllowRewrite, ExpectedHash: s.ExpectedHash}
		for some := range slices.Chunk(distinctFiles(b.ChangeCall, paths), FilesAtOnce) {
			files, err := b.editFiles(some, request, mayMiss)
			if write.IsMiss(err) && len(paths) > 1 {
				err = fmt.Errorf("%w\nThis action needs a match in every file. regex_transform and project_replace pass over files with none", err)
			}
			if err != nil {
				return err
			}
			out.Files = append(out.Files, files...)
		}
		var changed int64
		for _, file := range out.Files {
			out.Edits, changed = out.Edits+file.Count, changed+int64(min(file.Count, 1))
		}
		out.Counted, out.Risk = true, tool.SpreadRisk(changed, int64(out.Edits)).String()
		if warning := tool.SpreadWarning(changed, int64(out.Edits), b.dryRun); warning != "" {
			out.Notes = []string{warning}
		}
		return nil
	})}, err
}

// maxKeptRegexes bounds the compiled patterns that each worker holds from file to file.
const maxKeptRegexes = 8

// FilesAtOnce keeps the workers busy, and the reviews that wait to be noted few.
const FilesAtOnce = 64

// editFiles makes the edits of request in each of the files at distinct real paths.
func (b *batch) editFiles(paths []string, request write.EditRequest, mayMiss bool) ([]pipeline.File, error) {
	files, reviews := make([]pipeline.File, len(paths)), make([]changeReview, len(paths))
	err := b.EachAtOnce(len(paths), func(i int) error {
		r := request
		r.Path, r.Sweeping = paths[i], true
		files[i].Name = b.WS.Display(r.Path)
		plan, err := b.stageEdits(r)
		if err == nil {
			files[i].Count, reviews[i] = plan.Impact.Occurrences, b.review(&plan.TextChange)
		} else if mayMiss && write.IsMiss(err) {
			return nil
		}
		return err
	})
	for _, review := range reviews {
		b.note(review)
	}
	return files, err
}

// wholly returns the Run of a step that has no effect if it fails.
func (b *batch) wholly(stage func(*pipeline.Output) error) func(context.Context) (pipeline.Output, error) {
	return func(context.Context) (out pipeline.Output, err error) {
		err = b.try(func() error { return stage(&out) })
		return out, err
	}
}

// A resolver is Workspace.Resolve or Workspace.ResolveEntry.
type resolver func(*workspace.Workspace, string, workspace.Access) (string, error)

// resolveAll returns the real paths of names, without repeats.
func (b *batch) resolveAll(names []string, resolve resolver, access workspace.Access) ([]string, error) {
	ws, paths := b.WS, make([]string, len(names))
	if b.hasChanges() {
		ws = b.tx.Workspace()
	}
	err := b.EachAtOnce(len(names), func(i int) (err error) {
		paths[i], err = resolve(ws, names[i], access)
		return err
	})
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		again := seen[path]
		seen[path] = true
		return again
	}), nil
}

// distinctFiles returns real paths without those that are another name for an
// earlier one.
func distinctFiles(c *tool.ChangeCall, paths []string) (distinct []string) {
	type identity struct {
		id   fileid.ID
		path string
	}
	keys := make([]identity, len(paths))
	_ = c.EachAtOnce(len(paths), func(i int) error {
		// A file that does not open is new in the transaction, or will fail its step.
		keys[i] = identity{path: paths[i]}
		if file, _, err := workspace.OpenReal(paths[i]); err == nil {
			defer file.Close()
			if id, _, err := fileid.Of(file); err == nil {
				keys[i] = identity{id: id}
			}
		}
		return nil
	})
	seen := map[identity]bool{}
	for i, key := range keys {
		if !seen[key] {
			seen[key], distinct = true, append(distinct, paths[i])
		}
	}
	return distinct
}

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

func (a *copyAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Reads: b.footprint(names...), Writes: b.footprint(a.Destination), Run: a.run(b, names, core.CopyEntry)}, err
}

func (a *renameAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Writes: append(b.footprint(names...), b.footprint(a.Destination)...), Run: a.run(b, names, core.MoveEntry)}, err
}

// A stageTransfer is copyEntry or moveEntry.
type stageTransfer func(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error)

func (t *transfersToDirectory) run(b *batch, names []string, stage stageTransfer) func(context.Context) (pipeline.Output, error) {
	return b.wholly(func(out *pipeline.Output) error {
		dir, err := b.tx.Workspace().Resolve(t.Destination, workspace.Write)
		if err != nil {
			return err
		}
		paths, err := b.resolveAll(names, (*workspace.Workspace).ResolveEntry, workspace.Read)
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
			if _, _, err := stage(b.tx, name, to, t.Overwrite); err != nil {
				return err
			}
			sources[to], out.Files = name, append(out.Files, pipeline.File{Name: to})
		}
		return nil
	})
}

// looksLikeNewName reports whether destination has the extension of the file at path.
func looksLikeNewName(destination, path string) bool {
	return filepath.Ext(path) != "" && filepath.Ext(destination) == filepath.Ext(path)
}

type deleteAction struct{ stepFiles }

func (a *deleteAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Writes: b.footprint(names...), Run: b.wholly(func(out *pipeline.Output) error {
		paths, err := b.resolveAll(names, (*workspace.Workspace).ResolveEntry, workspace.Remove)
		for _, path := range paths {
			if err := b.tx.Trash(path); err != nil {
				return err
			}
			out.Files = append(out.Files, pipeline.File{Name: b.WS.Display(path)})
		}
		return err
	})}, err
}
