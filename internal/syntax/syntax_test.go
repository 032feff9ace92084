package syntax

import (
	"math/rand/v2"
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

func TestShortcutAgreesWithParsingEverything(t *testing.T) {
	old := []byte("package p\n\nimport \"os\"\n\nfunc a() {\n\tif x {\n\t\ty()\n\t}\n}\n\nconst s = `\nfunc q() {}\nfunc r() {}\n`\n\n/*\nfunc c() {}\nfunc d() {}\n*/\nfunc b() { os.Exit(1) }\n")
	pieces := []string{"", "{", "}", "\n", "x", "`", "``", "/**/", "//", "\"", "import \"io\"\n", "func e() {}\n"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		start := rng.IntN(len(old))
		spans := []edit.Span{{Start: start, End: min(len(old), start+rng.IntN(8)), New: []byte(pieces[rng.IntN(len(pieces))])}}
		now := edit.Splice(old, spans)
		if got, want := Broke("p.go", old, spans), checkGo(now); (got == nil) != (want == nil) {
			t.Fatalf("%q: got %v, want %v", now, got, want)
		}
	}
}
