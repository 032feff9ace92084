package scan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fsu/match"
	"fsu/scan/ignore"
	"fsu/scan/walk"
)

// transcript is a sink that writes down all that it hears.
type transcript struct {
	strings.Builder
	root     string
	problems []error
	onLine   func() error
	onFlush  func()
}

func (t *transcript) Line(_ *File, l *Line) error {
	writeLine(&t.Builder, l)
	if t.onLine != nil {
		return t.onLine()
	}
	return nil
}

func writeLine(out *strings.Builder, l *Line) {
	if l.Gap {
		out.WriteString("--\n")
	}
	mark := ':'
	if l.Context {
		mark = '-'
	}
	fmt.Fprintf(out, "%d@%d%c%q", l.Number, l.Offset, mark, l.Text)
	for i, m := range l.Matches {
		if fmt.Fprintf(out, " %d-%d", m.Start, m.End); len(l.Replacements) > 0 {
			out.Write(l.Replacements[i])
		}
	}
	out.WriteByte('\n')
}

func (t *transcript) File(f *File) error {
	writeFile(&t.Builder, filepath.ToSlash(strings.TrimPrefix(f.Path, t.root)), f)
	return nil
}

func writeFile(out *strings.Builder, path string, f *File) {
	fmt.Fprintf(out, "%s lines=%d matches=%d hidden=%d nul=%d\n", path, f.Lines, f.Matches, f.Hidden, f.BinaryAt)
}

func (t *transcript) Problem(err error) error {
	t.problems = append(t.problems, err)
	return nil
}

func (t *transcript) Flush() error {
	if t.onFlush != nil {
		t.onFlush()
	}
	return nil
}

func compile(t testing.TB, pattern string, opts match.Options) *match.Pattern {
	t.Helper()
	p, err := match.Compile([]string{pattern}, opts)
	must(t, err)
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func scopeOf(path string) walk.Scope {
	return walk.Scope{Roots: []walk.Root{{Path: path}}, Rules: ignore.Config{NoGlobal: true, NoParent: true}}
}

// run searches, and returns the transcript with paths relative to dir.
func run(t *testing.T, dir string, req Request) (*transcript, Summary) {
	t.Helper()
	sink := &transcript{root: dir + string(filepath.Separator)}
	summary, err := Search(t.Context(), req, sink)
	must(t, err)
	return sink, summary
}

func sameText(t *testing.T, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	g, w := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(g), len(w))-1 && g[i] == w[i] {
		i++
	}
	t.Fatalf("%s: line %d of the transcript differs\n got %.200s\nwant %.200s", what, i+1, g[i], w[i])
}
