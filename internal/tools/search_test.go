package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fsu/internal/core"
	"fsu/internal/tools/tool"
)

type searchAnswer struct {
	Truncated  bool
	NextCursor string `json:"next_cursor"`
	Matches    []struct {
		File         string
		Line         int
		MatchStart   int    `json:"match_start"`
		MatchEnd     int    `json:"match_end"`
		LineContent  string `json:"line_content"`
		LineOffset   int    `json:"line_offset"`
		LineLength   int    `json:"line_length"`
		Context      []string
		ContextStart int `json:"context_start"`
	}
}

// searchAsJSON runs search_files, on contents unless args say otherwise.
func (h *harness) searchAsJSON(args map[string]any) (answer searchAnswer) {
	h.t.Helper()
	args["output_format"] = "json"
	if reply := h.ok("search_files", args); json.Unmarshal([]byte(reply.Text), &answer) != nil {
		h.t.Fatalf("not JSON: %s", reply.Text)
	}
	return answer
}

func (h *harness) wantHits(args map[string]any, want string) {
	h.t.Helper()
	var got []string
	for _, m := range h.searchAsJSON(args).Matches {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s:%d", m.File, m.Line), ":0"))
	}
	if strings.Join(got, " ") != want {
		h.t.Errorf("%q: got %v, want %s", args, got, want)
	}
}

func TestSearchReadsPatternsBothWays(t *testing.T) {
	h := newHarness(t, files{"f": "a[i] = 1\nai\nfoo(x)\nfoo()\na || b\nx.y\nxzy\n$cost\nprintf(\"\\n\")\n"})
	for pattern, want := range map[string]string{
		"a[i]": "f:1 f:2", "foo(": "f:3 f:4", "foo()": "f:4", "foo(x)": "f:3", "a || b": "f:5", "|| b": "f:5",
		"x.y": "f:6 f:7", "$cost": "f:8", "^a[i|]$": "f:2", `("\n")`: "f:9", `[]|]{2}`: "f:5", "ai|xz": "f:2 f:7",
	} {
		h.wantHits(map[string]any{"pattern": pattern}, want)
	}
	h.wantHits(map[string]any{"pattern": "a[i]", "literal": true}, "f:1")
	h.wantHits(map[string]any{"pattern": "a[i]", "literal": false}, "f:2")
	h.wantHits(map[string]any{"pattern": "A[I]", "case_sensitive": false}, "f:1 f:2")

	h.ok("search_files", `{path:"f",pattern:"x.y"}`, "1 match as exact text (literal:true), 2 as a regex")
	h.ok("search_files", `{path:"f",pattern:"a[i]",count_only:true}`, "found 2 matches at lines 1, 2", "1 match as exact text (literal:true), 1 as a regex")
	h.ok("search_files", `{path:"f",pattern:"xz."}`, "!both ways")
	h.ok("search_files", `{path:"f",pattern:"bar(?!x)"}`, "No matches found", "not a valid regex", "!-P")
	h.fails("search_files", `{path:"f",pattern:"foo(",literal:false}`, "literal:true")
}

func TestSearchCountsEveryMatchOfACrowdedLine(t *testing.T) {
	h := newHarness(t, files{"f": strings.Repeat("xzy ", 1000) + "\nx.y\n"})
	h.ok("search_files", `{path:"f",pattern:"x.y"}`, "1001 matches on 2 lines", "1 match as exact text (literal:true), 1001 as a regex")
	h.ok("search_files", `{path:"f",pattern:"y\\s+",multiline:true,count_only:true}`, "found 1001 matches at lines 1, 2")
}

