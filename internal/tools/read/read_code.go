package read

import (
	"errors"
	"fmt"
	"strings"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/match/code"
)

// maxOthersRoom is what a note may take to name a symbol's other definitions.
const maxOthersRoom = tool.FooterRoom / 2

// readCode reads an outline or a symbol.
func readCode(c *tool.Call, p *readFileParams, room, lines int) (result Result, err error) {
	switch {
	case p.Outline && p.Symbol != "":
		return result, errors.New("give outline or symbol, not both")
	case p.StartLine > 0 || p.EndLine > 0 || p.Head > 0 || p.Tail > 0 || p.Mode != "all" || tool.IsBase64(p.Encoding):
		return result, errors.New("outline and symbol choose the lines themselves: leave out start_line, end_line, head, tail and base64")
	}
	s, err := p.selection(room, lines)
	switch {
	case err != nil:
	case p.Outline:
		result, err = readOutline(c, p, s)
	default:
		result, err = readSymbol(c, p, s)
	}
	if errors.Is(err, code.ErrUnknownLanguage) || errors.Is(err, code.ErrTooLarge) {
		err = fmt.Errorf("%w. Find the lines with search_files, and read them by number", err)
	}
	return result, err
}

func readOutline(c *tool.Call, p *readFileParams, s core.Selection) (Result, error) {
	e, rest, err := c.ReadOutline(p.Path, s)
	if err != nil {
		return Result{}, err
	}
	what, next := "outline of ", ""
	if e.Content == "" {
		what = "no definitions in "
	}
	if rest > 0 {
		next = fmt.Sprintf("outline:true, skip_bytes:%d", rest)
	}
	result := newReadResult(e.Content, c.WS.Display(e.Path)+": "+what+phrase.Count(e.Total, "line"), e.Hash, next)
	result.TotalLines = e.Total
	return result, nil
}

func readSymbol(c *tool.Call, p *readFileParams, s core.Selection) (Result, error) {
	s.Skip = 0
	r, err := c.ReadSymbol(p.Path, p.Symbol, s)
	if missing, ok := errors.AsType[*core.NoSymbolError](err); ok {
		err = adviseNoSymbol(c, missing)
	}
	if err != nil {
		return Result{}, err
	}
	d, path := r.Definitions[0], c.WS.Display(r.Path)
	facts := []string{fmt.Sprintf("%s: %s %.100s, %s", path, tool.KindOf(d.Entry), d.Qualified, tool.LinesShown(r.Excerpt, false))}
	facts = append(facts, tool.TraitNotes(r.Traits)...)
	if len(r.Definitions) > 1 {
		facts = append(facts, otherDefinitions(c, r))
	}
	if r.Skipped.Unreadable > 0 {
		facts = append(facts, phrase.Count(r.Skipped.Unreadable, "path")+" could not be searched")
	}
	lines := readFileParams{EndLine: d.EndLine}
	s.First = d.DocLine
	next := lines.next(r.Excerpt, s)
	if next != "" {
		next = fmt.Sprintf("path:%s, %s and no symbol", phrase.JSON(path), next)
	}
	result := newReadResult(r.Content, strings.Join(facts, "; "), r.Hash, next)
	result.TotalLines = r.Total
	return result, nil
}

// otherDefinitions names those that are not shown, as entries of paths.
func otherDefinitions(c *tool.Call, r *core.SymbolExcerpt) string {
	others := r.Definitions[1:]
	note, separator := phrase.Count(len(others), "other definition"), ": "
	for _, d := range others {
		entry := fmt.Sprintf("%s%s#%s@%d (%s)", separator, c.WS.Display(d.Path), d.Qualified, d.Line, tool.KindOf(d.Entry))
		if len(note)+len(entry) > maxOthersRoom {
			return note + `, and search_files with in:"definitions" lists all`
		}
		note, separator = note+entry, ", "
	}
	return note
}

func adviseNoSymbol(c *tool.Call, e *core.NoSymbolError) error {
	if !e.IsDir {
		return fmt.Errorf("%w in %s. outline:true lists its definitions; with no path, the whole tree is searched", e, c.WS.Display(e.Path))
	}
	advice := "Case matters. Ignored files, struct fields, enum members, local variables and names that a macro makes are left out; search_files finds those."
	return fmt.Errorf("%w under %s. %s", e, e.Path, strings.Join(append([]string{advice}, tool.IncompleteNote(e.Skipped)...), " "))
}

// maxHashSigns bounds the paths that one entry makes withSymbol try.
const maxHashSigns = 8

// withSymbol splits an entry such as a.go#name after the longest path that exists,
// since either part may hold a # of its own. The path may be empty.
func withSymbol(c *tool.Call, entry string) (path, symbol string) {
	path = entry
	for range maxHashSigns {
		if !strings.Contains(path, "#") || exists(c, path) {
			break
		}
		path, _, _ = strings.CutLast(path, "#")
	}
	if path == entry || path != "" && !exists(c, path) {
		return entry, ""
	}
	return path, entry[len(path)+1:]
}

func exists(c *tool.Call, name string) bool {
	file, err := c.WS.Open(name)
	if err == nil {
		file.Close()
	}
	return err == nil
}
