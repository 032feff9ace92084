package bench

import (
	"io"
	"testing"

	"fsu/edit"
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
				if err := edit.NewDiff(old, spans).WritePatch(io.Discard, "file.c"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
