package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// makeWritesInputs fills $1 from the wide suite's inputs in $2, Go's source in
// $3 and the npm packages in $4. Each text has one line that starts with MARK.
const makeWritesInputs = `
mkdir "$1"
go build -o "$1" github.com/evanw/esbuild/cmd/esbuild
cd "$1"
ln -s "$2/flat" "$2/deep" "$4/node_modules" .
ln -s "$3" go
text() { head -c $1 "$2/code" | iconv -c -f utf-8 -t utf-8 2>/dev/null | tr -d '\r\0' | sed '$d' | sed "$3i MARK one"; }
text 16000 "$2" 200 >small
text 48000000 "$2" 700000 >big
node -e 'console.log(JSON.stringify(fs.readFileSync(0, "utf8")))' <big >big.json
cp node_modules/express/lib/response.js small.js
for f in $(find node_modules/ -name '*.cjs' -size +3k | sort); do echo '(function () {'; sed '/^#!/d' "$f"; echo; echo '})();'; done >big.js`

// wideData returns the directory that holds the inputs of the wide suite.
func (b *bench) wideData() (string, error) {
	goSource, err := goSourceTree()
	if err != nil {
		return "", err
	}
	goFiles, err := program(goSource, "rg", "--files", "--null", "--sort", "path", "--type", "go").paths()
	if err != nil {
		return "", err
	}
	return b.cached("wide", func(path string) error { return writeWideInputs(path, goSource, goFiles) })
}

func (b *bench) writesInputs() (string, error) {
	goSource, goErr := goSourceTree()
	node, nodeErr := b.nodePeers()
	wide, wideErr := b.wideData()
	if err := errors.Join(goErr, nodeErr, wideErr); err != nil {
		return "", err
	}
	return b.cached("writes", func(path string) error { return shell(b.bin, makeWritesInputs, path, wide, goSource, node).run() })
}

var undoLast = toolCall{"backup", object{"action": "undo_last"}}

func fileChanges(inputs string) ([]fileChange, error) {
	var rows []fileChange
	for _, f := range [][2]string{{"small", "16 KB"}, {"big", "48 MB"}} {
		text, err := os.ReadFile(filepath.Join(inputs, f[0]))
		if err != nil {
			return nil, err
		}
		rows = append(rows, named(f[1], slices.Concat(writeRows(f[0], string(text)), editRows(f[0]), backupRows(f[0])))...)
		rows = append(rows, named(f[1], entryRows(inputs, f[0]))...)
	}
	rows = append(rows, named("Go's source", entryRows(inputs, "go"))...)
	for _, tree := range [][2]string{{"flat", "100,000 files"}, {"deep", "a deep tree"}} {
		const copyMoveDelete = 3 // The trash takes a move and a delete.
		rows = append(rows, named(tree[1], entryRows(inputs, tree[0])[:copyMoveDelete])...)
	}
	return slices.Concat(rows, treeRows(inputs), historyRows(), minifyRows(inputs)), nil
}

func named(input string, rows []fileChange) []fileChange {
	for i := range rows {
		rows[i].work += ": " + input
	}
	return rows
}

// writeRows replace or create f. A large text reaches the peer as JSON too.
func writeRows(name, text string) []fileChange {
	in := `"$1"/` + name
	old, sourceName, source := "sd 'MARK one' mark <"+in, "cat", "cat "+in
	if name == "big" {
		sourceName, source = "JSON.parse", `node -e 'process.stdout.write(JSON.parse(fs.readFileSync(0)))' <"$1"/big.json`
	}
	row := func(work, setup, filter string, args object) fileChange {
		args["path"] = "f"
		filterName, _, _ := strings.Cut(filter, " -")
		return fileChange{
			work: "`write_file` " + work, setup: setup, ours: toolCall{"write_file", args},
			peerName: sourceName + filterName, peer: source + filter + " >f", synced: "f .",
		}
	}
	create, over := row("new", "rm -f f", "", object{"content": text}), row("over", old+" >f", "", object{"content": text})
	if name == "small" { // The official server ends at a message of 10 MB.
		create.node, over.node = create.ours, over.ours
	}
	dry := row("dry run", old+" >f", " | diff -u f -", object{"content": text, "dry_run": true})
	dry.peer, dry.synced, dry.reply, dry.back = strings.TrimSuffix(dry.peer, " >f"), "", "+MARK one", ":"
	ubi := row("", old+" >f; rm -f f.bak", "", object{"content": text})
	ubi.work, ubi.ours.tool, ubi.peer, ubi.synced = "`ubi_write_file`", "ubi_write_file", "cp f f.bak; "+ubi.peer, "f f.bak ."
	decode := row("base64", old+" >f; base64 -w0 "+in+" >../encoded", "", object{"content_base64": base64.StdEncoding.EncodeToString([]byte(text))})
	decode.peerName, decode.peer, decode.back = "base64 -d", "base64 -d ../encoded >f", old+" >f"
	if name == "big" {
		decode.setup += `; sed 's/.*/"&"/' ../encoded >../encoded.json`
		decode.peerName, decode.peer = sourceName, `node -e 'fs.writeFileSync("f", JSON.parse(fs.readFileSync(0)), "base64")' <../encoded.json`
	}
	const toCRLF, toUTF16 = ` | sed -e 's/$/\r/'`, " | iconv -f utf-8 -t utf-16"
	return []fileChange{
		create, over, dry, ubi, decode,
		row("over CRLF", old+toCRLF+" >f", toCRLF, object{"content": text}),
		row("over UTF-16", old+toUTF16+" >f", toUTF16, object{"content": text}),
		row("as GB 18030", "rm -f f", " | iconv -f utf-8 -t gb18030", object{"content": text, "encoding": "gb18030"}),
	}
}

