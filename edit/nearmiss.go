package edit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"fsu/edit/internal/lines"
	"fsu/edit/internal/view"
	"fsu/internal/text"
	"fsu/internal/text/lookalike"
	"fsu/match"
)

// excerptLines is how many lines are shown on each side of the one that differs.
const excerptLines = 3

// Cause is a mistake that explains a [NearMiss] in full.
type Cause int

// The causes that are recognised.
const (
	CauseUnknown     Cause = iota
	CauseWhitespace        // only blanks differ
	CauseEscapes           // a backslash and n or t stand for a newline or a tab
	CauseLineNumbers       // the lines start with their numbers, as in "  7| " or "7:"
	CauseLookalike         // only characters that look alike differ
)

// NearMiss is the passage of a file most like some text that was not found.
// It is a hint for the caller, and is never applied.
type NearMiss struct {
	Cause Cause
	// First and Last are the line numbers of the passage.
	First, Last int
	// Line is the number of a line that differs. The file has Have there, and
	// the text has Want. Long lines are cut to the part round the difference.
	Line       int
	Have, Want string

	excerpt   string // the numbered lines round Line
	lookalike string // names the characters that differ, under CauseLookalike
}

// String shows the passage and the difference.
func (n *NearMiss) String() string {
	difference := fmt.Sprintf("  file:  %q\n  yours: %q", n.Have, n.Want)
	if n.lookalike != "" {
		difference += "\nThe file has " + n.lookalike + "."
	}
	if n.excerpt == "" {
		return fmt.Sprintf("Nearest passage, line %d:\n%s", n.Line, difference)
	}
	return fmt.Sprintf("Nearest passage, lines %d-%d:\n%sLine %d differs:\n%s", n.First, n.Last, n.excerpt, n.Line, difference)
}

var unescaper = strings.NewReplacer(`\r\n`, "\n", `\n`, "\n", `\t`, "\t")

// findNearMiss takes time in proportion to the size of old. It returns nil if
// nothing is close.
func findNearMiss(old, want []byte) *NearMiss {
	hay, needle := view.Loose(old), view.Loose(want).Text
	inHay, inNeedle, cause := -1, 0, CauseUnknown
	unescaped := unescaper.Replace(string(want))
	for mistake, corrected := range [][]byte{CauseWhitespace: want, CauseEscapes: []byte(unescaped), CauseLineNumbers: withoutLineNumbers(want)} {
		corrected = view.Loose(corrected).Text
		if len(bytes.TrimSpace(corrected)) == 0 {
			continue
		}
		inHay = match.Index(hay.Text, corrected)
		if inHay >= 0 {
			cause = Cause(mistake)
			break
		}
	}
	if inHay < 0 {
		if near := findLookalike(old, want); near != nil {
			return near
		}
	}
	if inHay < 0 && len(needle) >= gramLen {
		inHay, inNeedle = bestAnchor(hay.Text, needle)
	}
	if inHay < 0 {
		return nil
	}
	near := comparePassage(old, hay.Offset(inHay), want, text.LineAt(needle, inNeedle)-1)
	if near != nil {
		near.Cause = cause
	}
	return near
}

// findLookalike returns the passage of old that differs from want only by look-alikes, or nil.
func findLookalike(old, want []byte) *NearMiss {
	if text.IsASCII(want) && text.IsASCII(old) {
		return nil
	}
	hay := view.LF(old)
	at := lookalike.Index(hay.Text, want)
	if at < 0 {
		return nil
	}
	near := comparePassage(old, hay.Offset(at), want, 0)
	if near != nil {
		near.Cause, near.lookalike = CauseLookalike, lookalike.Difference(hay.Text[at:], want)
	}
	return near
}

// withoutLineNumbers undoes the numbering of read_file, cat -n and grep -n.
func withoutLineNumbers(numbered []byte) (plain []byte) {
	for line := range bytes.Lines(numbered) {
		number := bytes.TrimLeft(line, " ")
		rest := bytes.TrimLeft(number, "0123456789")
		if mark, size := utf8.DecodeRune(rest); len(rest) < len(number) && strings.ContainsRune("|\t:-→", mark) {
			line = rest[size:]
		}
		plain = append(plain, line...)
	}
	return plain
}

const (
	gramLen = 4
	// The table of grams has 2^spareBits slots for each, and at most 2^gramBits.
	spareBits, gramBits = 6, 16
	// convincingGrams is about half a line in common.
	convincingGrams = 24
	// fewGrams can be shared by chance, so a short text must share most of its own.
	fewGrams = 6
)

