package core

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/match"
	"fsu/scan"
)

const (
	// MaxRowBytes shows all of a line that a person wrote, and a window on a generated one.
	MaxRowBytes = 400
	// MaxListedLines is how many line numbers count_only gives for each file of a directory.
	MaxListedLines = 25
	// MaxLineMatches is how many of a line's matches the search hands over. A
	// generated line can hold millions, and a row needs only the first.
	MaxLineMatches = 256
)

// A position is where a page of results starts: a real path, and a line of it.
type position struct {
	path string
	line int64
}

// Cursor spells p for the caller.
func (c *Reader) Cursor(p position) string {
	return c.WS.Display(p.path) + ":" + strconv.FormatInt(p.line, 10)
}

// CursorRoom returns the size of the longest cursor that could follow k's page.
func (c *Reader) CursorRoom(k *Collector) int {
	var longest position
	if k.Next != nil {
		longest = *k.Next
	}
	for _, it := range k.Items {
		if len(it.File.Path) > len(longest.path) {
			longest = it.position()
		}
	}
	return len(phrase.JSON(c.Cursor(longest)))
}

func (c *Reader) ParseCursor(cursor string) (position, error) {
	if cursor == "" {
		return position{}, nil
	}
	file, number, _ := strings.CutLast(cursor, ":")
	line, err := strconv.ParseInt(number, 10, 64)
	if file == "" || err != nil {
		return position{}, fmt.Errorf("cursor %.100q is not a path and a line; pass back the one from the last reply, or leave it out", cursor)
	}
	path, err := c.WS.Absolute(file)
	return position{path, line}, err
}

// comparePaths orders paths as a search does, one component at a time.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case os.IsPathSeparator(a[i]):
			return -1
		case os.IsPathSeparator(b[i]):
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

// A Row is a line of a file, ready to be shown.
type Row struct {
	Number int64
	// Hit is false for context.
	Hit bool
	// Text is the line or a window on it, and match the first match in text.
	Text  string
	Match match.Span
	// Offset is where text starts in the line. length is that of the whole line
	// if text is a window, and otherwise 0.
	Offset, Length int
	// Altered says that text has U+FFFD for bytes that cannot be shown.
	Altered bool
}

func newRow(number int64, line []byte, first match.Span, hit bool) Row {
	line, _ = text.CutEnding(line)
	r := Row{Number: number, Hit: hit}
	start, end := min(first.Start, len(line)), min(first.End, len(line))
	from, to := 0, len(line)
	if len(line) > MaxRowBytes {
		from = text.RuneStart(line, max(0, min(start-MaxRowBytes/4, len(line)-MaxRowBytes)))
		if from+MaxRowBytes < len(line) {
			to = text.RuneStart(line, from+MaxRowBytes)
		}
		r.Offset, r.Length, end = from, len(line), min(end, to)
	}
	if shown := line[from:to]; utf8.Valid(shown) && bytes.IndexByte(shown, 0) < 0 {
		r.Text, r.Match = string(shown), match.Span{Start: start - from, End: end - from}
		return r
	}
	before, matched := showable(line[from:start]), showable(line[start:end])
	r.Text, r.Altered = before+matched+showable(line[end:to]), true
	r.Match = match.Span{Start: len(before), End: len(before) + len(matched)}
	return r
}

func showable(data []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(data), "\uFFFD"), "\x00", "\uFFFD")
}

// A FoundFile is a file on the page.
type FoundFile struct {
	Path        string
	Occurrences int64
	// Rows holds hits and context, for a page of lines.
	Rows []Row
	// Lines holds where the first few matches start, and moreLines counts the rest.
	Lines     []int64
	MoreLines int64
}

// An Item is one result on the page: a file, or the hit file.rows[row].
type Item struct {
	File *FoundFile
	Row  int
}

func (it Item) position() position {
	if it.File.Rows == nil {
		return position{it.File.Path, 1}
	}
	return position{it.File.Path, it.File.Rows[it.Row].Number}
}

// A Collector keeps one page of a search's results and the totals of them all.
// Its memory is bounded by the page.
type Collector struct {
	// ByFile makes each file an item. Otherwise each matching line is one.
	ByFile bool
	// Names says that no file is opened, so each one reported is a hit.
	Names   bool
	Context int64
	From    position
	// Limit and Room are the most items and bytes of rows that a page can use.
	Limit, Room int
	// Listed is the most line numbers to keep for each file, if byFile is set.
	Listed int
	// Exact and Regex are set if the pattern has two readings.
	Exact, Regex *match.Matcher

	Items []Item
	// Earlier counts the items before the page, and next is the first one after it.
	Earlier int64
	Next    *position

	Files, Lines, Occurrences          int64
	ExactOccurrences, RegexOccurrences int64

	// file is the one being reported. firstLine is its first line that belongs
	// on the page, or -1 if it lies before the page.
	file      *FoundFile
	firstLine int64
}

