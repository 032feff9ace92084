package journal_test

import (
	"os"
	"testing"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
)

func (r *rig) wantText(name, want string) {
	r.t.Helper()
	if got, err := os.ReadFile(r.path(name)); err != nil || string(got) != want {
		r.t.Fatalf("%s holds %q, want %q; %v", name, got, want, err)
	}
}

func TestIgnoredHardLinkGetsItsOwnCopy(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, name := range []string{"node_modules/x/a", "vendor/x/a", "venv/lib/a", "src/a.gen"} {
			r := l.rig(t, "store=old", ".gitignore=/vendor/\n*.gen\n", "venv/.gitignore=*\n", name+"==store")
			if note := r.do("write "+name+" mid", "copy "+name+" seen", "write "+name+" new").LinkNote(r.ws); note != "" {
				t.Errorf("%s: %s", name, note)
			}
			r.wantText(name, "new")
			r.wantText("seen", "mid")
			r.wantText("store", "old")
			// The backup must not be one more link to the store.
			r.make("store=theirs")
			r.undo(history.UndoRequest{})
			r.wantText(name, "old")
			r.wantText("store", "theirs")
		}
	})
}

func TestOtherHardLinksChangeTogether(t *testing.T) {
	r := newRig(t, ".gitignore=*.gen\n!b.gen\n", "a=old", "b.gen==a", "c.gen==a")
	if got, want := r.do("write b.gen new").LinkNote(r.ws), "b.gen has 3 hard links. All links to a file change together."; got != want {
		t.Errorf("the note is %q, want %q", got, want)
	}
	r.wantText("a", "new")
	// The undo reaches all that the change did, whatever is ignored by then.
	r.make(".gitignore=*.gen")
	r.undo(history.UndoRequest{})
	r.wantText("a", "old")

	r.do("write c.gen own", "write a shared")
	r.want(".gitignore=*.gen", "a=shared", "b.gen==a", "c.gen=own")
	r.undo(history.UndoRequest{})
	r.want(".gitignore=*.gen", "a=old", "b.gen==a", "c.gen=old")
}

func TestSymlinkMayNotReplaceItsTarget(t *testing.T) {
	r := newRig(t, "a=1", "b=2", "near->a", "far->near")
	for _, command := range []string{"move near a!", "move far a!", "move far near!"} {
		_, err := r.try(command)
		wantErr(t, err, journal.ErrOntoTarget)
	}
	r.do("move far b!")
	r.want("a=1", "b->near", "near->a")
}
