package edit

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"fsu/internal/text"
)

// DiffFormat says how much of a [Diff] to show.
type DiffFormat string

// The formats of [Diff.Format].
const (
	DiffAuto    DiffFormat = "auto"    // full when short, else summary
	DiffFull    DiffFormat = "full"    // every line of every hunk
	DiffSummary DiffFormat = "summary" // the two ends of each hunk
	DiffStat    DiffFormat = "stat"    // counts of added and removed lines
	DiffNone    DiffFormat = "none"
)

const (
	autoFullLines = 40  // the longest diff that DiffAuto shows in full
	autoMaxHunks  = 10  // where DiffAuto stops: a rename repeats itself
	summaryLines  = 3   // what DiffSummary keeps at each end of a hunk
	lineWindow    = 240 // bytes shown of a long line
	cutNoteRoom   = 80  // bytes set aside to say that a diff was cut
)

const noFinalNewline = "\\ No newline at end of file\n"

// Format renders d for a reader, in at most limit bytes: with no file header,
// no CRs, and a window round the change in a long line. It says what it left
// out. For a diff that a program can apply, see [Diff.AppendPatch].
func (d *Diff) Format(format DiffFormat, limit int) string {
	hunks := d.hunks
	switch format {
	case DiffNone:
		return ""
	case DiffStat:
		return fmt.Sprintf("+%d -%d\n", d.Added, d.Removed)
	case DiffFull, DiffSummary:
	default:
		if d.lineCount() > autoFullLines {
			format, hunks = DiffSummary, hunks[:min(len(hunks), autoMaxHunks)]
		}
	}
	var out []byte
	shown := 0
	for _, h := range hunks {
		if out = h.appendReadable(out, format == DiffSummary, limit); len(out) > limit-cutNoteRoom {
			out = out[:text.LineStart(out, max(0, limit-cutNoteRoom))]
			break
		}
		shown++
	}
	if shown < len(d.hunks) {
		out = fmt.Appendf(out, "[diff cut: %d of %d hunks shown in full]\n", shown, len(d.hunks))
	}
	return string(out)
}

func (d *Diff) lineCount() (n int) {
	for _, h := range d.hunks {
		n += 1 + len(h.lines)
	}
	return n
}

// appendReadable stops early once out is longer than limit.
func (h hunk) appendReadable(out []byte, summary bool, limit int) []byte {
	out = h.appendHeader(out)
	lines := h.lines
	if summary {
		lines = trimContext(lines)
	}
	for i := 0; i < len(lines) && len(out) <= limit; i++ {
		if hidden := len(lines) - 2*summaryLines; summary && i == summaryLines && hidden > 1 {
			out = fmt.Appendf(out, "[%d lines not shown]\n", hidden)
			i += hidden
		}
		l := lines[i]
		body, ending := text.CutEnding(l.text)
		out = fmt.Appendf(out, "%c%s\n", l.mark, window(body, l.focus))
		if ending == "" && l.mark != ' ' {
			out = append(out, noFinalNewline...)
		}
	}
	return out
}

// trimContext drops the unchanged lines at both ends, which would otherwise be
// all that a summary shows.
func trimContext(lines []diffLine) []diffLine {
	for lines[0].mark == ' ' {
		lines = lines[1:]
	}
	for lines[len(lines)-1].mark == ' ' {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// window returns line as valid UTF-8, cut down to the part round focus.
func window(line []byte, focus int) string {
	start := max(0, min(focus-lineWindow/3, len(line)-lineWindow))
	end := min(len(line), start+lineWindow)
	shown := string(bytes.ToValidUTF8(line[text.RuneStart(line, start):text.RuneStart(line, end)], []byte("\uFFFD")))
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown
}

// AppendPatch appends d as a patch that git apply and patch -p1 take, byte for
// byte. name is the file's slash-separated relative path. An empty diff
// appends nothing.
func (d *Diff) AppendPatch(out []byte, name string) []byte {
	if len(d.hunks) == 0 {
		return out
	}
	from, to := quotePath("a/"+name), quotePath("b/"+name)
	tab := "" // ends a name that holds a space
	if strings.Contains(name, " ") {
		tab = "\t"
	}
	out = fmt.Appendf(out, "diff --git %s %s\n--- %s%s\n+++ %s%s\n", from, to, from, tab, to, tab)
	for _, h := range d.hunks {
		out = h.appendHeader(out)
		for _, l := range h.lines {
			out = append(append(out, l.mark), l.text...)
			if !endsLine(l.text) {
				out = append(out, "\n"+noFinalNewline...)
			}
		}
	}
	return out
}

func (h hunk) appendHeader(out []byte) []byte {
	return fmt.Appendf(out, "@@ -%s +%s @@\n", lineRange(h.oldStart, h.oldLines), lineRange(h.newStart, h.newLines))
}

// lineRange spells count lines after the first before, as unified diffs do.
func lineRange(before, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", before)
	case 1:
		return strconv.Itoa(before + 1)
	default:
		return fmt.Sprintf("%d,%d", before+1, count)
	}
}

// quotePath quotes a path in git's C style if it needs it.
func quotePath(path string) string {
	var quoted []byte
	for _, b := range []byte(path) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	if len(quoted) == len(path) && !strings.HasSuffix(path, " ") {
		return path
	}
	return `"` + string(quoted) + `"`
}
