package git

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"fsu/internal/git"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
)

const (
	// MaxPatchFiles is the most files whose patch is shown unasked.
	MaxPatchFiles = 20
	// maxHeaderLines bounds a commit's message in show.
	maxHeaderLines = 40
	// maxLineBytes bounds a line of git's output, such as one of minified code.
	maxLineBytes = 1 << 10
)

// A lineWindow keeps one page of the lines written to it, and counts them all.
type lineWindow struct {
	page         *tool.Page
	offset, most int
	total, kept  int
	line         []byte
}

func (g *call) newWindow() *lineWindow {
	return &lineWindow{page: g.NewPage(), offset: g.Offset, most: g.MaxLines}
}

// Write takes whole lines, in any pieces.
func (w *lineWindow) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		wanted := w.total >= w.offset && w.kept < w.most
		if wanted {
			w.line = append(w.line, piece[:min(len(piece), maxLineBytes+1-len(w.line))]...)
		}
		if piece[len(piece)-1] != '\n' {
			break
		}
		if len(w.line) > maxLineBytes {
			w.line = append(w.line[:text.RuneStart(w.line, maxLineBytes)], " [line cut]\n"...)
		}
		if wanted && w.page.Add(tool.ValidText(string(w.line))) {
			w.kept++
		}
		w.total, w.line = w.total+1, w.line[:0]
	}
	return len(p), nil
}

// String returns the page and, if it is not all, the way to the next.
func (w *lineWindow) String() string {
	switch end := w.offset + w.kept; {
	case w.total > 0 && w.offset >= w.total:
		return fmt.Sprintf("[offset %d is past the end: there are %s.]", w.offset, phrase.Count(w.total, "line"))
	case end < w.total:
		return fmt.Sprintf("%s[Lines %d-%d of %d. Next: the same call with offset:%d, or with fewer paths.]", w.page, w.offset+1, end, w.total, end)
	}
	return w.page.String()
}

// renamed spells a path and, after a rename, the one that it had.
func (g *call) renamed(from, path string) string {
	if from == "" {
		return g.WS.Display(path)
	}
	return g.WS.Display(from) + " -> " + g.WS.Display(path)
}

func (g *call) status() (string, error) {
	s, err := g.repo.Status(g.paths)
	if err != nil {
		return "", err
	}
	if err := g.noteSubmodules(); err != nil {
		return "", err
	}
	out := g.newWindow()
	for _, e := range s.Entries {
		code, name := e.Code, g.renamed(e.From, e.Path)
		if g.Output == "full" {
			code = e.Detail
			if e.From != "" {
				name = g.WS.Display(e.Path) + "\t" + g.WS.Display(e.From)
			}
		}
		if e.IsDir && !strings.HasSuffix(name, `"`) {
			name += "/"
		}
		fmt.Fprintf(out, "%s %s\n", code, name)
	}
	if g.Output == "full" {
		return porcelainHeader(s) + out.String(), nil
	}
	return fmt.Sprintf("## %s: %s\n%s", branchState(s), statusTotals(s.Entries), out), nil
}

// noteSubmodules keeps "clean" from being taken to cover the files of submodules.
func (g *call) noteSubmodules() error {
	dirs, err := g.repo.Submodules(g.paths)
	if len(dirs) == 0 {
		return err
	}
	const most = 5
	var names []string
	for _, dir := range dirs[:min(len(dirs), most)] {
		names = append(names, g.WS.Display(dir))
	}
	if len(dirs) > most {
		names = append(names, fmt.Sprintf("and %d more", len(dirs)-most))
	}
	g.repo.Notes = append(g.repo.Notes, fmt.Sprintf("Not looked at: the files inside %s (%s). Give one as path to see its changes.",
		phrase.Count(len(dirs), "submodule"), strings.Join(names, ", ")))
	return err
}

func porcelainHeader(s *git.Status) string {
	header := fmt.Sprintf("# branch.oid %s\n# branch.head %s\n", s.Commit, s.Branch)
	if s.Upstream != "" {
		header += fmt.Sprintf("# branch.upstream %s\n# branch.ab +%d -%d\n", s.Upstream, s.Ahead, s.Behind)
	}
	return header
}

func branchState(s *git.Status) string {
	switch {
	case s.Commit == "(initial)":
		return s.Branch + " (no commits yet)"
	case s.Branch == "(detached)":
		return fmt.Sprintf("HEAD (detached at %.10s)", s.Commit)
	case s.Upstream == "":
		return s.Branch
	case s.Ahead+s.Behind == 0:
		return s.Branch + "..." + s.Upstream
	}
	return fmt.Sprintf("%s...%s [ahead %d, behind %d]", s.Branch, s.Upstream, s.Ahead, s.Behind)
}

