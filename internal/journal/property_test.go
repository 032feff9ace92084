package journal_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/testenv"
)

func TestMain(m *testing.M) {
	// Defaults that keep the suite quick and repeatable; the command line wins.
	_ = flag.Set("rapid.checks", "40")
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func drawCommand(t *rapid.T) string {
	name := rapid.Custom(func(t *rapid.T) string {
		return path.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 2).Draw(t, "names")...)
	})
	verb := rapid.SampledFrom([]string{"write", "write", "move", "copy", "trash", "mkdir", "swap"}).Draw(t, "verb")
	if verb == "write" {
		return fmt.Sprint("write ", name.Draw(t, "path"), " ", rapid.SampledFrom([]string{"", "1", "22", "333"}).Draw(t, "text"))
	}
	return fmt.Sprint(verb, " ", name.Draw(t, "from"), " ", name.Draw(t, "to"), rapid.SampledFrom([]string{"", "!"}).Draw(t, "overwrite"))
}

// view lists the tree as tx shows it, in the form of a snapshot without hard links.
func (r *rig) view(tx *journal.Tx, dir string) (lines snapshot) {
	infos, err := tx.ReadDir(r.path(dir))
	ok(r.t, err)
	for _, info := range infos {
		switch name := path.Join(dir, info.Name()); {
		case info.IsDir():
			lines = append(append(lines, name+"/"), r.view(tx, name)...)
		case info.Mode().IsRegular():
			data, _, err := tx.ReadFile(r.path(name))
			ok(r.t, err)
			lines = append(lines, fmt.Sprint(name, "=", string(data), " ", info.Size()))
		default:
			target, err := tx.LinkTarget(r.path(name))
			ok(r.t, err)
			lines = append(lines, name+"->"+target)
		}
	}
	return lines
}

// attempt runs those of the commands that work, and returns the tree that the
// overlay promised along with the errors.
func (r *rig) attempt(dryRun bool, commands []string) (promised, failures snapshot, result journal.Result) {
	result, err := r.Do(context.Background(), r.ws, journal.Options{DryRun: dryRun}, func(tx *journal.Tx) error {
		for _, command := range commands {
			if err := r.run(tx, command); err != nil {
				failures = append(failures, command)
			}
		}
		promised = r.view(tx, ".")
		return nil
	})
	ok(r.t, err)
	return promised, failures, result
}

// Any run of changes does what its dry run and its overlay said, and as many
// undos give back each earlier tree, modes and links included.
func TestUndosGiveBackTheFirstTree(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		if l.otherFS {
			otherFS(t) // A skip inside the check would count as a failure to generate.
		}
		rapid.Check(t, func(t *rapid.T) {
			r := l.rig(t, "a/a=1", "a/b=22", "b/c=4", "c=5")
			if testenv.HasSymlinks() {
				r.make("b/a->../c")
			}
			ok(t, os.Chmod(r.path("a/a"), 0o750))
			ok(t, os.Chmod(r.path("c"), 0o600))
			ok(t, os.Chmod(r.path("b"), 0o711))
			if !l.otherFS { // A link cannot reach into a trash on another file system.
				r.make("b/b==a/b")
			}
			var past []snapshot
			for range rapid.IntRange(1, 4).Draw(t, "transactions") {
				commands := rapid.SliceOfN(rapid.Custom(drawCommand), 1, 8).Draw(t, "commands")
				before, entries := r.snapshot(true), len(r.entries())
				dry, dryFailures, _ := r.attempt(true, commands)
				r.wantSame(before)
				if len(r.entries()) != entries {
					t.Fatalf("the dry run made an entry")
				}
				promised, failures, result := r.attempt(false, commands)
				actual, _, _ := r.attempt(true, nil)
				if !slices.Equal(dry, actual) || !slices.Equal(promised, actual) || !slices.Equal(failures, dryFailures) {
					t.Fatalf("%s\ndry run %q, failing %q\noverlay %q, failing %q\ndisk    %q",
						strings.Join(commands, "; "), dry, dryFailures, promised, failures, actual)
				}
				if result.ID != "" {
					past = append(past, before)
				}
			}
			for _, before := range slices.Backward(past) {
				r.undo(history.UndoRequest{DryRun: true})
				r.undo(history.UndoRequest{})
				r.wantSame(before)
			}
		})
	})
}
