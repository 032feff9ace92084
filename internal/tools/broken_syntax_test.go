package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryChangeWarnsOfBrokenSyntax(t *testing.T) {
	const edit = `old_text:'(2)',new_text:'(2'`
	for _, route := range [][2]string{
		{"edit_file", `{path:'NAME',` + edit + `}`},
		{"multi_edit", `{path:'NAME',edits:[{` + edit + `}]}`},
		{"ubi_edit_file", `{path:'NAME',old_string:'(2)',new_string:'(2'}`},
		{"write_file", `{path:'NAME',content:'f(2'}`},
		{"batch_operations", `{request:{operations:[{type:'edit',path:'NAME',` + edit + `}]}}`},
		{"batch_operations", `{pipeline:{steps:[{action:'edit',params:{files:['NAME'],` + edit + `}}]}}`},
		{"project_replace", `{` + edit + `,preview:true}`},
		{"project_replace", `{` + edit + `}`},
	} {
		for name, form := range map[string]string{"a.ts": "UTF-16", "a.py": "BOM"} {
			h := newHarness(t, files{name: fileForms[form]("f(1)\nf(2)\n")})
			h.ok(route[0], strings.Replace(route[1], "NAME", name, 1), "no longer parses: line ")
		}
	}
}

func TestReplaceBoundsItsSyntaxChecks(t *testing.T) {
	tree := files{"a.js": "f(1))", "b.txt": "f(1)", "large.go": "package p\nvar v = w\n" + strings.Repeat(" ", 400<<10), "large.js": "f(1)//" + strings.Repeat(" ", 400<<10)}
	for i := range 7 {
		tree[fmt.Sprintf("%d.js", i)] = "f(1)"
	}
	h := newHarness(t, tree)
	h.ok("project_replace", `{find:'1)',replace:'1 +)',preview:true}`,
		"4.js: Warning", "!5.js: Warning", "It breaks 2 other files too", "Not checked: 1 file, starting with large.js")
	h.ok("project_replace", `{path:'large.js',find:'1)',replace:'1 +)',preview:true}`, "large.js: Warning", "!Not checked")
	h.ok("project_replace", `{find:'= w',replace:'= other'}`, "!Not checked")
	h.ok("project_replace", `{find:'1',replace:'2',exclude_paths:['large.js']}`, "!Warning", "!Not checked")
}

func TestExtractWarnsOfANewFileThatDoesNotParse(t *testing.T) {
	const move = `{dry_run:true,request:{operations:[{type:'extract',source:'a.go',symbol:'f',destination:'b.go'}%s]}}`
	h := newHarness(t, files{"a.go": twins})
	h.ok("batch_operations", fmt.Sprintf(move, ""), "b.go: Warning: the new file does not parse")
	h.ok("batch_operations", fmt.Sprintf(move, `,{type:'edit',path:'b.go',old_text:'func',new_text:'package p\nfunc'}`), "!Warning")
}
