package index_test

import (
	"strings"
	"testing"

	"fsu/match"
	"fsu/scan"
)

// Of a long file, the index offers only the parts that hold the name.
func TestDefinitionsAreFoundInIndexedFiles(t *testing.T) {
	filler := strings.Repeat("int other(void) { return 0; }\n", 5000)
	f := newFixture(t, map[string]string{
		"defines.c": filler + "int grow_table(int n)\n{\n" + strings.Repeat("\tn++;\n", 9000) + "}\n" + filler,
		"calls.c":   filler + "void f(void) {\n\tgrow_table(1);\n}\n" + filler,
	})
	req := f.request("grow_table", match.Options{})
	live := f.watch(0)
	req.Define = "grow_table"
	if got := f.agree(live, req); !strings.Contains(got, "grow_table(1)") {
		t.Errorf("the call is missing:\n%s", got)
	}
	req.Index = live
	defs, _, err := scan.Definitions(t.Context(), req, "grow_table", func(err error) { t.Error(err) })
	must(t, err)
	if len(defs) != 1 || defs[0].Line != 5001 || defs[0].EndLine != 14003 {
		t.Errorf("got %+v", defs)
	}
}