// editRows change a copy of the input called name.
func editRows(name string) []fileChange {
	row := func(tool, mode, peer string, args object) fileChange {
		args["path"] = "f"
		return fileChange{
			work: strings.TrimSpace("`" + tool + "` " + mode), setup: `cp "$1"/` + name + " f", ours: toolCall{tool, args},
			peerName: strings.Fields(peer)[0], peer: peer + " f", synced: "f .",
		}
	}
	const mark = "sd -F 'MARK one' 'MARK two'"
	one := row("edit_file", "replace", mark, object{"old_text": "MARK one", "new_text": "MARK two"})
	if name == "small" {
		one.node = toolCall{"edit_file", object{"path": "f", "edits": []object{{"oldText": "MARK one", "newText": "MARK two"}}}}
	}
	one.undo = undoLast
	var edits []object
	script := "sed -i"
	for _, word := range strings.Fields("func return package import if the err int for type") {
		edits = append(edits, object{"old_text": word, "new_text": strings.ToUpper(word), "replace_all": true})
		script += fmt.Sprintf(" -e s/%s/%s/g", word, strings.ToUpper(word))
	}
	return []fileChange{
		one,
		row("edit_file", "tolerant", `sd 'MARK[ \t]+one' 'MARK two'`, object{"old_text": "MARK   one", "new_text": "MARK two", "tolerant_whitespace": true}),
		row("edit_file", "search_replace", "sd -F err fault", object{"mode": "search_replace", "pattern": "err", "replacement": "fault"}),
		row("edit_file", "regex", `sd 'func (\w+)' 'def $1'`, object{"mode": "regex", "pattern": `func (\w+)`, "replacement": "def $1"}),
		row("edit_file", "delete_range", "sed -i 100,150d", object{"mode": "delete_range", "start_line": 100, "end_line": 150}),
		row("edit_file", "replace_range", "sed -i 100,150cnew", object{"start_line": 100, "end_line": 150, "new_text": "new"}),
		row("edit_file", "insert", `sd -F 'MARK one' "$(printf 'MARK one\nnew')"`, object{"anchor": "MARK one", "new_text": "new"}),
		row("multi_edit", "of 10 words", script, object{"edits": edits}),
		row("ubi_edit_file", "", mark, object{"old_string": "MARK one", "new_string": "MARK two"}),
		row("project_replace", "", "sd -F err fault", object{"find": "err", "replace": "fault"}),
	}
}

// backupRows look at the backup of an edit, or restore it.
func backupRows(name string) []fileChange {
	in := `"$1"/` + name
	history := []toolCall{{"edit_file", object{"path": "f", "old_text": "MARK one", "new_text": "MARK two"}}}
	row := func(action, reply, peerName, peer string, args object) fileChange {
		args["action"] = action
		return fileChange{
			work: "`backup` " + action, setup: "cp " + in + " f", history: history, ours: toolCall{"backup", args}, reply: reply,
			peerName: peerName, peer: peer,
		}
	}
	// Like fsu, the peers check the file before they replace it, and keep it.
	restore := row("restore", "Undid", "cmp; cp -b", "cmp f "+in+"; cp -b "+in+" f; mv f~ ../kept", object{"backup_id": lastID})
	restore.synced = "f ."
	compare := row("compare", "+MARK two", "diff -u", "diff -u "+in+" f", object{"backup_id": lastID})
	compare.setup, compare.history = "sd 'MARK one' 'MARK two' <"+in+" >f", slices.Concat([]toolCall{
		{"edit_file", object{"path": "f", "old_text": "MARK two", "new_text": "MARK one"}}}, history)
	return []fileChange{restore, compare}
}

