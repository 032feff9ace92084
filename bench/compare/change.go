package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// The replacement that is timed. The new name occurs nowhere in the tree, so
// replacing it back restores the tree.
const oldName, newName = "copy_from_user", "fetch_from_userland"

// A rewrite knows what the files that hold a name should be before and after.
type rewrite struct {
	dir, from     string
	files         []string
	before, after []uint64
}

func planRewrite(dir, from, to string) (*rewrite, error) {
	files, err := program(dir, "rg", "--files-with-matches", "--null", from).paths()
	if err != nil {
		return nil, err
	}
	r := &rewrite{dir: dir, from: from, files: files}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		r.before = append(r.before, xxhash.Sum64(data))
		r.after = append(r.after, xxhash.Sum64(bytes.ReplaceAll(data, []byte(from), []byte(to))))
	}
	return r, nil
}

// holds returns a step that checks the files' contents.
func (r *rewrite) holds(hashes []uint64) func() error {
	return func() error {
		for i, file := range r.files {
			data, err := os.ReadFile(filepath.Join(r.dir, file))
			if err != nil {
				return err
			}
			if xxhash.Sum64(data) != hashes[i] {
				return fmt.Errorf("%s does not have the expected contents", file)
			}
		}
		return syncDisks()
	}
}

// trial times replace, and checks the tree after it and after undo.
func (r *rewrite) trial(replace, undo func() error) trial {
	return timed(replace).then(r.holds(r.after), undo, r.holds(r.before))
}

const peerReplacer = "rg -l | xargs sd"

func (r *rewrite) peerTrial() trial {
	const script = `rg -l -0 "$1" | xargs -0 sd "$1" "$2"`
	return r.trial(shell(r.dir, script, oldName, newName).run, shell(r.dir, script, newName, oldName).run)
}

func (r *rewrite) String() string { return fmt.Sprintf("`%s` in %d files", r.from, len(r.files)) }

func (b *bench) replaceAndUndo() error {
	return b.withCopy(func(dir string) error {
		r, err := planRewrite(dir, oldName, newName)
		if err != nil {
			return err
		}
		var undos []time.Duration
		undo := func() error {
			took, err := timed(b.grep(dir, "--undo").run)()
			undos = append(undos, took)
			return err
		}
		took, err := medians(b.runs, r.trial(b.grep(dir, oldName, "-r", newName, "--write").run, undo), r.peerTrial())
		if err != nil {
			return err
		}
		printRatio("`--write`: "+r.String(), took[0], peerReplacer, took[1], 1.2)
		printRatio("`--undo`", median(undos), "--write", took[0], 2)
		return nil
	})
}

func (b *bench) projectReplace() error {
	return b.withCopy(func(dir string) error {
		r, err := planRewrite(dir, oldName, newName)
		if err != nil {
			return err
		}
		return b.mcp(dir).withMCP(func(s *server) error {
			if err := s.awaitIndex(); err != nil {
				return err
			}
			// A search makes the server take in a trial's changes before the next.
			catchUp := s.do("search_files", searchArgs(dir, query{pattern: oldName}))
			ours := r.trial(
				s.do("project_replace", object{"path": dir, "find": oldName, "replace": newName}),
				s.do("backup", object{"action": "undo_last"}),
			)
			_, err := race{r.String(), peerReplacer, ours.then(catchUp), r.peerTrial().then(catchUp), 2}.run(b.runs)
			return err
		})
	})
}

// editedLines makes a file of 130 KB.
const editedLines = 2500

// editTrial changes one line of a file back and forth, and checks the result.
func editTrial(path string, edit func(old, replacement string) error) trial {
	content, old, replacement := numberedLines(editedLines), "value_01250 =", "other_01250 ="
	return timed(func() error { return edit(old, replacement) }).then(func() error {
		content, old, replacement = strings.Replace(content, old, replacement, 1), replacement, old
		data, err := os.ReadFile(path)
		if err == nil && string(data) != content {
			err = fmt.Errorf("%s is wrong after an edit", path)
		}
		return err
	}, syncDisks)
}

// officialServer is server-filesystem, installed in node, serving dir.
func officialServer(node, dir string) command {
	return program(dir, "node", filepath.Join(node, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), dir)
}

func (b *bench) editAndRead() error {
	node, err := b.nodePeers()
	if err != nil {
		return err
	}
	dir, err := b.writeFiles("edit", 2, func(i int) (string, string) { return fmt.Sprint(i, ".c"), numberedLines(editedLines) })
	if err != nil {
		return err
	}
	return b.mcp(dir).withMCP(func(ours *server) error {
		return officialServer(node, dir).withMCP(func(peer *server) error {
			return b.raceEdits(ours, filepath.Join(dir, "0.c"), peer, filepath.Join(dir, "1.c"))
		})
	})
}

func (b *bench) raceEdits(ours *server, ourFile string, peer *server, peerFile string) error {
	const peerName = "server-filesystem"
	head := strings.TrimSuffix(numberedLines(60), "\n")
	reads := race{"60 lines of a 130 KB file", peerName,
		timed(ours.expect("read_file", object{"path": ourFile, "head": 60}, head)),
		timed(peer.expect("read_text_file", object{"path": peerFile, "head": 60}, head)), noSlower}
	edits := race{"one edit of that file", peerName,
		editTrial(ourFile, func(old, replacement string) error {
			return ours.do("edit_file", object{"path": ourFile, "old_text": old, "new_text": replacement})()
		}),
		editTrial(peerFile, func(old, replacement string) error {
			return peer.do("edit_file", object{"path": peerFile, "edits": []object{{"oldText": old, "newText": replacement}}})()
		}), noSlower}
	for _, r := range []race{reads, edits} {
		if _, err := r.run(quick * b.runs); err != nil {
			return err
		}
	}
	return nil
}
