package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var pipelineTree = files{
	".gitignore": "build/\n", "build/x.go": "old\n",
	"a.go": "old old\r\nend\r\n", "b,c.go": "old\nv1\n", "lib/d.go": "v2\n", "lib/e.txt": "old\n",
}

func TestPipelineActions(t *testing.T) {
	const steps = `steps:[
		{id:"find",action:"search",params:{pattern:"old",file_types:[".go"]}},
		{id:"versions",type:"search",params:{pattern:"v\\d"}},
		{id:"n",action:"count_occurrences",input_from:"find",params:{pattern:"old"}},
		{id:"both",action:"merge",input_from_all:["find","versions"],params:{mode:"intersection"}},
		{id:"any",action:"merge",input_from_all:["find","versions"]},
		{id:"save",action:"copy",input_from:"find",params:{destination:"build/{{n.count}}"}},
		{id:"fix",action:"edit",params:{files:"{{find.files}}",old_text:"old",new_text:"new{{find.files_count}} {{user.name}}"},
			condition:{type:"count_gt",step_ref:"n",value:"2"}},
		{id:"bump",action:"regex_transform",input_from:"any",params:{patterns:[{pattern:"v(\\d)",replacement:"V${1}0"}]}},
		{id:"multi",action:"multi_edit",params:{path:"a.go",edits:[{old_text:"end",new_text:"{{fix.edits}}\n{{fix.risk}}"}]}},
		{id:"move",action:"rename",input_from:"both",params:{destination:"lib/sub"}},
		{id:"drop",action:"delete",params:{files:["lib/e.txt"]},condition:{type:"file_not_exists",path:"b,c.go"}},
		{id:"left",action:"search",params:{pattern:"old"}},
		{id:"never",action:"delete",input_from:"left",condition:{type:"has_matches",step_ref:"left"}},
		{id:"now",action:"search",params:{pattern:"V\\d0",path:"lib"}},
		{id:"made",action:"search",params:{pattern:"old",path:"build/3",include_content:true}},
		{id:"read",action:"read_ranges",input_from:"now",params:{ranges:[{start:1,end:1}]}},
		{id:"all",action:"aggregate",input_from:"read",params:{separator:"--\n"}},
		{id:"cmp",action:"diff",params:{file_a:"build/3/b,c.go",file_b:"lib/sub/b,c.go"}}]`
	want := []string{
		"find (search): 2 files: a.go, b,c.go", "n (count_occurrences): 2 files, count 3", "any (merge): 3 files", "bump (regex_transform): 3 files, 2 edits",
		"left (search): 0 files", "never (delete): skipped", "now (search): 2 files: lib/d.go, lib/sub/b,c.go", "made (search): 2 files",
		"== all\nV20\n--\nnew2 {{user.name}}", "changes: 4", "-v1\n",
	}
	for _, parallel := range []bool{false, true} {
		h := newHarness(t, pipelineTree)
		before := h.snapshot()
		call := fmt.Sprintf(`{pipeline_json:{name:"all",parallel:%t,%s},`, parallel, steps)
		h.ok("batch_operations", call+`dry_run:true}`, want...)
		h.wantTree(before)
		h.ok("batch_operations", call+`}`, want...)
		h.wantTree(files{
			".gitignore": "build/\n", "build/": "", "build/x.go": "old\n", "build/3/": "", "build/3/a.go": before["a.go"], "build/3/b,c.go": before["b,c.go"],
			"a.go": "new2 {{user.name}} new2 {{user.name}}\r\n3\r\nLOW\r\n",
			"lib/": "", "lib/d.go": "V20\n", "lib/sub/": "", "lib/sub/b,c.go": "new2 {{user.name}}\nV10\n",
		})
		h.undoLast()
		h.wantTree(before)
	}
}

func TestPipelineFailures(t *testing.T) {
	const steps = `steps:[{action:"rename",params:{path:"lib/e.txt",destination:"moved"}},
		{id:"bad",action:"edit",params:{files:["a.go","lib/d.go"],old_text:"old",new_text:"new"}},
		{id:"next",action:"delete",input_from:"bad"},
		{id:"none",action:"delete",params:{path:"a.go"},condition:{type:"no_matches",step_ref:"bad"}},
		{id:"rescue",action:"copy",params:{path:"a.go",destination:"moved"},condition:{type:"step_failed",step_ref:"bad"}}]`
	h := newHarness(t, pipelineTree)
	want := h.snapshot()
	h.fails("batch_operations", `{pipeline_json:{`+steps+`}}`, "none of its steps was applied", "FAILED: in lib/d.go: old_text not found", "rescue (copy): not run")
	for last, message := range map[string]string{
		`action:"delete",input_from:"later"`:                               "not the id of an earlier step",
		`id:"x",action:"delete",params:{path:"{{x.files}}"}`:               "not the id of an earlier step",
		`id:"step-0",action:"delete"`:                                      "two steps",
		`action:"delete",condition:{type:"count_eq",step_ref:"step-0"}`:    "needs value",
		`action:"edit",params:{path:"a.go",oldtext:"a",new_text:""}`:       `did you mean "old_text"`,
		`action:"delete",params:{path:"a.go",dry_run:"{{step-0.count}}x"}`: "true or false",
	} {
		h.fails("batch_operations", `{pipeline_json:{stop_on_error:false,steps:[{action:"delete",params:{path:"a.go"}},{`+last+`}]}}`, message, "Nothing was written")
	}
	h.wantTree(want)

	h.fails("batch_operations", `{pipeline_json:{stop_on_error:false,`+steps+`}}`, "backup_id", "needs step bad, which failed", "none (delete): skipped")
	delete(want, "lib/e.txt")
	want["moved/"], want["moved/e.txt"], want["moved/a.go"] = "", "old\n", want["a.go"]
	h.wantTree(want)
}

