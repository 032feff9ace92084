package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

func (b *bench) otherTools() error {
	return errors.Join(b.handshake(), b.batchEdits(), b.copyAndDelete(), b.gitOverhead())
}

func (b *bench) handshake() error {
	var tools json.RawMessage
	took, err := medians(3*b.runs, func() (took time.Duration, err error) {
		start := time.Now()
		err = b.mcp("--read-only", b.tree).withMCP(func(s *server) error {
			took = time.Since(start)
			return s.request("tools/list", object{}, &tools)
		})
		return took, err
	})
	if err != nil {
		return err
	}
	printRow("start to the answer to `initialize`", millis(took[0]), "", "", "under 30 ms", took[0] < 30*time.Millisecond)
	printSize("`tools/list`", uint64(len(tools)), "", 14*humanize.KByte)
	return nil
}

func smallFile(i int) (path, content string) {
	return fmt.Sprintf("d%d/f%d.c", i/100, i), numberedLines(80)
}

func (b *bench) batchEdits() error {
	const files = 1000
	dir, err := b.writeFiles("batch", files, smallFile)
	if err != nil {
		return err
	}
	// Each trial, of either side, takes every file to the next version.
	version := 0
	name := func(version int) string { return "value_00042" + strings.Repeat("x", version) + " =" }
	edit := func(i int) object {
		path, _ := smallFile(i)
		return object{"path": filepath.Join(dir, path), "old_text": name(version), "new_text": name(version + 1)}
	}
	check := func() error {
		version++
		found, err := program(dir, "rg", "--files-with-matches", name(version)).answer()
		if err == nil && found.lines != files {
			err = fmt.Errorf("%d of %d files were edited", found.lines, files)
		}
		return err
	}
	return b.mcp(dir).withMCP(func(s *server) error {
		batch := timed(func() error {
			operations := make([]object, files)
			for i := range operations {
				operations[i] = edit(i)
				operations[i]["type"] = "edit"
			}
			return s.do("batch_operations", object{"request_json": object{"operations": operations}})()
		})
		singly := timed(func() (err error) {
			for i := 0; i < files && err == nil; i++ {
				err = s.do("edit_file", edit(i))()
			}
			return err
		})
		_, err := race{"a batch of 1,000 edits", "single calls", batch.then(check, syncDisks), singly.then(check, syncDisks), 3}.run(b.runs)
		return err
	})
}

// copyAndDelete keeps every copy until the end, because creating files just
// after deleting as many is several times slower on ext4.
func (b *bench) copyAndDelete() error {
	source, err := b.writeFiles("copy/source", 10_000, smallFile)
	if err != nil {
		return err
	}
	var latest string
	copies := 0
	copyTrial := func(copyTo func(destination string) error) trial {
		return timed(func() error {
			copies++
			latest = fmt.Sprint(source, copies)
			return copyTo(latest)
		}).then(func() error {
			return sameAnswer(program(latest, "rg", "--count", ""), program(source, "rg", "--count", ""))
		}, syncDisks)
	}
	return b.mcp(filepath.Dir(source)).withMCP(func(s *server) error {
		ours := copyTrial(func(to string) error { return s.do("copy_file", object{"source_path": source, "dest_path": to})() })
		peer := copyTrial(func(to string) error { return shell("", `cp -a "$1" "$2"; sync`, source, to).run() })
		if _, err := (race{"`copy_file` of 10,000 files", "cp -a; sync", ours, peer, noSlower}).run(b.runs); err != nil {
			return err
		}
		return softDelete(s, latest)
	})
}

// softDelete shows that no bytes are copied, by finding the very same file in the trash.
func softDelete(s *server, dir string) error {
	path, _ := smallFile(0)
	original, err := os.Stat(filepath.Join(dir, path))
	if err != nil {
		return err
	}
	took, err := timed(s.do("delete_file", object{"path": dir}))()
	if err != nil {
		return err
	}
	stored, err := program("", "rg", "--files", "--null", "-uu", "--glob", filepath.Base(path), os.Getenv("FSU_STATE_DIR")).paths()
	if err != nil {
		return err
	}
	moved := false
	for _, path := range stored {
		info, err := os.Stat(path)
		moved = moved || err == nil && os.SameFile(info, original)
	}
	printRow("`delete_file` of 10,000 files, to the trash", millis(took), "", "", "no bytes copied", moved)
	return nil
}

func (b *bench) gitOverhead() error {
	dir, err := b.writeFiles("git", 200, smallFile)
	if err != nil {
		return err
	}
	const commit = `git init -q; git add .; git -c user.name=bench -c user.email=bench@example.com commit -qm first; echo >>d0/f0.c`
	if err := shell(dir, commit).run(); err != nil {
		return err
	}
	return b.mcp(dir).withMCP(func(s *server) error {
		for action, want := range map[string]string{"status": "f0.c", "diff": "f0.c", "log": "first"} {
			took, err := medians(quick*b.runs, timed(s.expect("git", object{"action": action}, want)), timed(program(dir, "git", action).run))
			if err != nil {
				return err
			}
			printRow("`git` "+action, millis(took[0]), "git "+millis(took[1]), "", "adds under 10 ms", took[0]-took[1] < 10*time.Millisecond)
		}
		return nil
	})
}