// entryRows copy, move and delete the input called name. To refuse what holds a
// repository and to report a size, fsu looks at all of a tree, as du does. That
// is added to mv, which looks at nothing below the top.
func entryRows(inputs, name string) []fileChange {
	real := `"$(realpath "$1"/` + name + `)"`
	link, synced := "cp -al "+real+" a 2>/dev/null || cp -a "+real+" a", "-f ."
	mvName, mv := "du; mv", func(from, to string) string { return fmt.Sprintf("du -s %s; mv %[1]s %s", from, to) }
	if name == "small" || name == "big" {
		mvName, mv = "mv", func(from, to string) string { return "mv " + from + " " + to }
	}
	move := fileChange{
		work: "`move_file`", setup: link, ours: toolCall{"move_file", object{"source_path": "a", "dest_path": "b"}},
		peerName: mvName, peer: mv("a", "b"), synced: ".", back: mv("b", "a"), undo: undoLast,
	}
	if name == "small" {
		move.node = toolCall{"move_file", object{"source": "a", "destination": "b"}}
	}
	return []fileChange{
		{
			work: "`copy_file`", ours: toolCall{"copy_file", object{"source_path": filepath.Join(inputs, name), "dest_path": "a"}},
			peerName: "cp -r", peer: "cp -r " + real + " a", synced: synced, back: "aside a",
		},
		move,
		{
			work: "`delete_file` permanent", setup: link, ours: toolCall{"delete_file", object{"path": "a", "permanent": true}},
			peerName: "rm -r", peer: "rm -r a", synced: ".",
		},
		{
			work: "`delete_file`", setup: link, ours: toolCall{"delete_file", object{"path": "a"}},
			peerName: mvName, peer: mv("a", "../trashed"), synced: ". ..", back: mv("../trashed", "a"),
			undo: toolCall{"backup", object{"action": "restore_trash", "sd_id": lastID}},
		},
		{
			work: "`backup` purge_trash", setup: link, history: []toolCall{{"delete_file", object{"path": "a"}}},
			ours:     toolCall{"backup", object{"action": "purge_trash", "sd_id": lastID, "dry_run": false}},
			peerName: "rm -r", peer: "rm -r a", reply: "Erased 1 item",
		},
	}
}

