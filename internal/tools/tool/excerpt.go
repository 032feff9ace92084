package tool

import (
	"fmt"
	"strconv"

	"fsu/internal/core"
	"fsu/internal/phrase"
	"fsu/internal/text"
)

const (
	// DefaultReadLines bounds a read that names no count of its own.
	DefaultReadLines = core.PageLines
	// MinExcerptRoom is the least room in which another file is worth starting.
	MinExcerptRoom = 512
)

// LinesShown says which lines e shows.
func LinesShown(e *core.Excerpt, fromEnd bool) string {
	total, partOfOne := strconv.Itoa(e.Total), e.CutAt > 0 || e.MidLine && e.First == e.Last
	if e.Total == core.Uncounted {
		total = "a file of " + phrase.Size(e.Size)
	}
	switch {
	case e.Total == 0:
		return "empty"
	case e.Last < e.First:
		return "nothing there, it has only " + phrase.Count(e.Total, "line")
	case e.Total == core.Uncounted && fromEnd && partOfOne:
		return "part of the last line of " + total
	case e.Total == core.Uncounted && fromEnd:
		return fmt.Sprintf("the last %s of %s", phrase.Count(e.Last-e.First+1, "line"), total)
	case partOfOne:
		return fmt.Sprintf("part of line %d of %s", e.First, total)
	}
	return fmt.Sprintf("lines %d-%d of %s", e.First, e.Last, total)
}

// TraitNotes says how a file's bytes differ from the text that is shown.
func TraitNotes(t core.Traits) (notes []string) {
	note := func(holds bool, trait string) {
		if holds {
			notes = append(notes, trait)
		}
	}
	note(t.BOM != text.NoBOM, t.BOM.String())
	note(t.MixedEndings, "mixed CRLF and LF")
	note(t.CRLF && !t.MixedEndings, "CRLF")
	note(t.OnlyCRs, "its lines end in CR alone, so line numbers count it as one line: edit it by text")
	note(t.NoFinalNewline && !t.OnlyCRs, "no final newline")
	note(t.InvalidUTF8, "not valid UTF-8: U+FFFD stands for the invalid bytes, so pass encoding if you know the charset")
	note(t.MaybeInvalid, "U+FFFD may stand for bytes that are not valid in this encoding")
	note(t.HasNUL, "holds NUL bytes")
	return notes
}
