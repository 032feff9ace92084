package tools

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/seen"
	"fsu/internal/text"
	"fsu/internal/text/charset"
)

const (
	// defaultReadLines bounds a read that names no count of its own.
	defaultReadLines = 2000
	// defaultEndLines is the count of a head or tail that names none.
	defaultEndLines = 100
	// minExcerptRoom is the least room in which another file is worth starting.
	minExcerptRoom = 512
)

type readFileParams struct {
	Path        string   `param:"path" alias:"file_path"`
	Paths       []string `param:"paths" doc:"Several files; an entry may be a.go:10-40"`
	StartLine   int      `param:"start_line" alias:"offset" min:"1" help:"The first line to show, from 1"`
	EndLine     int      `param:"end_line" min:"1" help:"The last line to show"`
	Head        int      `param:"head" min:"1" help:"Show the first so many lines"`
	Tail        int      `param:"tail" min:"1" help:"Show the last so many lines"`
	LineNumbers bool     `param:"line_numbers" help:"Start each line with its number and a bar, which are not part of the text"`
	Encoding    string   `param:"encoding" doc:"base64 or a charset" help:"A byte order mark decides over a charset"`
	Mode        string   `param:"mode,rare" enum:"all,head,tail" default:"all" help:"head and tail show max_lines lines, or 100"`
	MaxLines    int      `param:"max_lines,rare" alias:"limit" min:"1" help:"The most lines to show, in place of 2,000"`
	SkipBytes   int64    `param:"skip_bytes,rare" min:"0" help:"Continues a line, or base64, that did not fit. The reply gives the value"`
}

type readFileResult struct {
	Content     string `json:"content"`
	ContentHash string `json:"content_hash,omitempty"`
	TotalLines  int    `json:"total_lines,omitempty" schema:"-"`
	Truncated   bool   `json:"truncated,omitempty" schema:"-"`
	// Note is the footer of the text reply.
	Note string `json:"note,omitempty"`
}

func readFileTool() *Tool {
	return define(Tool{
		Name:    "read_file",
		Summary: "Read a file or a range of its lines, at any size. The [bracketed] last line is not file text.",
		Help: `The bracketed line gives the lines shown, the total, the content_hash of the whole file and, if the reply was cut, the call that continues it. With paths, such a line heads each file instead, and a file that fails does not stop the rest.

CRLF is shown as LF and a byte order mark is left out; edits and write_file put both back. UTF-16 with a mark is read as text. No other encoding is guessed.

Of a file over 16 MiB, head, tail, a range with an end and base64 read only what they need, and may give no total or content_hash. Any other read, such as max_lines:1, gives both.`,
		Effect: Reads,
		Output: readFileResult{},
		Examples: []Example{
			{Does: "Read a range", Args: `{"path":"cart/cart.go","start_line":4,"end_line":6}`, Want: "lines 4-6 of 10"},
			{Does: "Read the end", Args: `{"path":"notes.txt","tail":2}`, Want: "four\nfive\n"},
			{Does: "Read several files", Args: `{"paths":["main.go","cart/tax.go:3-5"]}`, Want: "const taxRate"},
		},
	}, readFile)
}

func readFile(c *call, p *readFileParams) (Reply, error) {
	batch := len(p.Paths) > 0 && (p.Path == "" || p.StartLine == 0 || p.EndLine == 0)
	switch {
	case batch:
		return c.readMany(p)
	case p.Path == "":
		return Reply{}, errors.New("give path, or paths for several files")
	}
	result, err := c.readOne(c.withRange(*p, p.Path), c.budget()-footerRoom)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w. search_files finds files by name", err)
	}
	if err != nil {
		return Reply{}, err
	}
	return Reply{Text: endLine(result.Content) + "\n[" + result.Note + "]", Structured: result}, nil
}