// treeRows change many files in one call.
func treeRows(inputs string) []fileChange {
	const goNet, modules = `cp -r "$1"/go/net a`, `cp -r "$1"/node_modules/ a`
	const thousand = `mkdir a; cd a; head -n 40000 "$1"/big | split -d -a 3 -l 40 --filter 'cat >$FILE.c; echo MARK >>$FILE.c'`
	sd := func(flags, from, to string) string {
		return fmt.Sprintf("rg -uu -l0 %s '%s' a | xargs -0 sd '%s' '%s'", flags, from, from, to)
	}
	each := func(operation func(name string) object) toolCall {
		operations := make([]object, 1000)
		for i := range operations {
			operations[i] = operation(fmt.Sprintf("x%03d.c", i))
		}
		return toolCall{"batch_operations", object{"request_json": object{"operations": operations}}}
	}
	pipeline := func(pattern, action string, params object) toolCall {
		return toolCall{"batch_operations", object{"pipeline_json": object{"steps": []object{
			{"id": "find", "action": "search", "params": object{"pattern": pattern, "path": "a"}},
			{"action": action, "input_from": "find", "params": params},
		}}}}
	}
	row := func(work, setup string, ours toolCall, peerName, peer, back string) fileChange {
		return fileChange{work: work, setup: setup, ours: ours, peerName: peerName, peer: peer, synced: "-f .", back: back}
	}
	undone := func(c fileChange) fileChange { c.undo = undoLast; return c }
	replace := func(from, to string, literal bool) toolCall {
		return toolCall{"project_replace", object{"path": "a", "find": from, "replace": to, "literal": literal, "include_ignored": true}}
	}
	wsl := toolCall{"wsl", object{"wsl_path": filepath.Join(inputs, "node_modules"), "windows_path": "a"}}
	const rsync = `rsync -rm --exclude .bin "$1"/node_modules/ a`
	mkdir := row("`create_directory`: 3 levels", "rm -rf a", toolCall{"create_directory", object{"path": "a/b/c"}}, "mkdir -p", "mkdir -p a/b/c", "")
	mkdir.synced = ". a a/b"
	return []fileChange{
		mkdir,
		row("`create_directory`: 200 levels", "rm -rf a", toolCall{"create_directory", object{"path": strings.Repeat("a/", 200)}}, "mkdir -p", "mkdir -p "+strings.Repeat("a/", 200), ""),
		undone(row("`project_replace`: node_modules", modules, replace("function", "funktion", true), peerReplacer, sd("", "function", "funktion"), sd("", "funktion", "function"))),
		row("`project_replace` regex: Go's net", goNet, replace(`func (\w+)`, "funk $1", false), peerReplacer, sd("", `func (\w+)`, "funk $1"), sd("", "funk ", "func ")),
		undone(row("batch of 1,000 edits", thousand, each(func(name string) object {
			return object{"type": "edit", "path": "a/" + name, "old_text": "MARK\n", "new_text": "MARC\n"}
		}), "sd", "sd MARK MARC a/*", "sd MARC MARK a/*")),
		row("batch of 1,000 new files", "mkdir a", each(func(name string) object {
			return object{"type": "write", "path": "a/" + name, "content": "new\n"}
		}), "split", "yes new | head -n 1000 | split -d -a 3 -l 1 --additional-suffix .c - a/x", "aside a; mkdir a"),
		row("batch of 1,000 copies", thousand+"; mkdir ../b", each(func(name string) object {
			return object{"type": "copy", "source": "a/" + name, "destination": "b/" + name}
		}), "cp", "cp a/* b", "aside b; mkdir b"),
		undone(row("batch of 1,000 moves", thousand+"; mkdir ../b", each(func(name string) object {
			return object{"type": "move", "source": "a/" + name, "destination": "b/" + name}
		}), "mv", "mv a/* b", "mv b/* a")),
		undone(row("`delete_file` of 1,000 paths", thousand+"; mkdir -p ../../bin", each(func(name string) object {
			return object{"type": "delete", "path": "a/" + name}
		}), "mv", "mv a/* ../bin", "mv ../bin/* a")),
		undone(row("batch rename of 1,000 files", thousand, toolCall{"batch_operations", object{"rename_json": object{"path": "a", "mode": "change_extension", "extension": "h"}}},
			"perl", `perl -e 'rename $_, s/c$/h/r for @ARGV' a/*`, `perl -e 'rename $_, s/h$/c/r for @ARGV' a/*`)),
		// These two leave valid Go, since the check of syntax stops once a few files are broken.
		row("pipeline edit: Go's net", goNet, pipeline("err", "edit", object{"old_text": "err", "new_text": "erz"}), peerReplacer, sd("", "err", "erz"), sd("", "erz", "err")),
		row("pipeline regex_transform: Go's net", goNet, pipeline("func ", "regex_transform", object{"patterns": []object{{"pattern": `func (\w+)\(`, "replacement": "func old_$1("}}}),
			peerReplacer, sd("", `func (\w+)\(`, "func old_$1("), sd("", "func old_", "func ")),
		row("pipeline copy of 1,000 files", thousand, pipeline("MARK", "copy", object{"destination": "b"}), "rg -l | xargs cp", "mkdir b; rg -l0 MARK a | xargs -0 cp -t b", "aside b"),
		row("`wsl` sync, all new: node_modules", "", wsl, "rsync", rsync, "aside a"),
		row("`wsl` sync, no change: node_modules", rsync, wsl, "rsync -c", rsync+" -c", ":"),
	}
}

// historyRows look through 300 backups and 100 trash items, as git does through commits.
func historyRows() (rows []fileChange) {
	const commits = `[ -d ../log ] || { git init -q ../log; for i in $(seq 300); do
printf 'commit refs/heads/log\ncommitter a <a@example.com> 0 +0000\ndata 0\nM 644 inline f\ndata 4\n%03d\n' $i; done | git -C ../log fast-import --quiet; }`
	past := slices.Repeat([]toolCall{
		{"write_file", object{"path": "f", "content": "one"}}, {"write_file", object{"path": "f", "content": "two"}}, {"delete_file", object{"path": "f"}},
	}, 100)
	row := func(action, reply, git string, args object) fileChange {
		args["action"] = action
		return fileChange{
			work: "`backup` " + action + ": 300 backups", setup: commits, past: past, ours: toolCall{"backup", args}, reply: reply,
			peerName: "git " + git, peer: "git -C ../log " + git + " --name-status log -- f", back: ":",
		}
	}
	return []fileChange{
		row("list", "300 backups", "log", object{}),
		row("undo_chain", "300 backups", "log", object{"file_path": "f"}),
		row("list_trash", "100 items", "log --diff-filter=A", object{}),
		row("cleanup", "200 backups", "log", object{"all": true}),
		row("info", "trash", "show", object{"backup_id": lastID}),
	}
}

func minifyRows(inputs string) (rows []fileChange) {
	for _, name := range []string{"small.js", "big.js"} {
		const esbuild = `"$1"/esbuild --charset=utf8 --legal-comments=inline --ignore-annotations --log-level=error --minify --keep-names <"$1"/`
		rows = append(rows, fileChange{
			work: "`minify_js`: " + name, setup: "rm -f f",
			ours:     toolCall{"minify_js", object{"path": filepath.Join(inputs, name), "output_path": "f", "mangle": true}},
			peerName: "esbuild", peer: esbuild + name + " >f", synced: "f .",
		})
	}
	return rows
}
