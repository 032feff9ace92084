package git

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"fsu/internal/workspace"
)

// maxPathspecs is the most paths that a comparison hands to git, which tries
// each of them against each file. This many cost about as much as a diff of the
// whole tree.
const maxPathspecs = 128

// A selection is a set of files and directories. The nil selection holds everything.
type selection map[string]bool

// splitSelection splits the work of keeping to paths. If they are few, git gets them.
// If not, git gets the directory that holds them all, and we select from its output.
func (w *workTree) splitSelection(paths []string) (forGit []string, selected selection) {
	if len(paths) <= maxPathspecs {
		return paths, nil
	}
	common := paths[0]
	selected = make(selection, len(paths))
	for _, path := range paths {
		selected[path] = true
		for !workspace.Within(path, common) {
			common = filepath.Dir(common)
		}
	}
	if !w.readable(common) {
		return nil, selected
	}
	return []string{common}, selected
}

func (s selection) holds(path string) bool {
	for s != nil && !s[path] {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

// A patchFilter passes on the parts of a patch that are about chosen files.
type patchFilter struct {
	out io.Writer
	// headers holds the first line of each chosen part.
	headers map[string]bool
	// line is the start of the current line, while it may be a header.
	line             []byte
	midLine, passing bool
}

const (
	diffHeader     = "diff --git "
	conflictHeader = "* Unmerged path "
)

// newPatchFilter chooses changes. The patch's names start at base, after prefix.
func newPatchFilter(out io.Writer, changes []Change, base, prefix string) *patchFilter {
	name := func(path string) string { return strings.TrimPrefix(filepath.ToSlash(path[len(base):]), "/") }
	f := &patchFilter{out: out, headers: map[string]bool{}}
	for _, c := range changes {
		from, to := name(c.Path), name(c.Path)
		if c.From != "" {
			from = name(c.From)
		}
		f.headers[diffHeader+quoteName("a/"+prefix+from)+" "+quoteName("b/"+prefix+to)+"\n"] = true
		f.headers[conflictHeader+to+"\n"] = true
	}
	return f
}

// Write takes the patch in any pieces. No line of a file can be taken for a
// header, since git puts a space or a sign before each.
func (f *patchFilter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		ended := piece[len(piece)-1] == '\n'
		mayBeHeader := len(f.line) > 0 || !f.midLine && (piece[0] == diffHeader[0] || piece[0] == conflictHeader[0])
		f.midLine = !ended
		if mayBeHeader {
			f.line = append(f.line, piece...)
			if !ended {
				break
			}
			piece, f.line = f.line, f.line[:0]
			if bytes.HasPrefix(piece, []byte(diffHeader)) || bytes.HasPrefix(piece, []byte(conflictHeader)) {
				f.passing = f.headers[string(piece)]
			}
		}
		if f.passing {
			if _, err := f.out.Write(piece); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// quoteName spells a name as a patch does when core.quotePath is off.
func quoteName(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var quoted []byte
	for _, c := range []byte(name) {
		if i := strings.IndexByte(special, c); i >= 0 {
			quoted = append(quoted, '\\', letters[i])
		} else if c < ' ' || c == 0x7f {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	if len(quoted) == len(name) {
		return name
	}
	return `"` + string(quoted) + `"`
}
