package code

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkSections holds what a Source says of each line to a parse of the whole text.
// It returns how many answers came from a section.
func checkSections(t *testing.T, name, text string) (fromSections int) {
	t.Helper()
	entry := func(d *Definition) Entry {
		if d == nil {
			return Entry{}
		}
		return d.Entry()
	}
	src := []byte(text)
	var whole File
	if err := whole.Parse(ForFile(name), src); err != nil {
		t.Fatal(err)
	}
	var source Source
	at := 0
	for line := range strings.Lines(text) {
		source.Reset(ForFile(name), src)
		if got, want := entry(source.Enclosing(at)), entry(whole.Enclosing(at)); got != want {
			t.Fatalf("%s: line %d is in %+v, want %+v", name, whole.Line(at), got, want)
		}
		if !source.parsed {
			fromSections++
		}
		at += len(line)
	}
	for _, d := range whole.Definitions() {
		source.Reset(ForFile(name), src)
		got, want := source.Lookup(d.Name), whole.Lookup(d.Name)
		if len(got) != len(want) || entry(got[0]) != entry(want[0]) {
			t.Fatalf("%s: %s has other definitions in a section", name, d.Name)
		}
	}
	return fromSections
}

func TestSectionsAgreeWithTheWhole(t *testing.T) {
	const inner = "int a;\n\nint f(void)\n{\n\tg();\n}\n\nint b;\n\n"
	for name, text := range map[string]string{
		"plain.c":     inner + "/* Doc. */\nint h(void)\n{\n}\n\n#define M 1\ntypedef struct {\n}\nname_t;\n",
		"comment.c":   "/*\n" + inner + "*/\n",
		"slash.c":     "/*/\n" + inner + "*/\n",
		"flat.c":      "void outer(void)\n{\nint x;\n\nint y;\n\nint z;\n\n}\n",
		"arms.c":      "#if A\n" + inner + "#else\n" + inner + "#endif\n",
		"namespace.h": "namespace n {\n" + inner + "}\n",
		"raw.cc":      "auto s = R\"(\n" + inner + ")\";\n",
		"raw.go":      "package p\n\nconst s = `\nfunc a() {\n}\n\nfunc f() {\n}\n\n`\n",
		"template.js": "const s = `\na();\n\nfunction f() {\n}\n\n`\n",
	} {
		checkSections(t, name, text)
		checkSections(t, name, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	own, _ := filepath.Glob("[a-f]*.go") // The pattern is sound.
	fromSections := 0
	for _, name := range own {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(text), "`") {
			fromSections += checkSections(t, name, string(text))
		}
	}
	if fromSections == 0 {
		t.Error("no answer came from a section")
	}
}
