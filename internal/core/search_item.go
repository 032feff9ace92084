package core

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"fsu/internal/text"
	"fsu/match"
	"fsu/match/code"
)

// An Item is one result on a page: a file, or one matching line of it.
type Item struct {
	File *FoundFile
	// row is the line's place in File.rows.
	row int
	// before and after are the lines of context that were asked for.
	before, after int64
}

// A FoundFile is a file on the page.
type FoundFile struct {
	Path        string
	Occurrences int64
	// Lines holds where the first few matches start, and MoreLines counts the rest.
	Lines     []int64
	MoreLines int64
	// rows holds hits and context, if each line is an item.
	rows []Row
}

// Position returns where a page that starts with the item does.
func (it Item) Position() Position {
	if it.File.rows == nil {
		return Position{it.File.Path, 1}
	}
	return Position{it.File.Path, it.Row().Number}
}

// Row returns the matching line, for an item that is one.
func (it Item) Row() Row { return it.File.rows[it.row] }

// Around returns the rows within context lines of a hit, and the hit's place among them.
func (it Item) Around(context int64) (rows []Row, hit int) {
	rows = it.File.rows
	number, from, to := rows[it.row].Number, it.row, it.row+1
	for from > 0 && rows[from-1].Number >= number-min(context, it.before) {
		from--
	}
	for to < len(rows) && rows[to].Number <= number+min(context, it.after) {
		to++
	}
	return rows[from:to], it.row - from
}

// MaxRowBytes shows all of a line that a person wrote, and a window on a generated one.
const MaxRowBytes = 400

// A Row is a line of a file, ready to be shown.
type Row struct {
	Number int64
	// Hit is false for context.
	Hit bool
	// Text is the line or a window on it, and Match is the first match in Text.
	Text  string
	Match match.Span
	// Offset is where Text starts in the line. Length is that of the whole line
	// if Text is a window, and otherwise 0.
	Offset, Length int
	// Altered says that Text has U+FFFD for bytes that cannot be shown.
	Altered bool
	// Enclosing is the innermost definition that holds a hit, if that was asked for.
	Enclosing *code.Entry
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
