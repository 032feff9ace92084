package tools

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"fsu/internal/tools/read"
)

const shapesSource = `package shapes

// Area is a square's.
func (s Square) Area() int {
	return s.side * s.side
}

func (c Circle) Area() int { return 3 * c.r * c.r }
`

// savedForms returns a text as other editors would have saved it.
func savedForms(text string) map[string]string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{
		"clean": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text,
		"UTF-16": string(wide), "no final newline": strings.TrimSuffix(text, "\n"),
	}
}

func TestReadOutlineAndSymbol(t *testing.T) {
	h := newHarness(t, nil)
	for form, content := range savedForms(shapesSource) {
		h.write("shapes.go", content)
		t.Log(form)
		h.ok("read_file", `{path:'shapes.go',outline:true}`, "4-6 func (s Square) Area() int\n8 func (c Circle) Area() int\n\n[shapes.go: outline of 8 lines; content_hash")
		for _, args := range []string{`{symbol:'Area'}`, `{path:'shapes.go',symbol:'Area'}`, `{path:'shapes.go#Area'}`, `{paths:['#Area']}`} {
			h.ok("read_file", args, "// Area is a square's.\nfunc (s Square) Area() int {\n\treturn s.side * s.side\n}\n", "!c.r",
				"shapes.go: method Square.Area, lines 3-6 of 8", "1 other definition: shapes.go#Circle.Area@8 (method)")
		}
		h.ok("read_file", `{paths:['shapes.go#Circle.Area@8','shapes.go:1'],outline:true,line_numbers:true}`, "  8| func (c Circle)", "  1| package", "!other", "!Square")
	}
}

func TestReadSymbolChoosesAndRefuses(t *testing.T) {
	h := newHarness(t, files{
		"a/api.h": "int grow(int n);\n", "a/tests/fake.c": "int grow(int n) { return 0; }\n", "z/grow.c": "int grow(int n) { return n + 1; }\n",
		"notes.txt": "shrink\n", "empty.go": "", "C#/a.js": "class A {\n  #hide() {}\n}\n", "odd#name": "odd\n", "odd": "plain\n",
	})
	h.ok("read_file", `{symbol:'grow'}`, "n + 1", "2 other definitions: a/tests/fake.c#grow@1 (function), a/api.h#grow@1 (function declaration)")
	h.ok("read_file", `{symbol:'grow',path:'a'}`, "return 0", "1 other definition")
	h.ok("read_file", `{paths:['C#/a.js#A.#hide','odd#name']}`, "]\n  #hide() {}\n", "]\nodd\n")
	h.ok("read_file", `{path:'empty.go',outline:true}`, "no definitions in 0 lines")
	h.fails("read_file", `{symbol:'shrink'}`, `no definition of "shrink"`, "1 file that may match")
	h.fails("read_file", `{symbol:'shrink',path:'z/grow.c'}`, "in z/grow.c", "outline:true")
	h.fails("read_file", `{symbol:'a.'}`, "does not end in a name")
	h.fails("read_file", `{path:'notes.txt',outline:true}`, "notes.txt", "language")
	h.fails("read_file", `{path:'notes.txt#shrink'}`, "notes.txt", "language")
	h.fails("read_file", `{path:'z/grow.c',outline:true,symbol:'grow'}`, "not both")
	h.fails("read_file", `{symbol:'grow',tail:1}`, "leave out")
	h.fails("read_file", `{path:'z/grow.c',outline:true,skip_bytes:999}`, "has only")
	h.fails("read_file", `{symbol:'grow',path:'..'}`, "access denied")
}

func TestCutReadsOfCodeContinue(t *testing.T) {
	var source, want strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&source, "def f%d(): pass\n", i)
		fmt.Fprintf(&want, "%d f%d()\n", i+1, i)
	}
	h := newHarness(t, files{"many.py": source.String(), "many.txt": source.String(), "long.py": "x = 1\ndef long():\n" + strings.Repeat("  x()\n", 2500) + "y = 2\n"})
	h.ok("read_file", `{path:'many.py'}`, "outline:true lists")
	h.ok("read_file", `{path:'many.py',head:3}`, "!outline")
	h.ok("read_file", `{path:'many.txt'}`, "!outline")
	h.ok("read_file", `{symbol:'long'}`, `continue with path:"long.py", start_line:1982, end_line:2502`)

	first := h.ok("read_file", `{path:'many.py',outline:true}`).Structured.(read.Result)
	next := regexp.MustCompile(`continue with (.*)`).FindStringSubmatch(first.Note)[1]
	rest := h.ok("read_file", `{path:'many.py',`+next+`}`, "!Cut").Structured.(read.Result)
	if got := first.Content + rest.Content; got != want.String() {
		t.Errorf("the pages of the outline have %d bytes, want %d", len(got), want.Len())
	}
}

func TestReadsOfCodeShowLinesButNotTheWhole(t *testing.T) {
	for _, args := range []string{`{path:'a.py',outline:true}`, `{symbol:'f'}`} {
		h := newHarness(t, files{"a.py": "def f(): pass\n"})
		h.ok("read_file", `{path:'a.py'}`)
		h.write("a.py", "def f(): return 1\n")
		h.ok("read_file", args)
		h.fails("write_file", `{path:'a.py',content:'x = 1'}`, "stale")
		h.ok("edit_file", `{path:'a.py',start_line:1,end_line:1,new_text:'def f(): return 2',dry_run:true}`)
		h.write("a.py", "\ndef f(): return 1\n")
		h.fails("edit_file", `{path:'a.py',start_line:1,end_line:1,new_text:'x = 1'}`, "stale")
	}
}