func TestSearchFilesAsPeopleSaveThem(t *testing.T) {
	const lf = "one\ntwo end\nthree"
	utf16 := "\xff\xfe"
	for _, c := range []byte(strings.ReplaceAll(lf, "\n", "\r\n")) {
		utf16 += string([]byte{c, 0})
	}
	for name, content := range map[string]string{"lf": lf, "crlf": strings.ReplaceAll(lf, "\n", "\r\n"), "bom": "\xef\xbb\xbf" + lf, "utf16": utf16} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, files{"f": content})
			for pattern, want := range map[string]string{
				"^one$": "1:one", "end$": "2:two end", "three$": "3:three", "end\nthree": "2:two end\n3:three",
				"end\r\nthree": "2:two end\n3:three", `e\nt.o`: "1:one\n2:two end", "e\nt.o": "1:one\n2:two end",
			} {
				if got := h.ok("search_files", map[string]any{"pattern": pattern, "include_content": true}).Text; !strings.HasSuffix(got, "\n\nf\n"+want) {
					t.Errorf("%q: got %q, want %q", pattern, got, want)
				}
			}
			h.ok("search_files", `{pattern:"one\\s+two",include_content:true}`, "No matches")
			h.ok("search_files", `{pattern:"one\\s+two",multiline:true,count_only:true}`, "found 1 match at lines 1")
		})
	}
}

func TestSearchShowsOddBytes(t *testing.T) {
	h := newHarness(t, files{"latin": "gr\xfcn hit\n", "wide": strings.Repeat("é", 1000) + "hit" + strings.Repeat("é", 1000)})
	h.ok("search_files", `{path:"latin",pattern:"hit"}`, "1:gr\uFFFDn hit", "not UTF-8")
	h.ok("search_files", `{path:"wide",pattern:"hit"}`, "éhité", "!\uFFFD")
	answer := h.searchAsJSON(map[string]any{"pattern": "hit"})
	for _, m := range answer.Matches {
		if got := m.LineContent[m.MatchStart:m.MatchEnd]; got != "hit" {
			t.Errorf("%s: the offsets give %q", m.File, got)
		}
	}
	if m := answer.Matches[1]; m.LineOffset+m.MatchStart != 2000 || m.LineLength != 4003 {
		t.Errorf("the window is at %d+%d of %d", m.LineOffset, m.MatchStart, m.LineLength)
	}
}

var filterTree = files{
	"Makefile": "x", ".env": "x", "a.go": "x", "B.GO": "x", "go/notes.md": "x", "src/a_test.go": "x",
	"src/gen/g.ts": "x", "src/[id]/page.tsx": "x", ".ignore": "tmp\n", "tmp/t.go": "x",
}

func TestSearchFilters(t *testing.T) {
	h := newHarness(t, filterTree)
	for _, test := range []struct{ path, param, value, want string }{
		{"", "file_types", "go", "B.GO a.go src/a_test.go"},
		{"", "file_types", ".md,*.{ts,tsx}", "go/notes.md src/[id]/page.tsx src/gen/g.ts"},
		{"", "file_types", "Makefile,.env,_test.go", ".env Makefile src/a_test.go"},
		{"", "include", "*.go,!*_test.go", "B.GO a.go"},
		{"", "include", "src/**/*.ts", "src/gen/g.ts"},
		{"", "include", "src/gen/", "src/gen/g.ts"},
		{"", "include_paths", "gen,./a.go", "a.go src/gen/g.ts"},
		{"", "include_paths", "src/[id]", "src/[id]/page.tsx"},
		{"", "include_paths", h.path("src/gen"), "src/gen/g.ts"},
		{"", "exclude_paths", "src/**,go,.env,*.GO", "Makefile a.go"},
		{"src", "exclude_paths", "gen/**,.tsx", "src/a_test.go"},
		{"src", "exclude_paths", "src/gen/**,.tsx", "src/a_test.go"},
		{"a.go", "file_types", "md", "a.go"},
		{"tmp", "file_types", "go", "tmp/t.go"},
	} {
		want := strings.ReplaceAll(test.want+" ", " ", ":1 ")
		h.wantHits(map[string]any{"pattern": "x", "path": test.path, test.param: test.value}, strings.TrimSpace(want))
	}
	h.ok("search_files", `{pattern:"x",count_only:true,file_types:"rs",exclude_paths:["go"]}`, "0 matches in 0 files", "exclude_paths go; file_types rs")
	h.fails("search_files", `{pattern:"x",include:"{a"}`, "include:")
}

