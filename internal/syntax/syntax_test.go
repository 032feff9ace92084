package syntax

import (
	"strings"
	"testing"

	"fsu/edit"
)

func TestBroke(t *testing.T) {
	for _, c := range []struct{ name, old, now, want string }{
		{"a.json", "{\n\"a\": 1\n}", "{\n\"a\": 1,\n}", "line 3: "},
		{"a.json", "{\"a\": 1}", "{\"a\": 2}", ""},
		{"a.json", "{,}", "{,,}", ""},
		{"a.go", "package a\n", "package a\nfunc {\n", "line 2: "},
		{"a.txt", "{}", "{", ""},
	} {
		err := Broke(c.name, []byte(c.old), []edit.Span{{End: len(c.old), New: []byte(c.now)}})
		if (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s from %q to %q: %v, want %q", c.name, c.old, c.now, err, c.want)
		}
	}
}
