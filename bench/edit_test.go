package bench

import (
	"fmt"
	"io"
	"testing"

	"fsu/edit"
	"fsu/edit/diff"
)

// BenchmarkEdit does all that an edit of a 130 KB file takes but the I/O.
func BenchmarkEdit(b *testing.B) {
	g := newGenerator()
	old := append(append(g.text(65_000), "int only_here;\n"...), g.text(65_000)...)
	for _, c := range []struct {
		name string
		edit edit.Edit
	}{
		{"once", edit.Replace{Old: "int only_here;", New: "long only_here;"}},
		{"regex", edit.Regex{Pattern: `return (\w+);`, Replacement: "return ($1);", Which: edit.Which{All: true}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				spans, err := c.edit.Spans(old)
				if err != nil {
					b.Fatal(err)
				}
				edit.Sum(edit.Splice(old, spans))
				if err := diff.New(old, spans).WritePatch(io.Discard, "file.c"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkManyEdits(b *testing.B) {
	var old []byte
	var edits []edit.Edit
	for i := range 20_000 {
		if old = fmt.Appendf(old, "\tvalue_%05d = read(device);\n", i); i%20 == 0 {
			edits = append(edits, edit.Replace{Old: fmt.Sprintf("value_%05d =", i), New: "_ ="})
		}
	}
	for b.Loop() {
		draft := edit.NewDraft(old)
		for _, e := range edits {
			if err := draft.Apply(e); err != nil {
				b.Fatal(err)
			}
		}
	}
}