// endLine returns s with a final newline, unless it is empty.
func endLine(s string) string {
	if s == "" || strings.HasSuffix(s, "\n") {
		return s
	}
	return s + "\n"
}

// readMany gives each file in turn the room that is left, and names those that
// it did not reach.
func (c *call) readMany(p *readFileParams) (Reply, error) {
	entries := p.Paths
	if p.Path != "" && !slices.Contains(entries, p.Path) {
		entries = slices.Insert(entries, 0, p.Path)
	}
	var out strings.Builder
	truncated := false
	for i, entry := range entries {
		room := c.budget() - 2*footerRoom - out.Len()
		if room < minExcerptRoom {
			rest, _ := json.Marshal(entries[i:]) // strings always marshal
			if len(rest) > footerRoom/2 {
				rest = fmt.Appendf(nil, "the entries from %.200q on", entry)
			}
			fmt.Fprintf(&out, "[Out of room after %d of %d files. Next: read_file with paths: %s]\n", i, len(entries), rest)
			truncated = true
			break
		}
		result, err := c.readOne(c.withRange(*p, entry), room)
		if c.ctx.Err() != nil {
			return Reply{}, c.ctx.Err()
		}
		if err != nil {
			result.Note = "Error: " + clip(err.Error(), minExcerptRoom)
		}
		truncated = truncated || result.Truncated
		fmt.Fprintf(&out, "[%s]\n%s\n", result.Note, endLine(result.Content))
	}
	content := strings.TrimSuffix(out.String(), "\n")
	return Reply{Text: content, Structured: readFileResult{Content: content, Truncated: truncated}}, nil
}

var rangeSuffix = regexp.MustCompile(`:([0-9]{1,18})(-([0-9]{0,18}))?$`)

// withRange returns p for the one file that entry names. An ending such as
// :10-40, :10- or :10 gives its lines, unless a file has that very name.
func (c *call) withRange(p readFileParams, entry string) *readFileParams {
	p.Path = entry
	m := rangeSuffix.FindStringSubmatch(entry)
	if m == nil {
		return &p
	}
	if file, err := c.ws.Open(entry); err == nil {
		file.Close()
		return &p
	}
	p.Path, p.Head, p.Tail, p.Mode = strings.TrimSuffix(entry, m[0]), 0, 0, "all"
	p.StartLine, _ = strconv.Atoi(m[1])
	if p.EndLine, _ = strconv.Atoi(m[3]); m[2] == "" {
		p.EndLine = p.StartLine
	}
	return &p
}

func (c *call) readOne(p *readFileParams, room int) (readFileResult, error) {
	if isBase64(p.Encoding) {
		return c.readBase64(p, room)
	}
	s, err := p.selection(room)
	if err != nil {
		return readFileResult{}, err
	}
	e, err := c.readExcerpt(p.Path, s)
	if err != nil {
		return readFileResult{}, err
	}
	facts := append([]string{c.ws.Display(e.path) + ": " + e.span(s.fromEnd)}, e.traits...)
	result := newReadResult(e.content, strings.Join(facts, "; "), e.hash, p.next(e, s))
	if e.total != uncounted {
		result.TotalLines = e.total
	}
	return result, nil
}

// newReadResult completes the note with the hash and the next call's arguments, if there are any.
func newReadResult(content, note string, hash edit.Hash, next string) readFileResult {
	result := readFileResult{Content: content, Note: note, Truncated: next != ""}
	if !hash.IsZero() {
		result.ContentHash = hash.String()
		result.Note += "; content_hash " + result.ContentHash
	}
	if result.Truncated {
		result.Note += ". Cut; continue with " + next
	}
	return result
}