func statusTotals(entries []git.Entry) string {
	if len(entries) == 0 {
		return "clean"
	}
	var staged, unstaged, untracked, conflicted int
	for _, e := range entries {
		switch {
		case e.Conflicted:
			conflicted++
		case e.Code == "??":
			untracked++
		case e.Code[0] == ' ':
			unstaged++
		case e.Code[1] == ' ':
			staged++
		default:
			staged, unstaged = staged+1, unstaged+1
		}
	}
	totals := fmt.Sprintf("%d staged, %d unstaged, %d untracked", staged, unstaged, untracked)
	if conflicted > 0 {
		totals += fmt.Sprintf(", %d in conflict", conflicted)
	}
	return totals
}

func (g *call) diff() (string, error) {
	comparison, err := g.repo.Diff(g.Rev, g.Staged, g.paths)
	if err != nil {
		return "", err
	}
	shown, err := g.compare(comparison, g.newWindow())
	if err == nil && shown == "" && comparison.OfWorkTree {
		err = g.noteSubmodules()
	}
	if !g.Staged && g.Rev == "" {
		if shown != "" && g.Output != "full" && g.Output != "name-only" && len(g.paths) == 0 {
			shown = tool.EndLine(shown) + "[Untracked files are left out; status lists them.]"
		}
		return cmp.Or(shown, "No unstaged changes. staged:true shows what is staged, and status lists untracked files."), err
	}
	return cmp.Or(shown, "No changes."), err
}

// compare words a comparison as output asks. It returns "" if nothing differs.
func (g *call) compare(comparison *git.Comparison, out *lineWindow) (string, error) {
	var notice string
	switch g.Output {
	case "name-only":
		changes, err := comparison.Names()
		for _, change := range changes {
			fmt.Fprintln(out, g.WS.Display(change.Path))
		}
		return out.String(), err
	case "full":
		patch := *out
		patch.page = &tool.Page{Limit: out.page.Limit}
		changes, err := comparison.Patch(&patch)
		if err != nil || len(changes) <= MaxPatchFiles || len(g.paths) > 0 {
			return patch.String(), err
		}
		notice = fmt.Sprintf("More than %d files differ, so this is the stat. For patches, name files in paths; \".\" means all.\n", MaxPatchFiles)
	}
	changes, err := comparison.Stat()
	if err != nil || len(changes) == 0 {
		return "", err
	}
	return notice + g.stat(changes, out), nil
}

// stat gives the totals of changes, and a line for each.
func (g *call) stat(changes []git.Change, out *lineWindow) string {
	for _, change := range changes {
		if name := g.renamed(change.From, change.Path); change.Binary {
			fmt.Fprintf(out, "%s | binary\n", name)
		} else {
			fmt.Fprintf(out, "%s | +%d -%d\n", name, change.Added, change.Removed)
		}
	}
	added, removed := lineTotals(changes)
	return fmt.Sprintf("%s changed, +%d -%d\n%s", phrase.Count(len(changes), "file"), added, removed, out)
}

func lineTotals(changes []git.Change) (added, removed int) {
	for _, change := range changes {
		added, removed = added+change.Added, removed+change.Removed
	}
	return added, removed
}

func (g *call) log() (string, error) {
	out := g.newWindow()
	err := g.repo.Log(out, git.History{Rev: g.Rev, Paths: g.paths, Limit: g.Limit, Full: g.Output == "full"})
	return cmp.Or(out.String(), "No commits."), err
}

func (g *call) show() (string, error) {
	header, comparison, err := g.repo.Show(cmp.Or(g.Rev, "HEAD"), g.paths)
	if err != nil {
		return "", err
	}
	head := &lineWindow{page: &tool.Page{Limit: g.Budget() / 4}, most: maxHeaderLines}
	fmt.Fprintln(head, strings.TrimSpace(header))
	header = head.page.String()
	if head.kept < head.total {
		header += fmt.Sprintf("[The message has %s more.]\n", phrase.Count(head.total-head.kept, "line"))
	}
	out := g.newWindow()
	out.page.Limit -= len(header)
	shown, err := g.compare(comparison, out)
	return header + "\n" + cmp.Or(shown, "No changes to show."), err
}
