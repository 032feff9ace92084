package tools

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"fsu/internal/tools/tool"
)

func TestProjectReplaceScope(t *testing.T) {
	h := newHarness(t, files{
		".gitignore": "dist/\n", ".git/config": "Alpha\n", ".env": "Alpha\n", "logo.png": "Alpha\x00", "dist/a.js": "Alpha\n",
		"a/server.go": "a Alpha\n", "b/server.go": "b Alpha\n", "secret.key": "Alpha\n", "../outside/o": "Alpha\n",
	}, func(s *tool.Settings) { s.Deny = []string{"*.key"} })
	h.symlink("../outside", "link")
	want := h.snapshot()
	h.ok("project_replace", `{path:".",find:"Alpha",replace:"Beta"}`,
		"Applied 3 replacements in 3 files. backup_id", "Left out: 1 binary file, 1 ignored path (include_ignored", "!secret")
	want[".env"], want["a/server.go"], want["b/server.go"] = "Beta\n", "a Beta\n", "b Beta\n"
	h.wantTree(want)
	h.ok("project_replace", `{find:"Alpha",replace:"Beta",include_ignored:true,exclude_paths:'["dist"]'}`, "No matches found", "exclude_paths dist")
	h.ok("project_replace", `{path:"logo.png",find:"Alpha",replace:"Beta"}`, "0 replacements", "1 binary file")
	h.fails("project_replace", `{path:".git",find:"Alpha",replace:"Beta"}`, "git's own files", "Nothing was written")
	h.fails("project_replace", `{path:"link",find:"Alpha",replace:"Beta"}`, "access denied")
	h.wantTree(want)
	h.wantFile("../outside/o", "Alpha\n")
}

func TestProjectReplaceText(t *testing.T) {
	for _, test := range [][3]string{
		{"kill PID\n", `find:"pid",replace:"$$ ${1} $0",case_sensitive:false`, "kill $$ ${1} $0\n"},
		{"up\r\ndown\r\n", `find:"up\ndown",replace:"down\nup"`, "down\r\nup\r\n"},
		{"a\r\nb\r\n", `find:"(a)\\n(.)$",replace:"$2\n$1",literal:false`, "b\r\na\r\n"},
		{"a \r\nb\r\n", `find:" +$",replace:"",literal:false`, "a\r\nb\r\n"},
		{"a\r\nb\r\n", `find:"\\r$",replace:"",literal:false`, "a\nb\n"},
		{"a\r\nb\r\n", `find:"\r",replace:""`, "a\nb\n"},
		{"a\r\nb\n", `find:"\r\n",replace:"\n"`, "a\nb\n"},
		{"a\r\nb\n", `find:"\n",replace:"\r\n"`, "a\r\nb\r\n"},
		{"café caf\n", `find:"caf",replace:"tea",whole_word:true`, "café tea\n"},
		{"fooBar FooBar FOO_BAR foo_bar", `find:"fooBar",replace:"bazQux",preserve_case:true`, "bazQux BazQux BAZ_QUX baz_qux"},
		{"gr\xfcn\n", `find:"grün",replace:"weiß",encoding:"latin1"`, "wei\xdf\n"},
	} {
		h := newHarness(t, files{"f": test[0]})
		h.ok("project_replace", "{"+test[1]+"}", "Applied")
		h.wantFile("f", test[2])
	}
}

func TestProjectReplacePreviewAndRefusals(t *testing.T) {
	h := newHarness(t, files{"a": "x\nx\n", "b": "x gr\xfcn\n", "ro/c": "z\n", "d": "z\n"}, func(s *tool.Settings) { s.ReadOnly = []string{s.Dirs[0] + "/ro"} })
	before := h.snapshot()
	preview := h.ok("project_replace", `{find:"x",replace:"$total",dry_run:"true"}`, "nothing was written", "a: 2\nb: 1\n", "+$total")
	plan := regexp.MustCompile(`plan_hash (\w+)`).FindStringSubmatch(preview.Text)[1]
	for args, want := range map[string]string{
		`find:"x",replace:"y",expected_count:2`:         "is 3, not the expected 2",
		`find:"x",replace:"y",max_files:1`:              "2 files would change",
		`find:"x",replace:"y",plan_hash:"` + plan + `"`: "not the change that was previewed",
		`find:"x",replace:"y",plan_hash:"soon"`:         "plan_hash",
		`find:"(x)",replace:"$1_b",literal:false`:       "${1}_b",
		`find:"x(",replace:"y",literal:false`:           "leave out literal:false",
		`find:"x"`:                                      "replace is required",
		`find:"x",replace:"é"`:                          "b: the file is not valid UTF-8",
		`find:"z",replace:"y"`:                          "ro/c: access denied",
	} {
		h.fails("project_replace", "{"+args+"}", want, "Nothing was written", "!"+h.dir)
	}
	h.wantTree(before)

	apply := `{find:"x",replace:"$total",preview:false,plan_hash:"` + plan + `"}`
	h.write("a", "x\nx\nlater\n")
	h.fails("project_replace", apply, "not the change that was previewed")
	h.write("a", before["a"])
	h.ok("project_replace", apply, "Applied 3 replacements")
	h.wantFile("b", "$total gr\xfcn\n")
}

func TestProjectReplaceManyFiles(t *testing.T) {
	tree := files{"wide": strings.Repeat("old ", 1<<18)}
	for i := range 2000 {
		tree[fmt.Sprintf("d%d/f%d", i%10, i)] = "old\n"
	}
	h := newHarness(t, tree, func(s *tool.Settings) { s.AutoOCC = "block" })
	h.ok("read_file", `{path:"d0/f0"}`)
	h.ok("project_replace", `{find:"old",replace:"new",preview:true}`, "264144 replacements in 2001 files", "200 of 2001 files listed", "The diff is a sample", "![Cut")
	h.ok("project_replace", `{find:"old",replace:"new"}`, "Applied 264144 replacements in 2001 files", "Risk CRITICAL", "VERIFY")
	for name, content := range tree {
		h.wantFile(name, strings.ReplaceAll(content, "old", "new"))
	}
	h.ok("edit_file", `{path:"d0/f0",old_text:"new",new_text:"newer"}`, "!external")
}

func TestProjectReplacesAtOnceAllLand(t *testing.T) {
	var content string
	for i := range 20 {
		content += fmt.Sprintf("old%d;\n", i)
	}
	h := newHarness(t, files{"a": content, "b": content})
	servers := []*harness{h, h.another()}
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if reply := servers[i%2].call("project_replace", fmt.Sprintf(`{find:"old%d;",replace:"new%[1]d;",expected_count:2}`, i)); reply.IsError {
				t.Error(reply.Text)
			}
		})
	}
	group.Wait()
	content = strings.ReplaceAll(content, "old", "new")
	h.wantTree(files{"a": content, "b": content})
}