func (p *readFileParams) selection(room int) (s selection, err error) {
	s = selection{first: max(1, p.StartLine), skip: p.SkipBytes, numbered: p.LineNumbers, room: room}
	ranged := p.StartLine > 0 || p.EndLine > 0
	switch {
	case p.Tail > 0 && (p.Head > 0 || ranged):
		return s, errors.New("tail cannot be combined with head or a range: give one of them")
	case p.EndLine > 0 && p.EndLine < s.first:
		return s, fmt.Errorf("end_line %d is before start_line %d", p.EndLine, s.first)
	case p.Head > 0 || p.Tail > 0:
		s.count, s.fromEnd = p.Head+p.Tail, p.Tail > 0
	case p.Mode != "all" && !ranged:
		s.count, s.fromEnd = cmp.Or(p.MaxLines, defaultEndLines), p.Mode == "tail"
	default:
		s.count = cmp.Or(p.MaxLines, defaultReadLines)
	}
	if p.MaxLines == 0 && p.Head == 0 && s.count == defaultReadLines {
		s.asked = cmp.Or(p.EndLine, uncounted) - s.first + 1
	}
	if p.EndLine > 0 {
		s.count = min(s.count, p.EndLine-s.first+1)
	}
	namesLines := p.Head > 0 || p.Tail > 0 || p.EndLine > 0 || p.Mode != "all"
	s.needsHash = !namesLines || s.fromEnd && s.numbered
	s.charset, err = lookupCharset(p.Encoding)
	return s, err
}

// next returns the arguments that show what was asked for but left out of e.
func (p *readFileParams) next(e *excerpt, s selection) string {
	if s.fromEnd {
		first := max(1, e.total-s.count+1)
		switch {
		case e.total == uncounted && (e.midLine || e.last-e.first+1 < s.count):
			return "line_numbers:true, which counts the lines before these"
		case e.total == uncounted:
		case e.midLine:
			return fmt.Sprintf("start_line:%d", first)
		case first < e.first:
			return fmt.Sprintf("start_line:%d, end_line:%d", first, e.first-1)
		}
		return ""
	}
	end, until := cmp.Or(p.EndLine, e.total), ""
	if p.Head > 0 || p.Mode == "head" && p.StartLine == 0 {
		end = s.first - 1 + min(s.count, e.total)
	}
	if end < e.total {
		until = fmt.Sprintf(", end_line:%d", end)
	}
	switch {
	case e.cutAt > 0:
		return fmt.Sprintf("start_line:%d, skip_bytes:%d%s", s.first, s.skip+int64(e.cutAt), until)
	case e.first <= e.last && e.last < min(end, e.total):
		return fmt.Sprintf("start_line:%d%s", e.last+1, until)
	}
	return ""
}

func (c *call) readBase64(p *readFileParams, room int) (readFileResult, error) {
	src, err := c.openSource(p.Path, false)
	if err != nil {
		return readFileResult{}, err
	}
	defer src.Close()
	most, size := room/4*3, src.Info.Size()
	window := text.NewHead(1, p.SkipBytes, most)
	if src.partial() {
		window = text.NewHead(1, 0, most)
		_, err = pour(window, io.NewSectionReader(src.File, p.SkipBytes, int64(most)), nil)
	} else if _, err = pour(window, src, nil); err == nil {
		size, err = src.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return readFileResult{}, c.ws.Explain(src.Path, err)
	}
	kept, _, _ := window.Kept()
	note, next := fmt.Sprintf("%s: base64 of %d of %d bytes", c.ws.Display(src.Path), len(kept), size), ""
	if end := p.SkipBytes + int64(len(kept)); end < size {
		next = fmt.Sprintf("skip_bytes:%d", end)
	}
	skipped := int(min(p.SkipBytes, size))
	src.show(seen.Page{First: skipped + 1, Last: skipped + len(kept), Total: int(size), Wanted: int(size), InBytes: true})
	return newReadResult(base64.StdEncoding.EncodeToString(kept), note, src.hash(), next), nil
}

func isBase64(name string) bool { return strings.EqualFold(name, "base64") }

// lookupCharset returns the named charset, or nil for no name.
func lookupCharset(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	return charset.Lookup(name)
}