func TestFiltersGiveTheSameRepliesWithTheIndex(t *testing.T) {
	tree := maps.Clone(filterTree)
	for i := range core.MaxCountedFiles + 200 {
		tree[fmt.Sprintf("many/%02d/%d.go", i/50, i)] = "filler\n"
	}
	tree["z/blob.go"], tree["z/blob.bin"], tree["z/caf\u00e9.\u00e9"] = "\x00", "\x00", "x\n"
	indexed := newHarness(t, tree)
	scanning, settings := &harness{t: t, dir: indexed.dir}, indexed.settings
	settings.NoIndex = true
	scanning.start(settings)
	for deadline := time.Now().Add(time.Minute); !strings.HasPrefix(indexed.indexStatus(), "ready"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the index is ", indexed.indexStatus())
		}
	}
	for _, filter := range []string{
		`file_types:"GO"`, `file_types:"*.{ts,md}"`, `file_types:"*.[gm]?"`, `include:"*.\u00e9"`, `include:"go",include_paths:"src"`,
		`include_paths:"src/gen"`, `include_paths:"**/gen/**,many"`, `exclude_paths:"src,*.bin"`,
	} {
		for _, search := range []string{`pattern:"x",include_content:true`, `pattern:"absent",include_content:true`, `pattern:"*.*s*"`} {
			args := "{" + search + "," + filter + "}"
			if got, want := indexed.ok("search_files", args).Text, scanning.ok("search_files", args).Text; got != want {
				t.Errorf("%s with the index:\n%s\nwithout:\n%s", args, got, want)
			}
		}
	}
	indexed.ok("search_files", `{pattern:"absent",include_content:true,file_types:"go"}`, "in all of over 1000 files", "Not searched: 1 binary file")
}

func TestSearchNames(t *testing.T) {
	h := newHarness(t, filterTree)
	for pattern, want := range map[string]string{
		"*.go": "a.go src/a_test.go", "a*": "a.go src/a_test.go", "ake": "Makefile", `^a.*\.go$`: "a.go src/a_test.go",
		"a.*go": "a.go src/a_test.go", "*.{md,ts}": "go/notes.md src/gen/g.ts", "gen/g": "src/gen/g.ts",
		"src/**/*.ts": "src/gen/g.ts", "[id]/page": "src/[id]/page.tsx", "gen": "", "x": "src/[id]/page.tsx",
	} {
		h.wantHits(map[string]any{"pattern": pattern, "include_content": false}, want)
	}
	h.ok("search_files", `{pattern:"*.go",case_sensitive:false,max_results:2}`, "3 files by name\nB.GO\na.go\n", `cursor:"src/a_test.go:1"`)
	h.ok("search_files", `{pattern:"*.go",count_only:true,include_content:false}`, "found 2 files")
	h.ok("search_files", `{path:"a.go",pattern:"x",include_content:false}`, "No matches found")
	h.ok("search_files", `{path:"a.go",pattern:"*.go",include_content:false}`, "1 file by name")
}

func TestSearchLayouts(t *testing.T) {
	h := newHarness(t, files{"a": "1\nx x\n3\n4\n5\n6\nx\nx\n9\n", "b": "x\n"})
	for args, want := range map[string]string{
		`context_lines:1`:                    "5 matches on 4 lines in 2 files\n\na\n1-1\n2:x x\n3-3\n--\n6-6\n7:x\n8:x\n9-9\n\nb\n1:x",
		`count_only:true`:                    "5 matches in 2 files\na: found 4 matches at lines 2, 7, 8\nb: found 1 match at lines 1",
		`output:"count",return_lines:false`:  "5 matches in 2 files\na: found 4 matches\nb: found 1 match",
		`output_format:"files_with_matches"`: "5 matches in 2 files\na\nb",
		`output:"json",count_only:true`: `{"total_matches":4,"total_occurrences":5,"total_files":2,"returned_matches":2,"truncated":false,"next_cursor":"",` +
			`"skipped":{"unreadable":0},"files":[{"file":"a","count":4,"lines":[2,7,8]},{"file":"b","count":1,"lines":[1]}]}`,
	} {
		if got := h.ok("search_files", `{pattern:"x",`+args+`}`).Text; got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", args, got, want)
		}
	}
	h.ok("search_files", `{pattern:"y",output_format:"json"}`, `{"total_matches":0,`, `"matches":[]}`)
	h.ok("search_files", `{pattern:"x",include_content:true,cursor:"c:1"}`, "All 4 lines lie before")
	h.fails("search_files", `{pattern:"x",cursor:"next"}`, "not a path and a line")
}

