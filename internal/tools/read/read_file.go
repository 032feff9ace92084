// Package read holds the tools that show files and directories.
package read

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text/charset"
	"fsu/internal/tools/tool"
	"fsu/match/code"
)

// defaultEndLines is the count of a head or tail that names none.
const defaultEndLines = 100

type readFileParams struct {
	Path        string   `param:"path" alias:"file_path"`
	Paths       []string `param:"paths" doc:"Several files; an entry may be a.go:10-40 or a.go#name"`
	Symbol      string   `param:"symbol" help:"A name or Type.method, whose definition is shown. path may be a directory, or left out"`
	Outline     bool     `param:"outline" help:"Show the file's definitions, with their lines and signatures"`
	StartLine   int      `param:"start_line" alias:"offset" min:"1" help:"The first line to show, from 1"`
	EndLine     int      `param:"end_line" min:"1" help:"The last line to show"`
	Head        int      `param:"head" min:"1" help:"Show the first so many lines"`
	Tail        int      `param:"tail" min:"1" help:"Show the last so many lines"`
	LineNumbers bool     `param:"line_numbers" help:"Start each line with its number and a bar, which are not part of the text"`
	Encoding    string   `param:"encoding" doc:"base64 or a charset" help:"A byte order mark decides over a charset"`
	Mode        string   `param:"mode,rare" enum:"all,head,tail" default:"all" help:"head and tail show max_lines lines, or 100"`
	MaxLines    int      `param:"max_lines,rare" alias:"limit" min:"1" help:"The most lines to show, in place of 1,980"`
	SkipBytes   int64    `param:"skip_bytes" min:"0" help:"Continues a line, an outline or base64 that did not fit. The reply gives the value"`
}

// A Result is the structured reply of read_file.
type Result struct {
	Content     string `json:"content"`
	ContentHash string `json:"content_hash,omitempty"`
	TotalLines  int    `json:"total_lines,omitempty" schema:"-"`
	Truncated   bool   `json:"truncated,omitempty" schema:"-"`
	// Note is the footer of the text reply.
	Note string `json:"note,omitempty"`
}

// FileTool returns read_file.
func FileTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "read_file",
		Summary: "Read a file, some lines, its outline, or a symbol's definition (needs no path). The [bracketed] last line is not file text.",
		Help: `The bracketed line gives the lines shown, the total, the content_hash of the whole file and, if the reply was cut, the call that continues it. With paths, such a line heads each file instead, and a file that fails does not stop the rest.

outline and symbol know C, C++, C#, Go, Java, JavaScript, Python, Rust, TypeScript and Markdown's headings. symbol shows the whole lines of the likeliest definition, with its doc comment, and names any others as entries for paths; name@120 picks the one at that line. With no path it looks in the first directory, as search_files does.

CRLF is shown as LF and a byte order mark is left out; edits and write_file put both back. UTF-16 with a mark is read as text. No other encoding is guessed.

Of a file over 16 MiB, head, tail, a range with an end and base64 read only what they need, and may give no total or content_hash. Any other read, such as max_lines:1, gives both.`,
		Effect: tool.Reads,
		Output: Result{},
		Examples: []tool.Example{
			{Does: "Read a range", Args: `{"path":"cart/cart.go","start_line":4,"end_line":6}`, Want: "lines 4-6 of 10"},
			{Does: "Read the end", Args: `{"path":"notes.txt","tail":2}`, Want: "four\nfive\n"},
			{Does: "See what a file defines", Args: `{"path":"cart/cart.go","outline":true}`, Want: "4-10 func Total("},
			{Does: "Read a definition, wherever it is", Args: `{"symbol":"Total"}`, Want: "cart/cart.go: function Total"},
			{Does: "Read several files", Args: `{"paths":["main.go","cart/tax.go:3-5"]}`, Want: "const taxRate"},
		},
	}, readFile)
}

