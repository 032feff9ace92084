package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/pipeline"
	"fsu/internal/text"
	"fsu/internal/workspace"
	"fsu/match"
	"fsu/replace"
	"fsu/scan"
	"fsu/scan/ignore"
)

// A search step scans the disk for the files that earlier steps left alone, and
// looks at the others through the transaction.

type searchAction struct {
	stepPattern
	Path string `param:"path"`
	core.Filter
	IncludeContent bool `param:"include_content"`
	dryRunnable
}

func (a *searchAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	reading, err := a.query().Compile()
	if err != nil {
		return pipeline.Task{}, err
	}
	roots, err := (&stepFiles{Path: cmp.Or(a.Path, ".")}).names(inputs)
	return pipeline.Task{Reads: b.footprint(roots...), Run: func(context.Context) (pipeline.Output, error) {
		s := b.newStagedSearch(reading.Pattern, a.Filter)
		paths, err := b.resolveAll(roots, (*workspace.Workspace).Resolve, workspace.Read)
		for i := 0; err == nil && i < len(paths); i++ {
			err = s.search(paths[i])
		}
		if err != nil {
			return pipeline.Output{}, err
		}
		return s.output(a.IncludeContent)
	}}, err
}

type stagedSearch struct {
	*batch
	filter   core.Filter
	pattern  *match.Pattern
	searcher *scan.Searcher
	// touched holds the paths that earlier steps changed, and above the
	// directories on the way to them.
	touched, above map[string]bool

	found   []string // real paths
	skipped core.Skipped
	guard   replace.Guard
}

func (b *batch) newStagedSearch(pattern *match.Pattern, filter core.Filter) *stagedSearch {
	s := &stagedSearch{
		batch: b, filter: filter, pattern: pattern, searcher: scan.NewSearcher(pattern, scan.Options{Detail: scan.Presence}),
		touched: map[string]bool{}, above: map[string]bool{},
	}
	for _, change := range b.tx.Changes() {
		for _, path := range []string{change.Path, cmp.Or(change.From, change.Path)} {
			s.touched[path] = true
			for dir := range core.UpFrom(filepath.Dir(path)) {
				s.above[dir] = true
			}
		}
	}
	return s
}

func (s *stagedSearch) output(withContent bool) (out pipeline.Output, err error) {
	slices.SortFunc(s.found, func(a, b string) int {
		return slices.Compare(strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator)))
	})
	for _, path := range slices.Compact(s.found) {
		file := pipeline.File{Name: s.WS.Display(path)}
		if withContent {
			content, err := s.readText(path)
			if err = cmp.Or(err, s.hold(&file, content)); err != nil {
				return out, err
			}
		}
		out.Files = append(out.Files, file)
	}
	out.Notes = s.skipped.Notes(true)
	if spared := s.guard.Phrases(); spared != nil {
		out.Notes = append(out.Notes, "Skipped "+strings.Join(spared, ", ")+".")
	}
	return out, nil
}

// add notes a matching file, unless it is one that a later step must not change.
func (s *stagedSearch) add(path string, named bool, content io.ReaderAt) {
	if !s.guard.SparesStored(path) && (named || !s.guard.SparesBinary(path, content)) {
		s.found = append(s.found, path)
	}
}

// search adds the matching files at or below a real path.
func (s *stagedSearch) search(root string) error {
	info, err := s.tx.Stat(root)
	if err != nil {
		return err
	}
	rootTouched := false
	for path := range core.UpFrom(root) {
		rootTouched = rootTouched || s.touched[path]
	}
	if !info.IsDir() && rootTouched {
		return s.searchStaged(root, true)
	}
	// A directory that earlier steps made or moved is not on the disk, but the
	// nearest one above it has the same rules.
	onDisk := root
	for _, err := s.WS.Lstat(onDisk); workspace.IsMissing(err); _, err = s.WS.Lstat(onDisk) {
		onDisk = filepath.Dir(onDisk)
	}
	scope, err := s.OpenScope(s.WS.Display(onDisk), s.filter)
	if err != nil {
		return err
	}
	defer scope.Close()
	if onDisk == root && !rootTouched {
		if err := s.searchDisk(*scope); err != nil || !info.IsDir() {
			return err
		}
	}
	all := onDisk != root || rootTouched
	if !all && !s.above[root] {
		return nil
	}
	filter, err := ignore.New(scope.Rules)
	if err != nil {
		return err
	}
	rules, _ := filter.Start(root) // A fault in an ignore file hides nothing.
	return (&stagedWalk{s, scope, root}).walk(root, rules, all)
}

func (s *stagedSearch) searchDisk(scope core.Scope) error {
	if len(s.touched) > 0 {
		scope.AlsoSkip(func(rel string, _ bool) bool { return s.touched[filepath.Join(scope.Root.Path, rel)] })
	}
	req := s.SearchToChange(&scope)
	req.Pattern, req.Options = s.pattern, scan.Options{Detail: scan.Presence, NamedBinary: scan.BinaryAsText}
	paths, summary, err := s.ListFiles(req)
	for _, path := range paths {
		file, _, err := workspace.OpenReal(path)
		if err != nil {
			return s.WS.Explain(path, err)
		}
		s.add(path, path == scope.Root.Path, file)
		_ = file.Close() // It was only read.
	}
	s.skipped.Worktrees += summary.Worktrees
	s.skipped.Binary += summary.Binary
	s.skipped.Ignored += summary.Ignored
	return err
}

// A stagedWalk goes through the transaction's view of root.
type stagedWalk struct {
	*stagedSearch
	scope *core.Scope
	root  string
}

// walk searches all of dir, or else just the touched paths in it and what lies below them.
func (w *stagedWalk) walk(dir string, rules *ignore.Dir, all bool) error {
	entries, err := w.tx.ReadDir(dir)
	var markers ignore.Markers
	for _, entry := range entries {
		markers |= ignore.MarkerOf(entry.Name())
	}
	rules.Load(markers, func(name string) ([]byte, error) {
		content, _, err := w.tx.ReadFile(filepath.Join(dir, name))
		return content, err
	})
	for i := 0; err == nil && i < len(entries); i++ {
		entry := entries[i]
		path := filepath.Join(dir, entry.Name())
		rel, _ := filepath.Rel(w.root, path)
		switch taken := all || w.touched[path]; {
		case !taken && !w.above[path]:
		case rules.Decide(entry.Name(), entry.IsDir()) != ignore.Keep:
		case w.scope.Skip != nil && w.scope.Skip(filepath.ToSlash(rel), entry.IsDir()):
		case entry.IsDir():
			err = w.walk(path, rules.Child(entry.Name()), taken)
		case entry.Mode().IsRegular():
			err = w.searchStaged(path, false)
		}
	}
	return cmp.Or(err, w.Ctx.Err())
}

func (s *stagedSearch) searchStaged(path string, named bool) error {
	raw, _, err := s.tx.ReadFile(path)
	if err != nil {
		return err
	}
	bom := text.SniffBOM(raw)
	content := raw[bom.Len():]
	if bom.IsUTF16() {
		content, err = text.NewCodec(bom, nil).Decode(content)
	} else if !named && text.BinaryAt(content) >= 0 {
		s.skipped.Binary++
		return nil
	}
	n, searchErr := countIn(s.searcher, content)
	if n > 0 {
		s.add(path, named, bytes.NewReader(raw))
	}
	return errors.Join(err, searchErr)
}
