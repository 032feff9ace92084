package tools

import (
	"strings"
	"testing"
)

// searchEveryWay sends one search of contents to each tool that makes one, and checks every reply.
func (h *harness) searchEveryWay(pattern string, want ...string) {
	h.t.Helper()
	for _, call := range [][2]string{
		{"search_files", `{pattern:"PATTERN",include_content:true}`},
		{"search_files", `{pattern:"PATTERN",output_format:"json"}`},
		{"ubi_search_code", `{pattern:"PATTERN"}`},
		{"batch_operations", `{pipeline_json:{steps:[{id:"s",action:"search",params:{pattern:"PATTERN"}}]}}`},
	} {
		h.ok(call[0], strings.ReplaceAll(call[1], "PATTERN", pattern), want...)
	}
}

// missEveryWay is searchEveryWay for a pattern that is not found, which a replace must explain too.
func (h *harness) missEveryWay(pattern string, want ...string) {
	h.t.Helper()
	h.searchEveryWay(pattern, want...)
	h.ok("project_replace", `{find:"`+pattern+`",replace:"x"}`, want...)
}

func TestTrackedFilesAreInScope(t *testing.T) {
	h := newHarness(t, files{".gitignore": "out/\n", ".ignore": "hidden\n", "out/kept": "word\n", "out/built": "word\n", "out/hidden": "word\n"})
	h.initRepo(".")
	h.missEveryWay("word", "1 ignored path", "!kept")
	h.git("add", "-f", "out/kept", "out/hidden")
	h.searchEveryWay("word", "kept", "!built", "!hidden", "!ignored", "!Skipped", "!Not searched")
	h.ok("list_directory", `{output_format:"tree"}`, `"kept"`)
	h.ok("project_replace", `{find:"word",replace:"term"}`, "in 1 file", "Left out: 2 ignored paths (include_ignored:true")
	h.ok("batch_operations", `{pipeline_json:{steps:[
		{id:"e",action:"edit",params:{path:"out/kept",old_text:"term",new_text:"name"}},
		{id:"s",action:"search",params:{pattern:"name"}}]}}`, "s (search): 1 file: out", "Not searched: 2 ignored paths")
	h.git("rm", "-qf", "--cached", "out/kept")
	h.missEveryWay("name", "ignored path", "!kept")

	h.write(".git/index", "damaged")
	h.ok("search_files", `{pattern:"name",include_content:true}`, "Incomplete", "git's index", "damaged")
	h.fails("project_replace", `{find:"name",replace:"x"}`, "git's index")
}

func TestNoneNamesOnlyWhatCouldHide(t *testing.T) {
	h := newHarness(t, files{"src/a.go": "größe\n", "lib/b.go": "behind\n"})
	h.symlink("a.go", "src/alias.go")
	h.symlink("nowhere", "src/dangling")
	h.symlink("../lib", "src/shared")
	h.missEveryWay("404", "!Not searched", "!Left out", "!Case", "!UTF-8")
	h.missEveryWay("Größe", "Case matters", "!UTF-8")
	h.ok("search_files", `{path:"src",pattern:"behind",include_content:true}`, "Not searched: the symlink src", "shared (give one as path).", "!alias", "!dangling")
	h.ok("project_replace", `{path:"src",find:"größe",replace:"size",preview:true}`, "Left out: the symlink src")
	h.ok("search_files", `{path:"src/shared",pattern:"behind",include_content:true}`, "1:behind")
	h.ok("search_files", `{path:"src",pattern:"behind",include_content:true,exclude_paths:"shared"}`, "!symlink")
	h.ok("search_files", `{pattern:"alias"}`, "alias.go (give one as path)")

	h.write(".gitignore", "*.log\n")
	h.write("a.log", "")
	h.write("logo.png", "\x00")
	h.write("old.txt", "stra\xdfe\n")
	h.symlink(t.TempDir(), "away")
	h.missEveryWay("straße", "1 binary file", "1 ignored path", "away (leading outside", "old.txt is not UTF-8")
	h.ok("search_files", `{pattern:"gäbe",encoding:"latin1"}`, "No matches", "!UTF-8")
	h.missEveryWay("street", "!UTF-8")
	h.ok("search_files", `{pattern:"straße",include_content:true,file_types:".go"}`, "!binary", "!ignored", "!UTF-8")
	h.searchEveryWay("behind", "b.go", "!binary", "!ignored", "!symlink")
}

func TestNoneNamesWorktreesAndSparseCheckouts(t *testing.T) {
	h := newHarness(t, files{"in/a": "near\n", "out/b": "far\n"})
	h.initRepo(".")
	h.commitAll(".", "files")
	h.git("update-index", "--skip-worktree", "out/b")
	h.missEveryWay("absent", "!sparse")
	h.git("worktree", "add", "-q", "linked")
	for _, form := range []string{"--no-sparse-index", "--sparse-index"} {
		h.git("sparse-checkout", "set", "--cone", form, "in")
		h.missEveryWay("far", "outside the sparse checkout", "the linked worktree linked (give one as path)")
		h.ok("search_files", `{pattern:"far",include_content:true,include_ignored:true}`, "sparse checkout")
		h.ok("search_files", `{path:"in",pattern:"far",include_content:true}`, "!sparse", "!worktree")
	}
	h.searchEveryWay("near", "!sparse", "!worktree")
}
