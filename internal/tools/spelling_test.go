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
