package tool

import (
	"fmt"
	"slices"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/workspace"
)

// A Reach says how the caller of one tool gets at what a search passed over.
type Reach struct{ Ignored, Binary, Case, Charset string }

// SearchReach is that of search_files. Other tools differ where they lack a parameter.
var SearchReach = Reach{
	Ignored: "include_ignored:true adds them",
	Binary:  "give one as path",
	Case:    "case_sensitive:false",
	Charset: `name the charset, as in encoding:"latin1"`,
}

// Notes returns the lines that say what u holds. The list starts with label and ends with more.
func (r Reach) Notes(ws *workspace.Workspace, label string, u core.Unsearched, more ...string) (notes []string) {
	if phrases := append(r.phrases(ws, u), more...); len(phrases) > 0 {
		notes = append(notes, label+": "+strings.Join(phrases, ", ")+".")
	}
	if u.NotUTF8 != "" {
		notes = append(notes, fmt.Sprintf("%.200s is not UTF-8; for such files, %s.", ws.Display(u.NotUTF8), r.Charset))
	} else if u.Charset {
		notes = append(notes, fmt.Sprintf("For any files that are not UTF-8, %s.", r.Charset))
	}
	respelled := func(other core.Respelling, how string) {
		if other.Path != "" {
			notes = append(notes, fmt.Sprintf("%.200s %s; for such files, look for %+.200q.", ws.Display(other.Path), how, other.Pattern))
		}
	}
	respelled(u.OtherForm, "has such letters in another Unicode form")
	respelled(u.OnlyCRs, "has lines that end in CR alone")
	return notes
}

func (r Reach) phrases(ws *workspace.Workspace, u core.Unsearched) (phrases []string) {
	if u.Binary > 0 {
		phrases = append(phrases, withAdvice(phrase.Count(u.Binary, "binary file"), r.Binary))
	}
	if u.Ignored > 0 {
		phrases = append(phrases, withAdvice(phrase.Count(u.Ignored, "ignored path"), r.Ignored))
	}
	add := func(noun string, paths []string, advice string) {
		if len(paths) > 0 {
			phrases = append(phrases, withAdvice(somePaths(ws, noun, paths), advice))
		}
	}
	add("linked worktree", u.Worktrees, "give one as path")
	add("symlink", u.Links, "give one as path")
	add("symlink", u.OutsideLinks, "leading outside the allowed directories")
	if u.Sparse {
		phrases = append(phrases, "files outside the sparse checkout (git sparse-checkout add DIR, in a shell, brings them in)")
	}
	return phrases
}

func withAdvice(what, advice string) string {
	if advice == "" {
		return what
	}
	return what + " (" + advice + ")"
}

// somePaths names the first few of paths.
func somePaths(ws *workspace.Workspace, noun string, paths []string) string {
	const maxNamed = 3
	var names []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		names = append(names, fmt.Sprintf("%.200s", ws.Display(path)))
	}
	if len(paths) > 1 {
		noun += "s"
	}
	text := "the " + noun + " " + strings.Join(names, ", ")
	if len(paths) > maxNamed {
		text += " and more"
	}
	return text
}

// NoneNotes returns the lines that say what could have hidden a hit from a search that found none.
func (r Reach) NoneNotes(ws *workspace.Workspace, result *core.SearchResult) []string {
	return slices.Concat(likelyMistakes(result), IncompleteNote(result.Skipped), r.Notes(ws, "Not searched", result.Unsearched))
}

// CaseNote is for a case-sensitive search that found nothing.
func (r Reach) CaseNote(pattern string) []string {
	if strings.ToLower(pattern) == strings.ToUpper(pattern) || strings.HasPrefix(pattern, "(?i)") {
		return nil
	}
	return []string{"Case matters; " + r.Case + " ignores it."}
}
