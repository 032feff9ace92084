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

func TestRenamesAgreeWithParsingEverything(t *testing.T) {
	old := []byte("package p\n\n//lane f:0\nfunc fo(i, f int) {\n\tfor a.e = 1.e5; i < 0x1.ap3; go1() {\n\t\tif f('a', \"\\n\\x41b\", '\\t', 2.i, é1) {\n\t\t}\n\t}\n}\n")
	if err := checkGo(old); err != nil {
		t.Fatal(err)
	}
	pieces := []string{"", "i", "f", "r", "z", "1", "_", "go", " ", ".", "a.z"}
	rng, proved := rand.New(rand.NewPCG(1, 2)), 0
	for range 200000 {
		var spans []edit.Span
		for at := rng.IntN(len(old)); at < len(old)-2 && (spans == nil || rng.IntN(2) == 0); at += rng.IntN(4) {
			spans = append(spans, edit.Span{Start: at, End: at + rng.IntN(3), New: []byte(pieces[rng.IntN(len(pieces))])})
			at = spans[len(spans)-1].End
		}
		if now := edit.Splice(old, spans); spans != nil && onlyRenames(old, now, spans) {
			if proved++; checkGo(now) != nil {
				t.Fatalf("%q does not parse", now)
			}
		}
	}
	if proved < 1000 {
		t.Errorf("only %d changes were seen to be renames", proved)
	}
}
