package edit

import (
	"bytes"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
)

// Fitter makes the new text of spans follow the line endings of the old.
type Fitter struct {
	old []byte
	// The ending of old[from:to], so that many spans in one long line do not
	// each search for its end.
	from, to int
	ending   text.Ending
}

// NewFitter returns a Fitter for spans of old.
func NewFitter(old []byte) *Fitter { return &Fitter{old: old} }

// Fit returns s with each LF or CRLF of its new text turned into the ending of
// the line that it replaces, or of the line next to it. An edge of s that
// would split a CRLF moves to before the CR.
func (f *Fitter) Fit(s Span) Span {
	s.Start, s.End = beforeCR(f.old, s.Start), beforeCR(f.old, s.End)
	if bytes.IndexByte(s.New, '\n') < 0 {
		return s
	}
	if was := f.old[s.Start:s.End]; text.Mixed(was) {
		s.New = fitMixed(was, s.New, f.endingAt(s.End))
	} else {
		s.New = f.endingAt(s.Start).Apply(s.New)
	}
	return s
}

func (f *Fitter) endingAt(offset int) text.Ending {
	if offset < f.from || offset >= f.to {
		f.from, f.to, f.ending = offset, text.LineEnd(f.old, offset), text.EndingAt(f.old, offset)
	}
	return f.ending
}

// fitMixed gives each line of now the ending of its counterpart in was. last
// is the ending that follows was.
func fitMixed(was, now []byte, last text.Ending) []byte {
	oldLines, oldEndings := cutEndings(was)
	newLines, newEndings := cutEndings(now)
	out := make([]byte, 0, len(now)+len(newLines))
	for i, partner := range lines.Align(oldLines, newLines) {
		out = append(out, newLines[i]...)
		switch {
		case newEndings[i] == "":
		case oldEndings[partner] == "":
			out = append(out, last...)
		default:
			out = append(out, oldEndings[partner]...)
		}
	}
	return out
}

// cutEndings splits data into lines and their endings.
func cutEndings(data []byte) ([][]byte, []text.Ending) {
	bodies := lines.Split(data)
	endings := make([]text.Ending, len(bodies))
	for i := range bodies {
		bodies[i], endings[i] = text.CutEnding(bodies[i])
	}
	return bodies, endings
}

func beforeCR(data []byte, offset int) int {
	if offset > 0 && offset < len(data) && data[offset-1] == '\r' && data[offset] == '\n' {
		return offset - 1
	}
	return offset
}