// bestAnchor returns the offsets of a stretch that hay and needle share, where
// they agree most, or -1. Each four bytes of hay that needle also holds vote
// for the shift that would line the two up.
func bestAnchor(hay, needle []byte) (inHay, inNeedle int) {
	slotBits := min(bits.Len(uint(len(needle)))+spareBits, gramBits)
	gramSlot := func(data []byte) uint32 { return binary.LittleEndian.Uint32(data) * 0x9e3779b1 >> (32 - slotBits) }
	first, grams := make([]int32, 1<<slotBits), 0 // one more than a gram's first offset
	for i := 0; i+gramLen <= len(needle); i++ {
		if slot := gramSlot(needle[i:]); first[slot] == 0 {
			first[slot] = int32(i + 1)
			grams++
		}
	}
	// A shift gets all its votes within len(needle) steps, so the counters can be reused in turn.
	type tally struct{ shift, votes int }
	ring, best := make([]tally, len(needle)), tally{}
	for i := 0; i+gramLen <= len(hay); i++ {
		at := int(first[gramSlot(hay[i:])]) - 1
		if at < 0 || binary.LittleEndian.Uint32(hay[i:]) != binary.LittleEndian.Uint32(needle[at:]) {
			continue
		}
		t := &ring[(i-at+len(ring))%len(ring)]
		if t.shift != i-at {
			*t = tally{shift: i - at}
		}
		t.votes++
		if t.votes > best.votes {
			best = *t
		}
	}
	if best.votes == 0 || best.votes < min(max(grams/4, min(grams/2+1, fewGrams)), convincingGrams) {
		return -1, 0
	}
	longest, run := 0, 0
	for i := max(0, -best.shift); i < len(needle) && i+best.shift < len(hay); i++ {
		run++
		if needle[i] != hay[i+best.shift] {
			run = 0
		}
		if run > longest {
			longest, inNeedle = run, i-run/2
		}
	}
	return inNeedle + best.shift, inNeedle
}

// comparePassage compares want with old line by line, pairing its line number anchor,
// from 0, with the line at offset. It reports the nearest difference above, or else below.
func comparePassage(old []byte, offset int, want []byte, anchor int) *NearMiss {
	wantLines, _ := cutEndings(want)
	anchor = min(anchor, len(wantLines)-1)
	start, above := text.LineStart(old, offset), 0
	for ; above < anchor && start > 0; above++ {
		start = text.LineStart(old, start-1)
	}
	skipped := anchor - above // lines of want that would lie above the file
	haveLines, _ := cutEndings(old[start:lines.Skip(old, start, len(wantLines)-skipped)])
	have := func(i int) []byte {
		i -= skipped
		if i >= 0 && i < len(haveLines) {
			return haveLines[i]
		}
		return nil
	}
	differs := func(i int) bool {
		return !lineFits(have(i), wantLines[i], i == 0, i == len(wantLines)-1 && !lines.Complete(want))
	}
	i := anchor
	for i >= 0 && !differs(i) {
		i--
	}
	if i < 0 {
		i = anchor + 1
		for i < len(wantLines) && !differs(i) {
			i++
		}
	}
	if i == len(wantLines) {
		return nil
	}
	n := &NearMiss{First: text.LineAt(old, start)}
	n.Last, n.Line = n.First+len(haveLines)-1, max(1, n.First+i-skipped)
	haveFocus := lines.CommonPrefix(have(i), wantLines[i])
	wantFocus := haveFocus
	if i == anchor && len(have(i)) > lines.WindowSize && len(wantLines[i]) <= lines.WindowSize {
		haveFocus = offset - text.LineStart(old, offset)
	}
	n.Have, n.Want = lines.Window(have(i), haveFocus), lines.Window(wantLines[i], wantFocus)
	for line := max(n.First, n.Line-excerptLines); line <= min(n.Last, n.Line+excerptLines) && n.Last > n.First; line++ {
		n.excerpt += fmt.Sprintf("%d| %s\n", line, lines.Window(haveLines[line-n.First], 0))
	}
	return n
}

// lineFits reports whether have is want, given that the text may start or stop
// in the middle of a line.
func lineFits(have, want []byte, openStart, openEnd bool) bool {
	switch {
	case openStart && openEnd:
		return bytes.Contains(have, want)
	case openStart:
		return bytes.HasSuffix(have, want)
	case openEnd:
		return bytes.HasPrefix(have, want)
	}
	return bytes.Equal(have, want)
}