func readFile(c *tool.Call, p *readFileParams) (tool.Reply, error) {
	batch := len(p.Paths) > 0 && (p.Path == "" || p.StartLine == 0 || p.EndLine == 0)
	switch {
	case batch:
		return readMany(c, p)
	case p.Path == "" && p.Symbol == "":
		return tool.Reply{}, errors.New("give path, or paths for several files, or symbol")
	}
	result, err := readOne(c, forEntry(c, *p, p.Path), c.Budget()-tool.FooterRoom, tool.DefaultReadLines)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w. search_files finds files by name", err)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	return tool.Reply{Text: tool.EndLine(result.Content) + "\n[" + result.Note + "]", Structured: result}, nil
}

// readMany gives each file in turn the room that is left, and names those that
// it did not reach.
func readMany(c *tool.Call, p *readFileParams) (tool.Reply, error) {
	entries, _ := tool.PathList{Path: p.Path, Paths: p.Paths}.Names() // Paths is not empty.
	var out strings.Builder
	truncated := false
	for i, entry := range entries {
		room := c.Budget() - 2*tool.FooterRoom - phrase.JSONLength(out.String())
		lines := tool.DefaultReadLines - strings.Count(out.String(), "\n")
		if room < tool.MinExcerptRoom || lines <= 0 {
			rest, _ := json.Marshal(entries[i:]) // strings always marshal
			if len(rest) > tool.FooterRoom/2 {
				rest = fmt.Appendf(nil, "the entries from %.200q on", entry)
			}
			fmt.Fprintf(&out, "[Out of room after %d of %d files. Next: read_file with paths: %s]\n", i, len(entries), rest)
			truncated = true
			break
		}
		result, err := readOne(c, forEntry(c, *p, entry), room, lines)
		if c.Ctx.Err() != nil {
			return tool.Reply{}, c.Ctx.Err()
		}
		if err != nil {
			result.Note = "Error: " + tool.Clip(err.Error(), tool.MinExcerptRoom)
		}
		truncated = truncated || result.Truncated
		fmt.Fprintf(&out, "[%s]\n%s\n", result.Note, tool.EndLine(result.Content))
	}
	content := strings.TrimSuffix(out.String(), "\n")
	return tool.Reply{Text: content, Structured: Result{Content: content, Truncated: truncated}}, nil
}

var rangeSuffix = regexp.MustCompile(`:([0-9]{1,18})(-([0-9]{0,18}))?$`)

// forEntry returns p for the one file that entry names. An ending such as :10-40,
// :10-, :10 or #name gives its lines, unless a file has that very name.
func forEntry(c *tool.Call, p readFileParams, entry string) *readFileParams {
	part := readFileParams{LineNumbers: p.LineNumbers, Encoding: p.Encoding, Mode: "all", MaxLines: p.MaxLines, SkipBytes: p.SkipBytes}
	part.Path, part.Symbol = withSymbol(c, entry)
	if part.Symbol != "" {
		return &part
	}
	m := rangeSuffix.FindStringSubmatch(entry)
	if m == nil || exists(c, entry) {
		p.Path = entry
		return &p
	}
	p = part
	p.Path = strings.TrimSuffix(entry, m[0])
	p.StartLine, _ = strconv.Atoi(m[1])
	p.EndLine, _ = strconv.Atoi(m[3])
	if m[2] == "" {
		p.EndLine = p.StartLine
	}
	return &p
}

// readOne reads as much as fits in room bytes and, unless p names a count, in so many lines.
func readOne(c *tool.Call, p *readFileParams, room, lines int) (Result, error) {
	if p.Outline || p.Symbol != "" {
		return readCode(c, p, room, lines)
	}
	if tool.IsBase64(p.Encoding) {
		return readBase64(c, p, room)
	}
	s, err := p.selection(room, lines)
	if err != nil {
		return Result{}, err
	}
	e, err := c.ReadExcerpt(p.Path, s)
	if errors.Is(err, core.ErrBinary) {
		err = fmt.Errorf(`%w. For its bytes, use read_file with encoding:"base64"`, err)
	}
	if err != nil {
		return Result{}, err
	}
	facts := append([]string{c.WS.Display(e.Path) + ": " + tool.LinesShown(e, s.FromEnd)}, tool.TraitNotes(e.Traits)...)
	next := p.next(e, s)
	if next != "" && code.ForFile(e.Path) != nil && e.Size <= code.MaxSize {
		facts = append(facts, "outline:true lists its definitions")
	}
	result := newReadResult(e.Content, strings.Join(facts, "; "), e.Hash, next)
	if e.Total != core.Uncounted {
		result.TotalLines = e.Total
	}
	return result, nil
}

