package tools

import (
	"fmt"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

const growSource = `int use(void)
{
	grow(1);
	return grow(2);
}

int grow(int n)
{
	return n ? grow(n - 1) : 0;
}

EXPORT(grow);
`

func TestSearchOpensWithDefinitionsAndLabelsHits(t *testing.T) {
	h := newHarness(t, files{"a.txt": "int grow(void) {}\n", "api.h": "int grow(int n);\n"})
	const want = `7 matching lines in 3 files
Defined at z.c:7-10, function grow: int grow(int n)
Defined at api.h:1, function declaration grow: int grow(int n)

a.txt
1:int grow(void) {}

api.h
1:int grow(int n);

z.c
[in use, 1-5]
3:	grow(1);
4:	return grow(2);
7:int grow(int n)
9:	return n ? grow(n - 1) : 0;
12:EXPORT(grow);`
	for form, content := range savedForms(growSource) {
		h.write("z.c", content)
		if got := h.ok("search_files", `{pattern:'grow',include_content:true}`).Text; got != want {
			t.Errorf("%s: got\n%s", form, got)
		}
	}
	h.ok("search_files", `{pattern:'grow',output_format:'json'}`, `"total_matches":7`, `"line":4,"match_start":8,"match_end":12,"line_content":"\treturn grow(2);","enclosing":"use"`,
		`"total_definitions":2,"definitions":[{"file":"z.c","line":7,"end_line":10,"kind":"function","name":"grow","signature":"int grow(int n)"},`, `"matches":[{"file":"a.txt"`)
	h.ok("search_files", `{pattern:'grow',include_content:true,max_results:1}`, "Defined at z.c", "1 more definition", "lines 1-1 of 7")
	h.ok("search_files", `{pattern:'grow',include_content:true,cursor:'z.c:4'}`, "!Defined", "[in use, 1-5]\n4:", "lines 4-7 of 7")
	h.ok("search_files", `{pattern:'grow(',include_content:true}`, "!Defined", "[in use")
	h.ok("search_files", `{pattern:'gro',include_content:true}`, "!Defined")
	h.ok("search_files", `{pattern:'grow',count_only:true}`, "!Defined")
	h.ok("search_files", `{pattern:'grow',include_content:true,definitions:false}`, "!Defined", "![in")
}

func TestADefinitionOffThePageCountsAsShown(t *testing.T) {
	h := newHarness(t, files{"a.txt": "grow\n", "z.c": growSource})
	h.ok("search_files", `{pattern:'grow',include_content:true,max_results:1}`, "z.c:7-10")
	h.write("z.c", "\n"+growSource)
	h.fails("edit_file", `{path:'z.c',start_line:7,end_line:10,new_text:'int x;'}`, "stale")
}

func TestDefinitionsAndLabelsFitThePage(t *testing.T) {
	var source strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&source, "class C%d:\n def run(%s):\n  run()\n", i, strings.Repeat("a, ", 40))
	}
	h := newHarness(t, files{"a.py": source.String()})
	for _, format := range []string{"text", "json"} {
		reply := h.ok("search_files", `{pattern:'run',max_results:1000,output_format:'`+format+`'}`, "C0.run", "cursor", "![Cut")
		if budget := tool.DefaultSettings().MaxResponseSize; len(reply.Text) > budget {
			t.Errorf("%s: %d bytes, over %d", format, len(reply.Text), budget)
		}
	}
}