// TestSearchPagesCoverEveryHitOnce follows the cursors of both formats through
// random trees, and holds what they show to the regexp package.
func TestSearchPagesCoverEveryHitOnce(t *testing.T) {
	cursorNote, hitLine := regexp.MustCompile(`cursor:(".*") for more`), regexp.MustCompile(`^(\d+):`)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		tree := files{}
		for _, name := range []string{"a.txt", "a/b", "a/c/d", "a-b", "a b", "é", "z"} {
			for range random.IntN(40) {
				tree[name] += strings.Repeat(".", random.IntN(3)*random.IntN(300)) + []string{"hit\n", "miss\n"}[random.IntN(2)]
			}
		}
		var want []string
		for _, name := range slices.SortedFunc(maps.Keys(tree), func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) }) {
			for i, line := range strings.Split(tree[name], "\n") {
				if regexp.MustCompile("h.t").MatchString(line) {
					want = append(want, fmt.Sprint(name, ":", i+1))
				}
			}
		}
		h := newHarness(t, tree, func(s *tool.Settings) { s.MaxResponseSize = tool.MinResponseSize })
		args := map[string]any{"pattern": "h.t", "max_results": 1 + random.IntN(30), "context_lines": random.IntN(3) * random.IntN(8)}

		var inText, inJSON []string
		for more := true; more; {
			reply := h.ok("search_files", args, fmt.Sprint(len(want), " matching lines"), "![Cut")
			for _, group := range strings.Split(reply.Text, "\n\n")[1:] {
				lines := strings.Split(group, "\n")
				for _, line := range lines[1:] {
					if number := hitLine.FindStringSubmatch(line); number != nil {
						inText = append(inText, lines[0]+":"+number[1])
					}
				}
			}
			cursor := cursorNote.FindStringSubmatch(reply.Text)
			if more = cursor != nil; more {
				args["cursor"] = json.RawMessage(cursor[1])
			}
		}
		delete(args, "cursor")
		for more := true; more; {
			answer := h.searchAsJSON(args)
			for _, m := range answer.Matches {
				inJSON = append(inJSON, fmt.Sprint(m.File, ":", m.Line))
			}
			more, args["cursor"] = answer.Truncated, answer.NextCursor
		}
		if !slices.Equal(inText, want) || !slices.Equal(inJSON, want) {
			t.Errorf("seed %d:\ntext %v\njson %v\nwant %v", seed, inText, inJSON, want)
		}
	}
}

func TestLongPathsLeaveRoomForTheCursor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems have shorter paths")
	}
	h := newHarness(t, files{strings.Repeat(strings.Repeat("d", 200)+"/", 10) + "f": strings.Repeat("x"+strings.Repeat(".", 99)+"\n", 1000)})
	h.ok("search_files", `{pattern:"x",include_content:true,max_results:1000}`, `" for more.`, "![Cut")
	if !h.searchAsJSON(map[string]any{"pattern": "x"}).Truncated {
		t.Error("the JSON is not marked as truncated")
	}
}

