package diff

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
)

// Format says how much of a [Diff] to show.
type Format string

// The formats of [Diff.Format].
const (
	Auto    Format = "auto"    // full when short, else summary
	Full    Format = "full"    // every line of every hunk
	Summary Format = "summary" // the two ends of each hunk
	Stat    Format = "stat"    // counts of added and removed lines
	None    Format = "none"
)

const (
	autoFullLines = 40 // the longest diff that Auto shows in full
	autoMaxHunks  = 10 // where Auto stops: a rename repeats itself
	summaryLines  = 3  // what Summary keeps at each end of a hunk
	cutNoteRoom   = 80 // bytes set aside to say that a diff was cut
)

const noFinalNewline = "\\ No newline at end of file\n"

var errEnough = errors.New("no more of the diff is wanted")

// Format renders d for a reader, in at most limit bytes: with no file header,
// no CRs, and a window round the change in a long line. It says what it left
// out. For a diff that a program can apply, see [WritePatch].
func (d *Diff) Format(format Format, limit int) string {
	hunks := d.hunks
	switch format {
	case None:
		return ""
	case Stat:
		return fmt.Sprintf("+%d -%d\n", d.Added, d.Removed)
	case Full, Summary:
	default:
		if d.lineCount() > autoFullLines {
			format, hunks = Summary, hunks[:min(len(hunks), autoMaxHunks)]
		}
	}
	var out []byte
	shown := 0
	_ = d.walk(func(l diffLine) error { // It fails only to stop.
		if l.hunk == len(hunks) {
			return errEnough
		}
		h := hunks[l.hunk]
		out = h.appendReadable(out, l, format == Summary)
		if len(out) > limit-cutNoteRoom {
			out = out[:text.LineStart(out, max(0, limit-cutNoteRoom))]
			return errEnough
		}
		if l.index == h.lines-1 {
			shown++
		}
		return nil
	})
	if shown < len(d.hunks) {
		out = fmt.Appendf(out, "[diff cut: %d of %d hunks shown in full]\n", shown, len(d.hunks))
	}
	return string(out)
}

func (d *Diff) lineCount() (n int) {
	for _, h := range d.hunks {
		n += 1 + h.lines
	}
	return n
}

// appendReadable appends what a reader is shown for l. A summary leaves out the
// unchanged lines at both ends, which would otherwise be all that it shows.
func (h hunk) appendReadable(out []byte, l diffLine, summary bool) []byte {
	if l.index == 0 {
		out = h.appendHeader(out)
	}
	switch from, to := h.first+summaryLines, h.end-summaryLines; {
	case !summary:
	case l.index < h.first || l.index >= h.end:
		return out
	case to-from > 1 && l.index == from:
		return fmt.Appendf(out, "[%d lines not shown]\n", to-from)
	case l.index > from && l.index < to:
		return out
	}
	body, ending := text.CutEnding(l.text)
	out = fmt.Appendf(out, "%c%s\n", l.mark, lines.Window(body, lines.CommonPrefix(l.text, l.paired)))
	if ending == "" && l.mark != ' ' {
		out = append(out, noFinalNewline...)
	}
	return out
}

// WritePatch writes a change as a patch that git apply and patch -p1 take, byte
// for byte, and nothing if no line changes. name is the file's slash-separated
// relative path. It goes through blocks twice, and each write is of whole lines.
func WritePatch(w io.Writer, name string, blocks Blocks) error {
	d, err := measure(blocks)
	if err != nil {
		return err
	}
	return d.WritePatch(w, name)
}

// patchChunk is how much of a patch is gathered for one write.
const patchChunk = 32 << 10

// WritePatch writes d as the function [WritePatch] would.
func (d *Diff) WritePatch(w io.Writer, name string) error {
	if len(d.hunks) == 0 {
		return nil
	}
	out := patchHeader(name)
	err := d.walk(func(l diffLine) (err error) {
		if l.hunk == len(d.hunks) {
			return errors.New("the text changed while its patch was being written")
		}
		if l.index == 0 {
			out = d.hunks[l.hunk].appendHeader(out)
		}
		out = append(append(out, l.mark), l.text...)
		if !lines.Complete(l.text) {
			out = append(out, "\n"+noFinalNewline...)
		}
		if len(out) >= patchChunk {
			_, err = w.Write(out)
			out = out[:0]
		}
		return err
	})
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}

func patchHeader(name string) []byte {
	from, to := quotePath("a/"+name), quotePath("b/"+name)
	tab := "" // ends a name that holds a space
	if strings.Contains(name, " ") {
		tab = "\t"
	}
	return fmt.Appendf(nil, "diff --git %s %s\n--- %s%s\n+++ %s%s\n", from, to, from, tab, to, tab)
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
