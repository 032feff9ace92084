package tools

import (
	"runtime"
	"testing"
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
