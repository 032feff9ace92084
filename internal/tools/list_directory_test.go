package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"fsu/internal/core"
	"fsu/internal/testenv"
	"fsu/internal/tools/tool"
)

func TestListDirectory(t *testing.T) {
	h := newHarness(t, files{
		".gitignore": "deps/\n*.log\n", ".git/HEAD": "", "a.log": "12345", "deps/lib/x.js": "", "src/deep/er/z.go": "", "src/m.go": "", "empty/": "",
		"src/.env": "", "keys/id": "",
	}, func(s *tool.Settings) { s.Deny = []string{".env", "keys"} })
	h.symlink("src/m.go", "in")
	h.symlink("../elsewhere", "out")

	want := ".: 4 directories, 4 files\n.git/\n.gitignore (12 B)\na.log (5 B)\ndeps/\nempty/\nin -> src/m.go\nout -> (not accessible)\nsrc/"
	if got := h.ok("list_directory", `{path:'.'}`).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	h.ok("list_directory", `{path:'src',output_format:'json'}`, `{"name":"deep","type":"dir","modified":"`, `"total":2}`, "!.env")
	h.ok("list_directory", `{path:'empty',output_format:'json'}`, `"entries":[],"total":0`)
	h.ok("list_directory", `{output_format:'tree'}`, `"name":"deep"`, `"name":"a.log"`, "Did not enter 2 ignored directories", `!"er"`, "!lib", "!HEAD", "!keys", "!.env")
	h.ok("list_directory", `{output_format:'tree',max_depth:9,include_ignored:true}`, "z.go", "x.js", "!HEAD")
	h.ok("list_directory", `{path:'deps',output_format:'tree'}`, "x.js")
	h.ok("ubi_list_directory", `{path:'src',recursive:true}`, "z.go")
	h.ok("ubi_list_directory", `{path:'src'}`, "deep", `!"er"`)
	h.fails("list_directory", `{path:'a.log'}`, "not a directory", "read_file")
	if !testenv.FoldsCase {
		h.fails("list_directory", `{path:'SRC'}`, "did you mean src?")
	}
	h.fails("list_directory", `{path:'src',offset:2}`, "past the end")
}

func TestTreePagesCoverEveryEntry(t *testing.T) {
	tree := files{}
	for i := range 300 {
		tree[fmt.Sprintf("d%d/s%d/%s%d", i%7, i%5, strings.Repeat("n", i%90), i)] = ""
	}
	for _, limits := range [][2]int{{tool.MinResponseSize, 500}, {40 << 10, 20}} {
		h := newHarness(t, tree, func(s *tool.Settings) { s.MaxResponseSize, s.MaxListItems = limits[0], limits[1] })
		want, seen := h.snapshot(), files{}
		for offset := 0; ; {
			var page struct {
				core.Entry
				tool.ListingTotals
			}
			text := h.ok("list_directory", fmt.Sprintf(`{output_format:'tree',max_depth:3,offset:%d}`, offset)).Text
			if err := json.Unmarshal([]byte(text), &page); err != nil || page.Total != len(want) {
				t.Fatalf("offset %d: total %d of %d, %v", offset, page.Total, len(want), err)
			}
			if offset == 0 && len(page.Children) != 7 {
				t.Errorf("the first page has %d of the 7 top entries", len(page.Children))
			}
			collectTree(seen, "", page.Children)
			if offset = page.NextOffset; offset == 0 {
				break
			}
		}
		if !maps.Equal(seen, want) {
			t.Errorf("limits %v: saw %v", limits, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func collectTree(seen files, dir string, entries []*core.Entry) {
	for _, e := range entries {
		name := path.Join(dir, e.Name)
		if collectTree(seen, name, e.Children); e.Type == "directory" {
			name += "/"
		}
		seen[name] = ""
	}
}

func TestGetFileInfo(t *testing.T) {
	h := newHarness(t, files{"big": strings.Repeat("x", 2048), "d/a": "", "d/.env": "", "d/s/": ""}, func(s *tool.Settings) { s.Deny = []string{".env"} })
	h.symlink("big", "link")
	h.symlink("gone", "dangling")
	h.ok("get_file_info", `{paths:['d','missing','link','dangling']}`,
		"d: directory with 1 file and 1 subdirectory", "Error: missing: ", "link: symlink to big, file, 2048 bytes (2.0 KiB)", "dangling: symlink to gone, which does not exist")
	h.fails("get_file_info", `{path:'missing'}`, "missing")
	h.fails("get_file_info", `{}`, "give path")
	h.ok("get_file_info", map[string]any{"paths": slices.Repeat([]string{"big"}, 2000)}, "of 2000 paths. Next:")
}
