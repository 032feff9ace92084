package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/fileid"
	"fsu/internal/journal"
	"fsu/internal/pipeline"
	"fsu/internal/workspace"
)

// editsToFiles holds what the three editing actions share.
type editsToFiles struct {
	stepFiles
	AllowRewrite bool   `param:"allow_rewrite,rare"`
	Encoding     string `param:"encoding,rare"`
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

func (a *editAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	spec := editSpec{
		OldText: a.OldText, NewText: a.NewText, ReplaceAll: a.ReplaceAll,
		WholeWord: a.WholeWord, CaseSensitive: a.CaseSensitive, TolerantWhitespace: a.TolerantWhitespace,
	}
	return a.task(e, inputs, spec.steps, false)
}

type multiEditAction struct {
	editsToFiles
	Edits []multiEditItem `param:"edits,required" alias:"edits_json"`
}

func (a *multiEditAction) wantsDryRun() bool {
	return a.DryRun || slices.ContainsFunc(a.Edits, func(item multiEditItem) bool { return item.DryRun })
}

func (a *multiEditAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	return a.task(e, inputs, (&multiEditParams{Edits: a.Edits}).steps, false)
}

type regexAction struct {
	editsToFiles
	Patterns      []regexSpec `param:"patterns,required" alias:"patterns_json"`
	CaseSensitive *bool       `param:"case_sensitive"`
}

func (a *regexAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	return a.task(e, inputs, (&editSpec{Patterns: a.Patterns, CaseSensitive: a.CaseSensitive}).steps, true)
}

// task returns the task that makes the same edits in each file. If mayMiss is
// set, a file in which they find nothing is no failure.
func (s *editsToFiles) task(e *pipelineEnv, inputs []*pipeline.Outcome, edits func() ([]editStep, error), mayMiss bool) (pipeline.Task, error) {
	steps, err := edits()
	if err != nil {
		return pipeline.Task{}, err
	}
	names, err := s.names(inputs)
	return pipeline.Task{Writes: e.footprint(names...), Run: e.wholly(func(out *pipeline.Output) error {
		paths, err := e.resolveAll(names, (*workspace.Workspace).Resolve, workspace.Write)
		if err != nil {
			return err
		}
		var changed int64
		for _, path := range e.distinctFiles(paths) {
			file := pipeline.File{Name: e.ws.Display(path)}
			outcome, err := e.editText(e.tx, editRequest{path: file.Name, steps: steps, encoding: s.Encoding, allowRewrite: s.AllowRewrite})
			if err == nil {
				file.Count, changed = outcome.impact.Occurrences, changed+1
				out.Notes = append(out.Notes, e.namedRemarks(&outcome.textChange))
			} else if _, missed := errors.AsType[*edit.NotFoundError](err); !missed || !mayMiss {
				return fmt.Errorf("in %s: %w", file.Name, err)
			}
			out.Files, out.Edits = append(out.Files, file), out.Edits+file.Count
		}
		out.Counted, out.Risk = true, spreadRisk(changed, int64(out.Edits)).String()
		if warning := spreadWarning(changed, int64(out.Edits)); warning != "" {
			out.Notes = slices.Insert(out.Notes, 0, "\n  "+warning)
		}
		return nil
	})}, err
}

// wholly returns the Run of a step that has no effect if it fails.
func (e *pipelineEnv) wholly(stage func(*pipeline.Output) error) func(context.Context) (pipeline.Output, error) {
	return func(context.Context) (out pipeline.Output, err error) {
		err = e.tx.Try(func() error { return stage(&out) })
		return out, err
	}
}

// A resolver is Workspace.Resolve or Workspace.ResolveEntry.
type resolver func(*workspace.Workspace, string, workspace.Access) (string, error)

// resolveAll returns the real paths of names, without repeats.
func (e *pipelineEnv) resolveAll(names []string, resolve resolver, access workspace.Access) (paths []string, err error) {
	ws, seen := e.tx.Workspace(), map[string]bool{}
	for _, name := range names {
		path, err := resolve(ws, name, access)
		if err != nil {
			return nil, err
		}
		if !seen[path] {
			seen[path], paths = true, append(paths, path)
		}
	}
	return paths, nil
}

// distinctFiles returns real paths without those that are another name for an
// earlier one.
func (c *call) distinctFiles(paths []string) (distinct []string) {
	seenPaths, seenIDs := map[string]bool{}, map[fileid.ID]bool{}
	for _, path := range paths {
		again := seenPaths[path]
		// A file that does not open is new in the transaction, or will fail its step.
		if file, _, err := workspace.OpenReal(path); err == nil {
			if id, _, err := fileid.Of(file); err == nil {
				again, seenIDs[id] = again || seenIDs[id], true
			}
			file.Close()
		}
		if seenPaths[path] = true; !again {
			distinct = append(distinct, path)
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

func (a *copyAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Reads: e.footprint(names...), Writes: e.footprint(a.Destination), Run: a.run(e, names, copyEntry)}, err
}

func (a *renameAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Writes: append(e.footprint(names...), e.footprint(a.Destination)...), Run: a.run(e, names, moveEntry)}, err
}

// A stageTransfer is copyEntry or moveEntry.
type stageTransfer func(tx *journal.Tx, source, dest string, overwrite bool) (from, to string, err error)

func (t *transfersToDirectory) run(e *pipelineEnv, names []string, stage stageTransfer) func(context.Context) (pipeline.Output, error) {
	return e.wholly(func(out *pipeline.Output) error {
		dir, err := e.tx.Workspace().Resolve(t.Destination, workspace.Write)
		if err != nil {
			return err
		}
		paths, err := e.resolveAll(names, (*workspace.Workspace).ResolveEntry, workspace.Read)
		if err != nil {
			return err
		}
		sources := map[string]string{}
		for _, path := range paths {
			name, to := e.ws.Display(path), e.ws.Display(filepath.Join(dir, filepath.Base(path)))
			if other, taken := sources[to]; taken {
				return fmt.Errorf("%s and %s would both become %s", other, name, to)
			}
			if _, _, err := stage(e.tx, name, to, t.Overwrite); err != nil {
				return err
			}
			sources[to], out.Files = name, append(out.Files, pipeline.File{Name: to})
		}
		return nil
	})
}

type deleteAction struct{ stepFiles }

func (a *deleteAction) prepare(e *pipelineEnv, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names, err := a.names(inputs)
	return pipeline.Task{Writes: e.footprint(names...), Run: e.wholly(func(out *pipeline.Output) error {
		paths, err := e.resolveAll(names, (*workspace.Workspace).ResolveEntry, workspace.Remove)
		for _, path := range paths {
			if err := e.tx.Trash(path); err != nil {
				return err
			}
			out.Files = append(out.Files, pipeline.File{Name: e.ws.Display(path)})
		}
		return err
	})}, err
}