func TestSearchContextInJSON(t *testing.T) {
	h := newHarness(t, files{"a": "1\nx2\nx3\n4\n5\n"})
	for cursor, want := range map[string]string{"": "1 [1 x3]", "a:3": "2 [x2 4]"} {
		m := h.searchAsJSON(map[string]any{"pattern": "x", "context_lines": 1, "max_results": 1, "cursor": cursor}).Matches[0]
		if got := fmt.Sprint(m.ContextStart, " ", m.Context); got != want {
			t.Errorf("cursor %q: got %s, want %s", cursor, got, want)
		}
	}
}

func TestCancelledSearchSaysSo(t *testing.T) {
	h := newHarness(t, files{"a": "x"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if reply := h.Call(ctx, Request{Tool: "search_files", Args: `{"pattern":"y"}`}); !reply.IsError || !strings.Contains(reply.Text, "incomplete") {
		t.Errorf("got %+v", reply)
	}
}

func TestUbiSearchCode(t *testing.T) {
	h := newHarness(t, files{"a.py": "def f():\n    f(1)\n", "b.txt": "f(2)\n"})
	want := fmt.Sprintf(`{"total_matches":2,"matches":[{"file":%[1]q,"line":1,"content":"def f():"},{"file":%[1]q,"line":2,"content":"    f(1)"}]}`, h.path("a.py"))
	if got := h.ok("ubi_search_code", `{pattern:"f\\(",file_glob:"*.py"}`).Text; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	h.ok("ubi_search_code", `{pattern:"f",max_results:1}`, `"total_matches":3`, "Showing the first 1")
	h.ok("ubi_search_code", `{pattern:"(?<=def )f"}`, "look-around is not supported")
	h.ok("ubi_search_code", `{pattern:"def\\|class"}`, "write a|b")
	h.ok("ubi_search_code", `{pattern:"def[\\s\\S]*1"}`, "kept within one line")
	h.ok("ubi_search_code", `{pattern:"def(?:.|\\n)*?1"}`, `"total_matches":2`)
	h.ok("ubi_search_code", `{pattern:"def",file_glob:"python"}`, "No file passed the filters")
	h.fails("ubi_search_code", `{pattern:"f",path:".."}`, `{"error":"`)
}

// TestSearchFindsEitherReading holds random patterns, on lines that often spell
// them, to the regexp and strings packages.
func TestSearchFindsEitherReading(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "a", "b", ".", "a*", "b+", "[a]", "[^a]", "(a)", "a|b", "^", "$", `\b`, `\.`, " "}
	word := func(n int) (s string) {
		for range n {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	h := newHarness(t, nil)
	for range 300 {
		pattern := word(1 + random.IntN(4))
		lines := []string{pattern, word(2) + pattern + word(2), word(3), word(6), word(1)}
		h.write("f", strings.Join(lines, "\n")+"\n")
		var want []string
		for i, line := range lines {
			if strings.Contains(line, pattern) || regexp.MustCompile(pattern).MatchString(line) {
				want = append(want, fmt.Sprint("f:", i+1))
			}
		}
		h.wantHits(map[string]any{"pattern": pattern}, strings.Join(want, " "))
	}
}

func TestPagesEndAtTheirLimit(t *testing.T) {
	h := newHarness(t, files{"a": strings.Repeat("x\n", core.MaxPagedItems+50)})
	h.ok("search_files", `{path:"a",pattern:"x",cursor:"a:9998",max_results:2}`, "Showing lines 9998-9999 of 10050.", `cursor:"a:10000"`)
	h.ok("search_files", `{path:"a",pattern:"x",cursor:"a:10000",max_results:1}`, "Showing lines 10000-10000 of 10050. Pages end here.", "!cursor")
	h.ok("search_files", `{path:"a",pattern:"x",cursor:"a:10000",max_results:1,output_format:"json"}`, `"truncated":true,"next_cursor":""`, "read_file with start_line:10001")
	h.ok("write_file", `{path:"b",content:"x"}`)
	h.ok("search_files", `{pattern:"x",include_content:true,cursor:"a:10000",max_results:1}`, "Pages end here, before a:10001.", "narrow path")
	h.fails("search_files", `{path:"a",pattern:"x",cursor:"a:10001"}`, "only the first 10000 results", "narrow path")
}
