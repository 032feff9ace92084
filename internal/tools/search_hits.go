package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan"
)

const (
	// maxRowBytes shows all of a line that a person wrote, and a window on a generated one.
	maxRowBytes = 400
	// maxListedLines is how many line numbers count_only gives for each file of a directory.
	maxListedLines = 25
	// maxLineMatches is how many of a line's matches the search hands over. A
	// generated line can hold millions, and a row needs only the first.
	maxLineMatches = 256
)

// A position is where a page of results starts: a real path, and a line of it.
type position struct {
	path string
	line int64
}

// cursor spells p for the caller.
func (c *call) cursor(p position) string {
	return c.ws.Display(p.path) + ":" + strconv.FormatInt(p.line, 10)
}

// cursorRoom returns the size of the longest cursor that could follow k's page.
func (c *call) cursorRoom(k *collector) int {
	var longest position
	if k.next != nil {
		longest = *k.next
	}
	for _, it := range k.items {
		if len(it.file.path) > len(longest.path) {
			longest = it.position()
		}
	}
	return len(jsonText(c.cursor(longest)))
}

func (c *call) parseCursor(cursor string) (position, error) {
	if cursor == "" {
		return position{}, nil
	}
	file, number, _ := strings.CutLast(cursor, ":")
	line, err := strconv.ParseInt(number, 10, 64)
	if file == "" || err != nil {
		return position{}, fmt.Errorf("cursor %.100q is not a path and a line; pass back the one from the last reply, or leave it out", cursor)
	}
	path, err := c.ws.Absolute(file)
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

// A row is a line of a file, ready to be shown.
type row struct {
	number int64
	// hit is false for context.
	hit bool
	// text is the line or a window on it, and match the first match in text.
	text  string
	match match.Span
	// offset is where text starts in the line. length is that of the whole line
	// if text is a window, and otherwise 0.
	offset, length int
	// altered says that text has U+FFFD for bytes that cannot be shown.
	altered bool
}

func newRow(number int64, line []byte, first match.Span, hit bool) row {
	line, _ = text.CutEnding(line)
	r := row{number: number, hit: hit}
	start, end := min(first.Start, len(line)), min(first.End, len(line))
	from, to := 0, len(line)
	if len(line) > maxRowBytes {
		from = text.RuneStart(line, max(0, min(start-maxRowBytes/4, len(line)-maxRowBytes)))
		if from+maxRowBytes < len(line) {
			to = text.RuneStart(line, from+maxRowBytes)
		}
		r.offset, r.length, end = from, len(line), min(end, to)
	}
	if shown := line[from:to]; utf8.Valid(shown) && bytes.IndexByte(shown, 0) < 0 {
		r.text, r.match = string(shown), match.Span{Start: start - from, End: end - from}
		return r
	}
	before, matched := showable(line[from:start]), showable(line[start:end])
	r.text, r.altered = before+matched+showable(line[end:to]), true
	r.match = match.Span{Start: len(before), End: len(before) + len(matched)}
	return r
}

func showable(data []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(data), "\uFFFD"), "\x00", "\uFFFD")
}

// A foundFile is a file on the page.
type foundFile struct {
	path        string
	occurrences int64
	// rows holds hits and context, for a page of lines.
	rows []row
	// lines holds where the first few matches start, and moreLines counts the rest.
	lines     []int64
	moreLines int64
}

// An item is one result on the page: a file, or the hit file.rows[row].
type item struct {
	file *foundFile
	row  int
}

func (it item) position() position {
	if it.file.rows == nil {
		return position{it.file.path, 1}
	}
	return position{it.file.path, it.file.rows[it.row].number}
}

// A collector keeps one page of a search's results and the totals of them all.
// Its memory is bounded by the page.
type collector struct {
	// byFile makes each file an item. Otherwise each matching line is one.
	byFile bool
	// names says that no file is opened, so each one reported is a hit.
	names   bool
	context int64
	from    position
	// limit and room are the most items and bytes of rows that a page can use.
	limit, room int
	// listed is the most line numbers to keep for each file, if byFile is set.
	listed int
	// exact and regex are set if the pattern has two readings.
	exact, regex *match.Matcher

	items []item
	// earlier counts the items before the page, and next is the first one after it.
	earlier int64
	next    *position

	files, lines, occurrences          int64
	exactOccurrences, regexOccurrences int64

	// file is the one being reported. firstLine is its first line that belongs
	// on the page, or -1 if it lies before the page.
	file      *foundFile
	firstLine int64
}

