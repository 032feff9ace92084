package batch

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/pipeline"
	"fsu/internal/sys"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/replace"
	"fsu/scan"
)

// A search step scans the disk for the files that earlier steps left alone, and
// looks at the others through the transaction.

type searchAction struct {
	stepPattern
	Path string `param:"path"`
	tool.ScopeParams
	IncludeContent bool `param:"include_content"`
	dryRunnable
}

func (a *searchAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	reading, err := a.compile()
	if err != nil {
		return err
	}
	s := b.newStagedSearch(reading, a.Filter())
	roots, err := (&stepFiles{Path: cmp.Or(a.Path, ".")}).paths(inputs, b.tx.Workspace().Resolve, workspace.Read)
	for i := 0; err == nil && i < len(roots); i++ {
		err = s.search(roots[i])
	}
	if err != nil {
		return err
	}
	*out, err = s.output(a.IncludeContent)
	return err
}

type stagedSearch struct {
	*batch
	filter   core.Filter
	query    *core.CompiledQuery
	searcher *scan.Searcher
	// touched holds the paths that earlier steps changed, and above the
	// directories on the way to them.
	touched, above map[string]bool

	found      []string // real paths
	unsearched core.Unsearched
	guard      replace.Guard
}

func (b *batch) newStagedSearch(query *core.CompiledQuery, filter core.Filter) *stagedSearch {
	s := &stagedSearch{
		batch: b, filter: filter, query: query, searcher: scan.NewSearcher(query.Pattern, scan.Options{Detail: scan.Presence}),
		touched: map[string]bool{}, above: map[string]bool{},
	}
	for _, change := range b.tx.Changes() {
		for _, path := range []string{change.Path, cmp.Or(change.From, change.Path)} {
			s.touched[path] = true
			for dir := range upFrom(filepath.Dir(path)) {
				s.above[dir] = true
			}
		}
	}
	return s
}

func (s *stagedSearch) output(withContent bool) (out pipeline.Output, err error) {
	slices.SortFunc(s.found, core.ComparePaths)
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
	if spared := s.guard.Phrases(); spared != nil {
		out.Notes = append(out.Notes, "Left out, though matching: "+strings.Join(spared, ", ")+".")
	}
	reach := tool.SearchReach
	reach.Charset = "use search_files or project_replace with encoding"
	if len(out.Files) == 0 && !s.query.IgnoreCase {
		out.Unsearched = reach.CaseNote(s.query.Text)
	}
	out.Unsearched = append(out.Unsearched, reach.Notes(s.WS, "Not searched", s.unsearched)...)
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
	rootTouched := s.isTouched(root)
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
	if !all {
		scope.AlsoSkip(func(rel string, _ bool) bool {
			path := filepath.Join(root, rel)
			return !s.above[path] && !s.isTouched(path)
		})
	}
	scope.Deny = nil // It expects paths below onDisk, and the transaction hides what is denied.
	return scan.ViewFiles(s.Ctx, scope.Scope, stagedView{s.tx}, root, func(path string) error { return s.searchStaged(path, false) })
}

// isTouched reports whether earlier steps changed a path, or a directory above it.
func (s *stagedSearch) isTouched(path string) bool {
	for dir := range upFrom(path) {
		if s.touched[dir] {
			return true
		}
	}
	return false
}

func (s *stagedSearch) searchDisk(scope core.Scope) error {
	if len(s.touched) > 0 {
		scope.AlsoSkip(func(rel string, _ bool) bool { return s.touched[filepath.Join(scope.Root.Path, rel)] })
	}
	req := s.SearchToChange(&scope)
	req.Pattern, req.Options = s.query.Pattern, scan.Options{Detail: scan.Presence, NamedBinary: scan.BinaryAsText}
	paths, summary, err := s.ListFiles(req)
	for _, path := range paths {
		file, _, err := sys.OpenReal(path)
		if err != nil {
			return s.WS.Explain(path, err)
		}
		s.add(path, path == scope.Root.Path, file)
		_ = file.Close() // It was only read.
	}
	s.unsearched.Add(s.WS, &scope, summary)
	s.unsearched.CheckCharset(s.Reader, &scope, summary, s.query.Text)
	if len(paths) == 0 {
		s.unsearched.CheckEndings(s.Reader, &scope, s.query)
	}
	return err
}

// A stagedView is a transaction as a walk.View.
type stagedView struct{ *journal.Tx }

func (v stagedView) ReadFile(path string) ([]byte, error) {
	content, _, err := v.Tx.ReadFile(path)
	return content, err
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
		s.unsearched.Binary++
		return nil
	}
	n, searchErr := core.CountIn(s.searcher, content)
	if n > 0 {
		s.add(path, named, bytes.NewReader(raw))
	}
	return errors.Join(err, searchErr)
}

// upFrom yields a path and then each directory above it.
func upFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}
