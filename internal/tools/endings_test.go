package tools

import (
	"slices"
	"testing"
)

func TestEndingsPromiseOnlyPlainText(t *testing.T) {
	if got := endings([]string{"*.go", "Makefile"}); !slices.Equal(got, []string{".go", "Makefile"}) {
		t.Errorf("got %q", got)
	}
	for _, glob := range []string{"*", "*.[ch]", "*.{c,h}", "a?", "src/*.c", `a\.c`, "*.é", "a "} {
		if got := endings([]string{"*.go", glob}); got != nil {
			t.Errorf("%s gave %q", glob, got)
		}
	}
}
