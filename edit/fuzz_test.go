package edit_test

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/text"
)

// Any edit of any bytes is refused with a message, or gives a file that reads
// back as the edited text.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\n\tb \xfc\nc"), "a\n  b", "x\n  y\n", uint8(1))
	f.Add([]byte("\xff\xfea\x00\n\x00"), "(a)$", "$1\n", uint8(4))
	f.Add([]byte("one two\nthree\n"), "one twa\nthree", "é", uint8(11))
	f.Fuzz(func(t *testing.T, raw []byte, from, to string, choice uint8) {
		// Longer inputs are slow.
		if len(raw) > 500 || len(from) > 100 || len(to) > 100 {
			return
		}
		doc, err := edit.Decode(raw, nil)
		if err != nil || !utf8.ValidString(from) || !utf8.ValidString(to) {
			return
		}
		tolerant, which := choice&1 != 0, edit.Which{All: choice&2 != 0}
		draft := edit.NewDraft(doc.Text)
		for _, e := range [][]edit.Edit{
			{edit.Replace{Old: from, New: to, Which: which, TolerantWhitespace: tolerant, KeepLineBreak: true}, edit.Lines{First: 2, Last: 3, New: to}},
			{edit.Regex{Pattern: from, Replacement: to, Which: which}, edit.Replace{Old: to, New: from, Which: which, WholeWord: true}},
			{edit.Insert{Anchor: from, New: to, Which: which, TolerantWhitespace: tolerant}},
			{edit.Lines{First: 1, Last: 1}, edit.Insert{Anchor: from, New: to, Before: true, Which: which, TolerantWhitespace: tolerant}},
		}[choice>>2&3] {
			if err := draft.Apply(e); err != nil && !draft.Superseded(e, err) && err.Error() == "" {
				t.Errorf("%#v fails with no message", e)
			}
		}
		if shown := diff.New(doc.Text, draft.Spans()).Format(diff.Auto, 300); len(shown) > 300 || !utf8.ValidString(shown) {
			t.Errorf("the diff is %q", shown)
		}
		spans, err := doc.Encode(draft.Spans())
		if err != nil {
			return
		}
		now := edit.Splice(raw, spans)
		bom := text.SniffBOM(raw)
		if again, err := text.NewCodec(bom, nil).Decode(now[bom.Len():]); err != nil || !bytes.Equal(again, draft.Text()) {
			t.Errorf("the file reads back as %q, %v; want %q", again, err, draft.Text())
		}
	})
}