func TestPipelineEditsALinkedFileOnce(t *testing.T) {
	h := newHarness(t, files{"a": "log\n"})
	h.symlink("a", "soft")
	if err := os.Link(h.path("a"), h.path("hard")); err != nil {
		t.Skip(err)
	}
	h.ok("batch_operations", `{pipeline_json:{steps:[{action:"edit",params:{files:["a","hard","soft","./a"],old_text:"log",new_text:"catalog"}}]}}`, "1 edit")
	h.wantFile("hard", "catalog\n")
}

// Steps with no references between them must still see each other's work.
func TestParallelStepsRunInOrder(t *testing.T) {
	h := newHarness(t, files{"a": "x\n"})
	h.ok("batch_operations", `{pipeline_json:{parallel:true,steps:[{action:"edit",params:{path:"a",old_text:"x",new_text:"y y"}},
		{action:"count_occurrences",params:{pattern:"y",path:"a"}}]}}`, "count 2")
}

func TestPipelineTemplateWithNoFilesDoesNotWidenAStep(t *testing.T) {
	h := newHarness(t, files{"a": "x\n"})
	for _, scope := range []string{`path:'{{none.files}}'`, `include_paths:['{{none.files}}']`} {
		h.fails("batch_operations", `{pipeline_json:{steps:[{id:'none',action:'search',params:{pattern:'absent'}},
			{id:'among',action:'search',params:{pattern:'x',`+scope+`}},{action:'delete',input_from:'among'}]}}`, "came out empty")
	}
	h.wantFile("a", "x\n")
}

func TestPipelineRanges(t *testing.T) {
	h := newHarness(t, files{"a": "1\r\n2\r\n3\r\n4"})
	const read = `{pipeline_json:{steps:[{id:'r',action:'read_ranges',params:{path:'a',ranges:[%s]}}]}}`
	h.ok("batch_operations", fmt.Sprintf(read, `{start:2,end:3},{start:9},{end:1},{start:3,end:99}`), "== r: a\n2\n3\n1\n3\n4")
	h.fails("batch_operations", fmt.Sprintf(read, `{start:3,end:2}`), "3-2 is not a range")
}

func TestPipelineRefusesWhatMultipliesItsInput(t *testing.T) {
	name := strings.Repeat("n", 100)
	tree := files{}
	for i := range 100 {
		tree[fmt.Sprint(name, i)] = strings.Repeat("x\n", 1<<11)
	}
	h := newHarness(t, tree)
	for step, want := range map[string]string{
		`action:'search',params:{pattern:'` + strings.Repeat("{{s.files}}", 50_000) + `'}`:            "templates come to over 64 MiB",
		`action:'read_ranges',input_from:'s',params:{ranges:[` + strings.Repeat("{},", 50_000) + `]}`: "at most 64 MiB",
		`action:'merge',input_from_all:[` + strings.Repeat("'s',", 201) + `]`:                         "201 inputs",
	} {
		h.fails("batch_operations", `{pipeline_json:{steps:[{id:'s',action:'search',params:{pattern:'x'}},{`+step+`}]}}`, want)
	}
}

func TestPipelineEditsManyFiles(t *testing.T) {
	tree, want := files{}, files{}
	for i := range 192 {
		name := fmt.Sprintf("%03d.json", i)
		tree[name], want[name] = fmt.Sprintf("[%d]", i), fmt.Sprintf("[%d", i)
	}
	h := newHarness(t, tree)
	const call = `{pipeline_json:{steps:[{id:'s',action:'search',params:{pattern:'['}},{action:'edit',input_from:'s',params:{old_text:'%s',new_text:''}}]}}`
	h.write("070.json", "[70")
	h.write("071.json", "[71")
	before := h.snapshot()
	h.fails("batch_operations", fmt.Sprintf(call, "]"), "in 070.json: old_text not found", "!no longer parses")
	h.wantTree(before)
	h.write("070.json", tree["070.json"])
	h.write("071.json", tree["071.json"])
	h.ok("batch_operations", fmt.Sprintf(call, "]"), "192 edits", "\n019.json: Warning", "!\n020.json: Warning", "others may not parse")
	h.wantTree(want)
}