func (k *Collector) enter(path string) {
	if k.file != nil {
		return
	}
	k.file, k.firstLine = &FoundFile{Path: strings.Clone(path)}, 0
	switch comparePaths(path, k.From.path) {
	case -1:
		k.firstLine = -1
	case 0:
		k.firstLine = k.From.line
	}
}

// admit counts an item that starts at line, and reports whether it goes on the page.
func (k *Collector) admit(line int64) bool {
	switch {
	case k.Next != nil:
	case k.firstLine < 0 || !k.ByFile && line < k.firstLine:
		k.Earlier++
	case len(k.Items) == k.Limit || len(k.Items) > 0 && k.Room < 0:
		k.Next = &position{k.file.Path, line}
	default:
		k.Items = append(k.Items, Item{k.file, len(k.file.Rows)})
		return true
	}
	return false
}

func (k *Collector) Line(file *scan.File, line *scan.Line) error {
	if k.Exact != nil && !line.Context {
		k.compareReadings(line)
	}
	if k.pastPage(line.Number) {
		if k.Exact == nil {
			return scan.ErrCountRest
		}
		return nil
	}
	if k.enter(file.Path); k.ByFile {
		k.noteLines(line)
		return nil
	}
	number, offset, matches := line.Number, 0, line.Matches
	for one := range bytes.Lines(line.Text) {
		for len(matches) > 1 && matches[0].End <= offset && matches[0].Start < offset {
			matches = matches[1:]
		}
		var first match.Span
		if len(matches) > 0 {
			first = match.Span{Start: max(matches[0].Start-offset, 0), End: max(matches[0].End-offset, 0)}
		}
		hit := !line.Context && k.admit(number)
		if k.pastPage(number) {
			break
		}
		if hit || k.firstLine >= 0 && number >= k.firstLine-k.Context {
			r := newRow(number, one, first, hit)
			k.file.Rows, k.Room = append(k.file.Rows, r), k.Room-len(r.Text)
		}
		number, offset = number+1, offset+len(one)
	}
	return nil
}

// pastPage reports whether the page is full, and a line of the current file is
// not even context for its last hit.
func (k *Collector) pastPage(line int64) bool {
	if k.Next == nil {
		return false
	}
	last := k.Items[len(k.Items)-1]
	return k.ByFile || last.File != k.file || line > last.position().line+k.Context
}

// noteLines lists each line on which a match starts.
func (k *Collector) noteLines(line *scan.Line) {
	number, counted, last := line.Number, 0, int64(0)
	for _, m := range line.Matches {
		number, counted = number+int64(match.Count(line.Text[counted:m.Start], '\n')), m.Start
		switch {
		case number == last:
		case len(k.file.Lines) < k.Listed:
			k.file.Lines = append(k.file.Lines, number)
		default:
			k.file.MoreLines++
		}
		last = number
	}
}

// compareReadings counts the matches in line of each reading alone.
func (k *Collector) compareReadings(line *scan.Line) {
	exact := countMatches(k.Exact, line.Text)
	if k.ExactOccurrences += exact; exact == 0 && len(line.Matches) < MaxLineMatches {
		k.RegexOccurrences += int64(len(line.Matches))
		return
	}
	body := line.Text
	if bytes.IndexByte(body, '\n') == len(body)-1 {
		body, _ = text.CutEnding(body)
	}
	k.RegexOccurrences += countMatches(k.Regex, body)
}

func countMatches(m *match.Matcher, hay []byte) (n int64) {
	for range m.All(hay) {
		n++
	}
	return n
}

func (k *Collector) File(file *scan.File) error {
	if file.Lines > 0 || k.Names {
		k.Files, k.Lines, k.Occurrences = k.Files+1, k.Lines+file.Lines, k.Occurrences+file.Matches
		if k.ByFile && k.Next == nil {
			k.enter(file.Path)
			k.file.Occurrences = file.Matches
			k.admit(1)
		}
	}
	k.file = nil
	return nil
}

// Total counts the items on all pages.
func (k *Collector) Total() int64 {
	if k.ByFile {
		return k.Files
	}
	return k.Lines
}

// Fit gives the items to add in order, and ends the page at the first that it refuses.
func (k *Collector) Fit(add func(Item) bool) {
	for i, it := range k.Items {
		if !add(it) {
			k.Items, k.Next = k.Items[:i], new(it.position())
			return
		}
	}
}

// Around returns the rows within context lines of a hit, and the hit's place among them.
func (it Item) Around(context int64) (rows []Row, hit int) {
	rows = it.File.Rows
	number, from, to := rows[it.Row].Number, it.Row, it.Row+1
	for from > 0 && rows[from-1].Number >= number-context {
		from--
	}
	for to < len(rows) && rows[to].Number <= number+context {
		to++
	}
	return rows[from:to], it.Row - from
}