// newReadResult completes the note with the hash and the next call's arguments, if there are any.
func newReadResult(content, note string, hash edit.Hash, next string) Result {
	result := Result{Content: content, Note: note, Truncated: next != ""}
	if !hash.IsZero() {
		result.ContentHash = hash.String()
		result.Note += "; content_hash " + result.ContentHash
	}
	if result.Truncated {
		result.Note += ". Cut; continue with " + next
	}
	return result
}

func (p *readFileParams) selection(room, lines int) (s core.Selection, err error) {
	// Some clients show the structured content, and cut it by its size as JSON.
	s = core.Selection{First: max(1, p.StartLine), Skip: p.SkipBytes, Numbered: p.LineNumbers, Room: room, AsJSON: true}
	ranged := p.StartLine > 0 || p.EndLine > 0
	switch {
	case p.Tail > 0 && (p.Head > 0 || ranged):
		return s, errors.New("tail cannot be combined with head or a range: give one of them")
	case p.EndLine > 0 && p.EndLine < s.First:
		return s, fmt.Errorf("end_line %d is before start_line %d", p.EndLine, s.First)
	case p.Head > 0 || p.Tail > 0:
		s.Count, s.FromEnd = p.Head+p.Tail, p.Tail > 0
	case p.Mode != "all" && !ranged:
		s.Count, s.FromEnd = cmp.Or(p.MaxLines, defaultEndLines), p.Mode == "tail"
	default:
		s.Count = cmp.Or(p.MaxLines, lines)
	}
	if p.MaxLines == 0 && p.Head == 0 && s.Count == lines {
		s.Asked = cmp.Or(p.EndLine, core.Uncounted) - s.First + 1
	}
	if p.EndLine > 0 {
		s.Count = min(s.Count, p.EndLine-s.First+1)
	}
	namesLines := p.Head > 0 || p.Tail > 0 || p.EndLine > 0 || p.Mode != "all"
	s.NeedsHash = !namesLines || s.FromEnd && s.Numbered
	s.Charset, err = charset.Lookup(p.Encoding)
	return s, err
}

// next returns the arguments that show what was asked for but left out of e.
func (p *readFileParams) next(e *core.Excerpt, s core.Selection) string {
	if s.FromEnd {
		first := max(1, e.Total-s.Count+1)
		switch {
		case e.Total == core.Uncounted && (e.MidLine || e.Last-e.First+1 < s.Count):
			return "line_numbers:true, which counts the lines before these"
		case e.Total == core.Uncounted:
		case e.MidLine:
			return fmt.Sprintf("start_line:%d", first)
		case first < e.First:
			return fmt.Sprintf("start_line:%d, end_line:%d", first, e.First-1)
		}
		return ""
	}
	end, until := cmp.Or(p.EndLine, e.Total), ""
	if p.Head > 0 || p.Mode == "head" && p.StartLine == 0 {
		end = s.First - 1 + min(s.Count, e.Total)
	}
	if end < e.Total {
		until = fmt.Sprintf(", end_line:%d", end)
	}
	switch {
	case e.CutAt > 0:
		return fmt.Sprintf("start_line:%d, skip_bytes:%d%s", s.First, s.Skip+int64(e.CutAt), until)
	case e.First <= e.Last && e.Last < min(end, e.Total):
		return fmt.Sprintf("start_line:%d%s", e.Last+1, until)
	}
	return ""
}

func readBase64(c *tool.Call, p *readFileParams, room int) (Result, error) {
	r, err := c.ReadBytes(p.Path, p.SkipBytes, room/4*3)
	if err != nil {
		return Result{}, err
	}
	note, next := fmt.Sprintf("%s: base64 of %d of %d bytes", c.WS.Display(r.Path), len(r.Data), r.Size), ""
	if end := p.SkipBytes + int64(len(r.Data)); end < r.Size {
		next = fmt.Sprintf("skip_bytes:%d", end)
	}
	return newReadResult(base64.StdEncoding.EncodeToString(r.Data), note, r.Hash, next), nil
}
