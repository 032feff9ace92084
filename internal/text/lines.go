package text

import "bytes"

// Ending is the sequence that ends a line.
type Ending string

// The line endings. A lone CR ends lines only in a file that holds no LF, as
// classic Mac OS wrote them, and such a file still counts as one line.
const (
	LF   Ending = "\n"
	CRLF Ending = "\r\n"
	CR   Ending = "\r"
)

// Name returns "LF", "CRLF" or "CR".
func (e Ending) Name() string {
	switch e {
	case CRLF:
		return "CRLF"
	case CR:
		return "CR"
	default:
		return "LF"
	}
}

// Apply returns data with every LF and CRLF turned into e. The result may be
// data itself.
func (e Ending) Apply(data []byte) []byte {
	if bytes.Contains(data, []byte(CRLF)) {
		data = bytes.ReplaceAll(data, []byte(CRLF), []byte(LF))
	}
	if e == LF {
		return data
	}
	return bytes.ReplaceAll(data, []byte(LF), []byte(e))
}

// KeepCRs readies text whose endings have become LF for another [Ending.Apply].
// A CR that still comes before an LF is part of its line, as in the CR CR LF of
// a file converted twice, and would be taken for part of the ending.
func KeepCRs(lf []byte) []byte {
	if !bytes.Contains(lf, []byte(CRLF)) {
		return lf
	}
	return bytes.ReplaceAll(lf, []byte(CRLF), []byte(CR+CRLF))
}

// CutEnding splits one line into its text and its LF or CRLF, which is empty
// for a last line that has none.
func CutEnding(line []byte) ([]byte, Ending) {
	if body, ok := bytes.CutSuffix(line, []byte(CRLF)); ok {
		return body, CRLF
	}
	if body, ok := bytes.CutSuffix(line, []byte(LF)); ok {
		return body, LF
	}
	return line, ""
}

// EndingAt returns the ending of the line that holds offset or, when that
// line has none, of the line before. It is LF for text with no ending at all.
func EndingAt(data []byte, offset int) Ending {
	if _, ending := CutEnding(data[:LineEnd(data, offset)]); ending != "" {
		return ending
	}
	if _, ending := CutEnding(data[:LineStart(data, offset)]); ending != "" {
		return ending
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		return CR
	}
	return LF
}

// Mixed reports whether data holds both CRLF and bare LF.
func Mixed(data []byte) bool {
	crlf := bytes.Count(data, []byte(CRLF))
	return crlf > 0 && crlf < bytes.Count(data, []byte(LF))
}

// LineStart returns the offset at which the line that holds offset starts.
func LineStart(data []byte, offset int) int {
	return bytes.LastIndexByte(data[:offset], '\n') + 1
}

// LineEnd returns the offset just past the line that holds offset, its ending
// included.
func LineEnd(data []byte, offset int) int {
	if i := bytes.IndexByte(data[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(data)
}

// CountLines returns the number of lines in data. A final newline adds none.
func CountLines(data []byte) int {
	n := bytes.Count(data, []byte(LF))
	if len(data) > 0 && data[len(data)-1] != '\n' {
		n++
	}
	return n
}

// LineAt returns the number, from 1, of the line that holds offset.
func LineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte(LF)) }
