package replace

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/text"
	"fsu/scan"
)

// maxAdded bounds the new text for one block, which is all held at once.
var maxAdded = edit.MaxSize

// A finder turns the matches that a search would show into spans. It is for one
// goroutine.
type finder struct {
	rule     *Rule
	searcher *scan.Searcher
	// again searches a line a second time while searcher is reporting it.
	again    *scan.Searcher
	maxLines int64

	lines int64 // selected in this file so far
	spans []edit.Span
	arena []byte // holds the new text of spans
	added int    // the length of all that text
}

func newFinder(rule *Rule, maxLines int64) *finder {
	opts := scan.Options{Replace: rule.template, MaxCount: maxLines}
	return &finder{rule: rule, searcher: scan.NewSearcher(rule.pattern, opts), maxLines: maxLines}
}

// find returns the spans that change block, the next whole lines of a file, and
// the number of matches that would change nothing. The spans last until the next call.
func (f *finder) find(block []byte) (spans []edit.Span, unchanged int, err error) {
	f.spans, f.arena, f.added = f.spans[:0], f.arena[:0], 0
	if f.tooManyIn(block) {
		return nil, 0, edit.ErrTooManyMatches
	}
	if err := f.searcher.Search("", block, lineSink(f.addSelected)); err != nil {
		return nil, 0, err
	}
	fitter := edit.NewFitter(block)
	spans = f.spans[:0]
	for _, s := range f.spans {
		if !f.rule.exactEndings {
			s = fitter.Fit(s)
		}
		if !bytes.Equal(s.New, block[s.Start:s.End]) {
			spans = append(spans, s)
		}
	}
	return spans, len(f.spans) - len(spans), nil
}

// maxMatches is a variable so that tests can reach it.
var maxMatches = edit.MaxMatches

// tooManyIn counts the matches first, since the searcher keeps all those of a line.
func (f *finder) tooManyIn(block []byte) bool {
	if len(block) < maxMatches {
		return false
	}
	n := 0
	for range f.rule.pattern.Matcher().All(block) {
		if n++; n > maxMatches {
			return true
		}
	}
	return false
}

func (f *finder) addSelected(line *scan.Line) (err error) {
	if f.lines++; f.maxLines > 0 && f.lines > f.maxLines {
		return scan.ErrStop
	}
	first := len(f.spans)
	if f.rule.exactEndings || !takesCR(line) {
		return f.add(line)
	}
	// Left alone, (.*) would carry a CR into the middle of the new line and \s+$
	// would remove it. The line is changed as its LF form would be instead.
	if f.again == nil {
		f.again = scan.NewSearcher(f.rule.pattern, scan.Options{Replace: f.rule.template})
	}
	err = f.again.Search("", bytes.ReplaceAll(line.Text, []byte(text.CRLF), []byte(text.LF)), lineSink(f.add))
	restoreCRs(line.Text, f.spans[first:])
	for i := first; i < len(f.spans); i++ {
		f.spans[i].Start += int(line.Offset)
		f.spans[i].End += int(line.Offset)
		if !f.rule.literal {
			f.spans[i].New = text.KeepCRs(f.spans[i].New)
		}
	}
	return err
}

func (f *finder) add(line *scan.Line) error {
	f.rule.Recase(line)
	f.spans = slices.Grow(f.spans, len(line.Matches))
	for i, m := range line.Matches {
		replacement := line.Replacements[i]
		if m.Start == m.End && insideCharacter(line.Text, m.Start) {
			continue
		}
		if f.added += len(replacement); f.added > maxAdded {
			return edit.ErrTooLarge
		}
		if cap(f.arena)-len(f.arena) < len(replacement) {
			// Earlier spans keep the old arena, so there is nothing to copy.
			f.arena = make([]byte, 0, max(min(2*cap(f.arena), blockSize), len(replacement)))
		}
		from := len(f.arena)
		f.arena = append(f.arena, replacement...)
		f.spans = append(f.spans, edit.Span{
			Start: int(line.Offset) + m.Start, End: int(line.Offset) + m.End, New: f.arena[from:len(f.arena):len(f.arena)],
		})
	}
	return nil
}

// insideCharacter reports whether offset splits a UTF-8 character. A pattern
// that matches empty text matches there too, but new text there would break it.
func insideCharacter(line []byte, offset int) bool {
	start := text.RuneStart(line, offset)
	_, size := utf8.DecodeRune(line[start:])
	return start < offset && offset < start+size
}

// A lineSink is a sink that only wants the lines.
type lineSink func(*scan.Line) error

func (s lineSink) Line(_ *scan.File, line *scan.Line) error { return s(line) }
func (lineSink) File(*scan.File) error                      { return nil }
func (lineSink) Problem(err error) error                    { return err }
func (lineSink) Flush() error                               { return nil }
