package tools

import (
	"runtime"
	"testing"

	"fsu/internal/tools/tool"
)

func TestSearchInANamedEncoding(t *testing.T) {
	h := newHarness(t, files{"latin": "gr\xf6\xdfe=1\n", "utf8": "größe=2\n", "bom": "\xef\xbb\xbfgröße=3\n", "wide": "g\x00r\x00\xf6\x00\xdf\x00e\x00"})
	h.wantHits(map[string]any{"pattern": "größe"}, "bom:1 utf8:1")
	h.ok("search_files", `{pattern:"größe",encoding:"latin1"}`, "3 matching lines", "1:größe=1", "1:größe=2", "1:größe=3", "!\uFFFD")
	h.ok("search_files", `{pattern:"größe",encoding:"utf-16le"}`, "wide\n1:größe")
	h.fails("search_files", `{pattern:"x",encoding:"klingon"}`, "unknown encoding")
}

func TestWholeWordTakesPastedCode(t *testing.T) {
	const old = "kmalloc(n);\nmy_kmalloc(n);\np->next;\np->nextTwo;\nékmalloc(n);\n"
	for _, test := range []struct{ find, regex, line, want string }{
		{"kmalloc(", `kmalloc\(`, "f:1", "@n);\nmy_kmalloc(n);\np->next;\np->nextTwo;\nékmalloc(n);\n"},
		{"->next", `(?:->|\.)next`, "f:3", "kmalloc(n);\nmy_kmalloc(n);\np@;\np->nextTwo;\nékmalloc(n);\n"},
	} {
		h := newHarness(t, nil)
		for _, call := range []struct {
			tool string
			args map[string]any
		}{
			{"edit_file", map[string]any{"old_text": test.find, "new_text": "@"}},
			{"edit_file", map[string]any{"mode": "regex", "pattern": test.regex, "replacement": "@"}},
			{"project_replace", map[string]any{"find": test.find, "replace": "@"}},
			{"project_replace", map[string]any{"find": test.regex, "replace": "@", "literal": false}},
		} {
			h.write("f", old)
			call.args["path"], call.args["whole_word"] = "f", true
			h.ok(call.tool, call.args)
			h.wantFile("f", test.want)
		}
		h.write("f", old)
		h.wantHits(map[string]any{"pattern": test.find, "whole_word": true}, test.line)
		h.wantHits(map[string]any{"pattern": test.regex, "whole_word": true}, test.line)
	}
}

func TestNamesMatchAcrossNormalForms(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("the file system ignores the form itself")
	}
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for saved, typed := range map[string]string{composed: decomposed, decomposed: composed} {
		file, name := saved+"/"+saved+".txt", typed+"/"+typed+".txt"
		h := newHarness(t, files{file: "one\n", "other": "one\n"})
		for _, pattern := range []string{typed, typed + "*", name, "caf?.txt"} {
			h.wantHits(map[string]any{"pattern": pattern, "include_content": false}, file)
		}
		h.wantHits(map[string]any{"pattern": "one", "include": typed + ".*"}, file+":1")
		h.wantHits(map[string]any{"pattern": "one", "exclude_paths": "**/" + typed + ".txt"}, "other:1")
		h.ok("read_file", map[string]any{"path": name}, "one\n")
		h.ok("edit_file", map[string]any{"path": name, "old_text": "one", "new_text": "two"})
		h.wantFile(file, "two\n")
		h.ok("write_file", map[string]any{"path": typed + "/new", "content": "x"})
		h.wantFile(saved+"/new", "x")
		// A move can still change the form of a name, and an exact name wins.
		h.ok("move_file", map[string]any{"source": file, "destination": name})
		h.wantFile(saved+"/"+typed+".txt", "two\n")
		h.write(file, "three\n")
		h.ok("read_file", map[string]any{"path": name}, "two\n")
		h.ok("read_file", map[string]any{"path": file}, "three\n")
	}
}

func TestAPathFindsItsFileByName(t *testing.T) {
	h := newHarness(t, files{"src/a.ts": "", "src/b.js": ""})
	for _, pattern := range []string{"./src/a.ts", "./src/a", "./src/*.ts", h.path("src/a.ts"), "src/../src/a.ts"} {
		h.wantHits(map[string]any{"pattern": pattern, "include_content": false}, "src/a.ts")
	}
	h.wantHits(map[string]any{"pattern": "./a.ts", "path": "src", "literal": true, "include_content": false}, "src/a.ts")
}

func TestAMissNamesTheLookalike(t *testing.T) {
	for _, test := range []struct{ saved, typed, want string }{
		{"x\u00a0= 1", "x = 1", "U+00A0 (no-break space) where yours has U+0020 (space)"},
		{"Shot 1.00\u202fPM", "Shot 1.00 PM", "U+202F (no-break space) where yours has U+0020"},
		{"it’s", "it's", `U+2019 (curly quote "’") where yours has U+0027`},
		{"a-b", "a–b", `U+002D ("-") where yours has U+2013 (dash "–")`},
		{"to\u200btal", "total", "U+200B (invisible)"},
		{"p\u0430th", "path", "U+0430 (Cyrillic letter"},
	} {
		h := newHarness(t, files{"f": "“first”\r\n“a” " + test.saved + "\r\nlast\r\n", test.saved + "/g": ""})
		h.fails("edit_file", map[string]any{"path": "f", "old_text": test.typed + "\nlast", "new_text": "y"}, "Line 2 differs", "The file has "+test.want)
		h.fails("read_file", map[string]any{"path": test.typed + "/g"}, "did you mean", "It has "+test.want)
		h.fails("delete_file", map[string]any{"path": test.typed}, "It has "+test.want)
	}
	h := newHarness(t, files{"f": "cafe\u0301\n", "top secret/g": ""}, func(s *tool.Settings) { s.Deny = []string{"top secret"} })
	h.fails("edit_file", map[string]any{"path": "f", "old_text": "caf\u00e9", "new_text": "y"}, "U+0065 U+0301", "yours has U+00E9")
	for _, path := range []string{"top\u00a0secret", "top\u00a0secret/g"} {
		h.fails("read_file", map[string]any{"path": path}, "!did you mean")
	}
}

func TestRepliesNameAnOddWayOfSaving(t *testing.T) {
	h := newHarness(t, files{"mac": "cafe\u0301\n", "cr": "a\rb\r", "code": `x\ry`, "lf": "one\ntwo\n"})
	for _, name := range []string{"search_files", "ubi_search_code"} {
		h.ok(name, `{path:"mac",pattern:"café"}`, "another Unicode form", `\u0301`)
		h.ok(name, `{path:"mac",pattern:"cafe\u0301"}`, "!another Unicode form", "cafe\u0301")
		h.ok(name, `{path:"mac",pattern:"tea"}`, "!another Unicode form")
	}
	h.missEveryWay("café", "mac has such letters in another Unicode form", `cafe\`, `u0301`)
	h.missEveryWay("thü", "!another Unicode form")
	h.searchEveryWay(`a\nb`, "cr has lines that end in CR alone")
	h.searchEveryWay(`a\\nb`, "cr has lines that end in CR alone")
	h.searchEveryWay(`a\rb`, "cr", "!CR alone")
	h.searchEveryWay(`b\na`, "!CR alone")
	h.searchEveryWay(`x\\ny`, "!CR alone")
	h.searchEveryWay(`one[^\\n]*two`, "!CR alone")
	h.ok("read_file", `{path:"cr"}`, "end in CR alone")
	h.ok("read_file", `{path:"mac"}`, "!CR")
}
