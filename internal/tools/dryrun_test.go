package tools

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

// moreChanges adds the modes and actions that pathRows has no need of. In them,
// BACKUP and TRASH are the ids of an edit and a delete.
var moreChanges = []string{
	`write_file path:'d/f.js',content_base64:'AA=='`,
	`edit_file path:'d/f.js',mode:'search_replace',pattern:'hit',replacement:'miss'`,
	`edit_file path:'d/f.js',mode:'regex',pattern:'h.t',replacement:'miss'`,
	`edit_file path:'d/f.js',mode:'delete_range',start_line:1,end_line:1`,
	`edit_file path:'d/f.js',mode:'replace_range',start_line:1,end_line:1,new_text:'x'`,
	`edit_file path:'d/f.js',mode:'insert',anchor:'hit',new_text:'x'`,
	`edit_file path:'d/f.js',occurrence:1,` + editHit,
	`multi_edit path:'d/f.js',edits_json:[{` + editHit + `,FLAG}]`,
	`batch_operations request_json:{FLAG,operations:[{type:'delete',path:'d'}]}`,
	`batch_operations request_json:{operations:[{type:'delete',path:'d'},{FLAG,type:'create_dir',path:'e'}]}`,
	`batch_operations pipeline_json:{FLAG,steps:[{action:'delete',params:{files:'d/f.js'}}]}`,
	`batch_operations pipeline_json:{steps:[{FLAG,action:'delete',params:{files:'d/f.js'}}]}`,
	`batch_operations pipeline_json:{steps:[{action:'delete',params:{FLAG,files:'d/f.js'}}]}`,
	`batch_operations rename_json:{FLAG,path:'d',mode:'to_uppercase'}`,
	`backup action:'undo_last'`,
	`backup action:'restore',backup_id:'BACKUP'`,
	`backup action:'restore',backup_id:'BACKUP',file_path:'d/f.js'`,
	`backup action:'restore_trash',sd_id:'TRASH'`,
	`backup action:'purge_trash',all:true`,
	`backup action:'cleanup',all:true`,
	`git action:'commit',message:'m',paths:['d']`,
	`git action:'restore',staged:true,rev:'HEAD~1',paths:['d']`,
	`git action:'branch',name:'new'`,
	`git action:'branch',name:'old',checkout:true`,
	`git action:'branch',name:'old',delete:true`,
}

// checkDryRun runs the call with each spelling of the flag, and then for real,
// which must change something.
func (h *harness) checkDryRun(tool string, withFlag func(flag string) string) {
	h.t.Helper()
	// This ends the journal's work in the background, which touches the store.
	if err := h.journal().Close(); err != nil {
		h.t.Fatal(err)
	}
	for _, flag := range []string{"dry_run:true", "preview:'true'", "dry_run:false,preview:true"} {
		args := withFlag(flag)
		before := h.state(".", "../state")
		h.ok(tool, args)
		h.wantState(args, before, h.state(".", "../state"))
	}
	args := withFlag("dry_run:false")
	before := h.state(".", "../state")
	if h.ok(tool, args); maps.Equal(before, h.state(".", "../state")) && tool != "analyze_operation" {
		h.t.Errorf("%s changes nothing even for real", args)
	}
}

func TestDryRunsChangeNothing(t *testing.T) {
	t.Parallel()
	var covered []string
	for _, row := range pathRows() {
		if row.use != writes {
			continue
		}
		covered = append(covered, row.tool())
		t.Run(row.param, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, row)
			args := tr.request(tr.ordinary(), "FLAG,").Args
			if err := tr.journal().Close(); err != nil {
				t.Fatal(err)
			}
			tr.checkDryRun(row.tool(), func(flag string) string { return strings.Replace(args, "FLAG", flag, 1) })
		})
	}
	for _, each := range append(new(Session).ultraTools(), ubiTools()...) {
		if each.Effect != tool.Reads && !slices.Contains(covered, each.Name) {
			t.Errorf("%s changes files, and needs a row that writes", each.Name)
		}
	}
	for _, change := range moreChanges {
		name, args, _ := strings.Cut(change, " ")
		if !strings.Contains(args, "FLAG") {
			args += ",FLAG"
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, files{"d/f.js": "hit(1)\n", "gone": ""}, func(s *tool.Settings) { s.NoIndex = true })
			if name == "git" {
				h.initRepo(".")
				h.git("branch", "old")
				h.write("d/g", "")
				h.commitAll(".", "Second")
			}
			ids := regexp.MustCompile(`(sd-)?\d{8}-\d{6}-\w+`)
			backup := ids.FindString(h.ok("edit_file", `{path:'d/f.js',old_text:'1',new_text:'2'}`).Text)
			trash := ids.FindString(h.ok("delete_file", `{path:'gone'}`).Text)
			h.checkDryRun(name, func(flag string) string {
				return strings.NewReplacer("FLAG", flag, "BACKUP", backup, "TRASH", trash).Replace("{" + args + "}")
			})
		})
	}
}