func (k *collector) enter(path string) {
	if k.file != nil {
		return
	}
	k.file, k.firstLine = &foundFile{path: strings.Clone(path)}, 0
	switch comparePaths(path, k.from.path) {
	case -1:
		k.firstLine = -1
	case 0:
		k.firstLine = k.from.line
	}
}

// admit counts an item that starts at line, and reports whether it goes on the page.
func (k *collector) admit(line int64) bool {
	switch {
	case k.next != nil:
	case k.firstLine < 0 || !k.byFile && line < k.firstLine:
		k.earlier++
	case len(k.items) == k.limit || len(k.items) > 0 && k.room < 0:
		k.next = &position{k.file.path, line}
	default:
		k.items = append(k.items, item{k.file, len(k.file.rows)})
		return true
	}
	return false
}

func (k *collector) Line(file *scan.File, line *scan.Line) error {
	if k.exact != nil && !line.Context {
		k.compareReadings(line)
	}
	if k.pastPage(line.Number) {
		if k.exact == nil {
			return scan.ErrCountRest
		}
		return nil
	}
	if k.enter(file.Path); k.byFile {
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
		if hit || k.firstLine >= 0 && number >= k.firstLine-k.context {
			r := newRow(number, one, first, hit)
			k.file.rows, k.room = append(k.file.rows, r), k.room-len(r.text)
		}
		number, offset = number+1, offset+len(one)
	}
	return nil
}

// pastPage reports whether the page is full, and a line of the current file is
// not even context for its last hit.
func (k *collector) pastPage(line int64) bool {
	if k.next == nil {
		return false
	}
	last := k.items[len(k.items)-1]
	return k.byFile || last.file != k.file || line > last.position().line+k.context
}

// noteLines lists each line on which a match starts.
func (k *collector) noteLines(line *scan.Line) {
	number, counted, last := line.Number, 0, int64(0)
	for _, m := range line.Matches {
		number, counted = number+int64(match.Count(line.Text[counted:m.Start], '\n')), m.Start
		switch {
		case number == last:
		case len(k.file.lines) < k.listed:
			k.file.lines = append(k.file.lines, number)
		default:
			k.file.moreLines++
		}
		last = number
	}
}

// compareReadings counts the matches in line of each reading alone.
func (k *collector) compareReadings(line *scan.Line) {
	exact := countMatches(k.exact, line.Text)
	if k.exactOccurrences += exact; exact == 0 && len(line.Matches) < maxLineMatches {
		k.regexOccurrences += int64(len(line.Matches))
		return
	}
	body := line.Text
	if bytes.IndexByte(body, '\n') == len(body)-1 {
		body, _ = text.CutEnding(body)
	}
	k.regexOccurrences += countMatches(k.regex, body)
}

func countMatches(m *match.Matcher, hay []byte) (n int64) {
	for range m.All(hay) {
		n++
	}
	return n
}

func (k *collector) File(file *scan.File) error {
	if file.Lines > 0 || k.names {
		k.files, k.lines, k.occurrences = k.files+1, k.lines+file.Lines, k.occurrences+file.Matches
		if k.byFile && k.next == nil {
			k.enter(file.Path)
			k.file.occurrences = file.Matches
			k.admit(1)
		}
	}
	k.file = nil
	return nil
}

// total counts the items on all pages.
func (k *collector) total() int64 {
	if k.byFile {
		return k.files
	}
	return k.lines
}

// fit gives the items to add in order, and ends the page at the first that it refuses.
func (k *collector) fit(add func(item) bool) {
	for i, it := range k.items {
		if !add(it) {
			k.items, k.next = k.items[:i], new(it.position())
			return
		}
	}
}

// around returns the rows within context lines of a hit, and the hit's place among them.
func (it item) around(context int64) (rows []row, hit int) {
	rows = it.file.rows
	number, from, to := rows[it.row].number, it.row, it.row+1
	for from > 0 && rows[from-1].number >= number-context {
		from--
	}
	for to < len(rows) && rows[to].number <= number+context {
		to++
	}
	return rows[from:to], it.row - from
}
