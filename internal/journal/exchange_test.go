package journal_test

import (
	"errors"
	"testing"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/sys"
)

func TestExchangeThatIsAPlainRename(t *testing.T) {
	for _, l := range layouts[:2] {
		t.Run(l.name, func(t *testing.T) {
			r, calls := l.rig(t, "a=old", "b=old"), 0
			disk.Exchange = func(a, b string) error {
				calls++
				return sys.RenameOver(a, b)
			}
			t.Cleanup(func() { disk.Exchange = sys.Exchange })

			r.do("write a new")
			r.want("a=new", "b=old")
			r.undo(history.UndoRequest{})
			r.want("a=old", "b=old")

			// The second file fails the commit, so the first is swapped back.
			tx, err := r.Begin(t.Context(), r.ws, journal.Options{})
			ok(t, errors.Join(err, r.run(tx, "write a new", "write c new")))
			r.make("c=theirs")
			if _, err := tx.Commit(); err == nil {
				t.Fatal("the commit replaced c")
			}
			r.want("a=old", "b=old", "c=theirs")
			if calls != 1 {
				t.Errorf("%d exchanges, want the one on scratch files", calls)
			}
		})
	}
}
