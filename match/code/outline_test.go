package code

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutlineGivesLessDetailUntilItFits(t *testing.T) {
	var src, signatures, names strings.Builder
	src.WriteString("LOW = 1\nHIGH = 2\nclass Box:\n")
	const methods = 30
	for i := range methods {
		fmt.Fprintf(&src, "    def m%02d(self, width, height):\n        pass\n", i)
		fmt.Fprintf(&signatures, " %d-%d def m%02d(self, width, height)\n", 4+2*i, 5+2*i, i)
		fmt.Fprintf(&names, " %d-%d m%02d()\n", 4+2*i, 5+2*i, i)
	}
	outlines := []string{
		"1 LOW = 1\n2 HIGH = 2\n3-63 class Box\n" + signatures.String(),
		"1-2 LOW, HIGH\n3-63 class Box\n" + signatures.String(),
		"1-2 (2 variables)\n3-63 class Box\n" + names.String(),
	}
	for _, want := range outlines {
		padding := "#" + strings.Repeat("-", len(want)*outlineShare-src.Len())
		var f File
		if err := f.Parse(ForType("py"), []byte(src.String()+padding)); err != nil {
			t.Fatal(err)
		}
		if got := f.Outline(); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}
