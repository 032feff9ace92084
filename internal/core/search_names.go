package core

import (
	"math"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"fsu/internal/workspace"
	"fsu/match"
	"fsu/scan/ignore"
)

// A nameTest says which files a name search finds. It is safe for concurrent use.
type nameTest struct {
	globs *ignore.PathGlob
	// prefix, if the pattern holds a slash, turns a path below the scope's root
	// into one below the allowed directory. Otherwise only names are tested.
	prefix   string
	matchers sync.Pool
	// hints is as walk.Scope.PathHints.
	hints []string
}

type nameMatcher struct {
	*match.Matcher
	subject []byte
}

// newNameTest reads q as text that a name holds and, unless the caller said
// which they meant, as a glob or a regex as well. The path of a file finds that
// file, however it is spelled. Unicode's normal form is ignored.
func newNameTest(ws *workspace.Workspace, q Query, scope *Scope) (*nameTest, error) {
	t := &nameTest{}
	q.Text = norm.NFC.String(q.Text)
	mayBePath := q.Literal == nil || *q.Literal
	var globs []string
	if q.Literal == nil && strings.ContainsAny(q.Text, "*?[{") {
		globs = scope.anchored(q.Text)
		if _, err := ignore.CompileGlobs(globs, false); err != nil {
			globs = nil // The other readings are left.
		} else if !looksLikeRegex(q.Text) {
			q.Literal = new(true) // As a regex, test* would find every name that holds "tes".
		}
	}
	if mayBePath && strings.ContainsAny(q.Text, `/\`) {
		globs = append(globs, scope.existing(ws, q.Text)...)
	}
	t.globs, _ = ignore.CompileGlobs(globs, q.IgnoreCase) // Each has compiled, or is escaped.
	if strings.Contains(q.Text, "/") {
		dir := filepath.ToSlash(strings.TrimPrefix(scope.Root.Path, scope.Root.Root))
		t.prefix = norm.NFC.String(strings.TrimSuffix(dir, "/") + "/")
	}
	if mayBePath {
		q.Text = strings.TrimPrefix(q.Text, "./")
	}
	compiled, err := q.Compile()
	if err != nil {
		return nil, err
	}
	t.matchers.New = func() any { return &nameMatcher{Matcher: compiled.Pattern.Matcher()} }
	t.hints = asHints(append(textsOf(compiled.Pattern.Required()), t.globs.Literals()...))
	return t, nil
}

// looksLikeRegex reports whether a valid glob has signs that it was meant as a regex.
func looksLikeRegex(glob string) bool {
	return strings.ContainsAny(glob, `\^$+(|`) || strings.Contains(strings.TrimSuffix(glob, ".*"), ".*")
}

// textsOf returns texts, perhaps empty, one of which is in whatever meets need.
func textsOf(need *match.Need) (texts []string) {
	if need.Op == match.NeedNothing || need.Op == match.NeedText {
		return []string{string(need.Text)}
	}
	shortest := func(texts []string) int {
		length := math.MaxInt
		for _, text := range texts {
			length = min(length, len(text))
		}
		return length
	}
	for i, part := range need.Parts {
		if more := textsOf(part); need.Op == match.NeedAny {
			texts = append(texts, more...)
		} else if i == 0 || shortest(more) > shortest(texts) {
			texts = more
		}
	}
	return texts
}

// finds tests a file's slash-separated path below the root.
func (t *nameTest) finds(rel string) bool {
	if t.globs.Match(rel, false) {
		return true
	}
	m := t.matchers.Get().(*nameMatcher)
	defer t.matchers.Put(m)
	if t.prefix == "" {
		rel = rel[strings.LastIndexByte(rel, '/')+1:]
	}
	m.subject = append(append(m.subject[:0], strings.TrimPrefix(t.prefix, "/")...), norm.NFC.String(rel)...)
	_, found := m.Find(m.subject, 0)
	return found
}
