package core

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan"
)

// A collector is the scan.Sink that fills a SearchResult.
type collector struct {
	SearchResult
	problemSink
	// from, offset, limit and room are as in the request. Each row takes from room.
	from        Position
	offset      int64
	limit, room int
	// listedLines is the most line numbers to keep for each file.
	listedLines int
	// exact and regex are set if the query has two readings.
	exact, regex *match.Matcher

	// file is the one being reported. firstLine is its first line that belongs
	// on the page, or -1 if it lies before the page.
	file      *FoundFile
	firstLine int64
}

// enter makes path the current file, unless it is already.
func (k *collector) enter(path string) {
	if k.file != nil {
		return
	}
	k.file, k.firstLine = &FoundFile{Path: strings.Clone(path)}, 0
	switch ComparePaths(path, k.from.Path) {
	case -1:
		k.firstLine = -1
	case 0:
		k.firstLine = k.from.Line
	}
}

// admit counts an item that starts at line, and reports whether it goes on the page.
func (k *collector) admit(line int64) bool {
	switch {
	case k.Next != nil:
	case k.firstLine < 0 || !k.ByFile && line < k.firstLine || k.Earlier < k.offset:
		k.Earlier++
	case len(k.Items) == k.limit || len(k.Items) > 0 && k.room < 0:
		k.Next = &Position{k.file.Path, line}
	default:
		k.Items = append(k.Items, Item{k.file, len(k.file.rows), k.Before, k.After})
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
	k.enter(file.Path)
	if k.ByFile {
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
		if hit || k.firstLine >= 0 && number >= k.firstLine-k.Before {
			k.keep(newRow(number, one, first, hit))
		}
		number, offset = number+1, offset+len(one)
	}
	return k.checkDepth()
}

// checkDepth ends the search as soon as its page is known to start too far in.
func (k *collector) checkDepth() error {
	if k.Earlier >= MaxPagedItems {
		return ErrPastLastPage
	}
	return nil
}

// keep adds a row to the current file. Ahead of the page, only those that can be
// context for its first hit stay.
func (k *collector) keep(r Row) {
	k.file.rows = append(k.file.rows, r)
	switch {
	case len(k.Items) > 0:
		k.room -= len(r.Text)
	case int64(len(k.file.rows)) > k.Before:
		k.file.rows = k.file.rows[1:]
	}
}

// pastPage reports whether the page is full, and a line of the current file is
// not even context for its last hit.
func (k *collector) pastPage(line int64) bool {
	if k.Next == nil {
		return false
	}
	last := k.Items[len(k.Items)-1]
	return k.ByFile || last.File != k.file || line > last.Row().Number+k.After
}

// noteLines lists each line on which a match starts.
func (k *collector) noteLines(line *scan.Line) {
	number, counted, last := line.Number, 0, int64(0)
	for _, m := range line.Matches {
		number, counted = number+int64(match.Count(line.Text[counted:m.Start], '\n')), m.Start
		switch {
		case number == last || k.listedLines == 0:
		case len(k.file.Lines) < k.listedLines:
			k.file.Lines = append(k.file.Lines, number)
		default:
			k.file.MoreLines++
		}
		last = number
	}
}

// compareReadings counts the matches in line of each reading alone.
func (k *collector) compareReadings(line *scan.Line) {
	if k.Query.Filter.IsSet() {
		// The line may hold other matches, which the filter has left out.
		k.ExactOccurrences += countSame(k.exact, line)
		k.RegexOccurrences += countSame(k.regex, line)
		return
	}
	exact := countMatches(k.exact, line.Text)
	k.ExactOccurrences += exact
	if exact == 0 && len(line.Matches) < maxLineMatches {
		k.RegexOccurrences += int64(len(line.Matches))
		return
	}
	body := line.Text
	if bytes.IndexByte(body, '\n') == len(body)-1 {
		body, _ = text.CutEnding(body)
	}
	k.RegexOccurrences += countMatches(k.regex, body)
}

// countSame counts the matches of line at whose start m matches too.
func countSame(m *match.Matcher, line *scan.Line) (n int64) {
	for _, span := range line.Matches {
		if found, ok := m.Find(line.Text, span.Start); ok && found.Start == span.Start {
			n++
		}
	}
	return n
}

func countMatches(m *match.Matcher, hay []byte) (n int64) {
	for range m.All(hay) {
		n++
	}
	return n
}

func (k *collector) File(file *scan.File) error {
	if file.Lines > 0 || k.OfNames() {
		k.Files, k.Lines, k.Occurrences = k.Files+1, k.Lines+file.Lines, k.Occurrences+file.Matches
		if k.ByFile && k.Next == nil {
			k.enter(file.Path)
			k.file.Occurrences = file.Matches
			k.admit(1)
		}
	}
	k.addDefinitions(file.Definitions)
	k.file = nil
	return k.checkDepth()
}

// ComparePaths orders paths as a search does, one component at a time.
func ComparePaths(a, b string) int {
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
