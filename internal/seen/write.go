package seen

import (
	"cmp"
	"path/filepath"

	"fsu/internal/journal"
)

// An Effect is what the client can tell of a change to a file from the call that
// made it. Of several changes to one file, the greatest counts. The zero Effect
// is that of a change which it did not spell out, such as an undo.
type Effect int

const (
	// KeptLines is an edit of that very file, or a wider change that moved no line.
	KeptLines Effect = iota + 1
	// MovedLines is a change to many files that moved lines in this one.
	MovedLines
	// Numbered is an edit by line numbers that were found good or vouched for.
	Numbered
	// Replaced is a write of the whole content.
	Replaced
)

// Wrote records the client's own commit. effects may lack any of its paths.
func (f *Files) Wrote(commit journal.Result, effects map[string]Effect) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clock++
	now := f.clock
	// A directory that is moved, replaced or removed takes with it what is known
	// of the files below. displaced holds the last such change of each, from 1.
	displaced := map[string]int{}
	for i, change := range commit.Changes {
		if change.Mode.IsDir() && change.Kind != journal.MadeDir {
			displaced[change.Path], displaced[cmp.Or(change.From, change.Path)] = i+1, i+1
		}
	}
	displacedAfter := func(change int, path string) bool {
		for ; len(displaced) > 0 && filepath.Dir(path) != path; path = filepath.Dir(path) {
			if displaced[path] > change {
				return true
			}
		}
		return false
	}
	if len(displaced) > 0 {
		moved := f.movedWithDirectories(commit.Changes)
		for path, r := range f.records {
			if displacedAfter(0, path) {
				r.markGone(now)
			}
		}
		for path, r := range moved {
			r.written, r.used = now, now
			*f.record(path) = r
		}
	}
	for i, change := range commit.Changes {
		r, after := f.record(change.Path), Content(change.New)
		switch {
		case change.Kind.Gone() || displacedAfter(i+1, change.Path):
			r.markGone(now)
		case change.Kind == journal.Written:
			r.follow(Content(change.Old), after, effects[change.Path])
		default:
			r.markGone(now)
			if from := f.records[change.From]; from != nil {
				r.shown, r.lines, r.whole, r.pages = from.shown.moved(), from.lines.moved(), from.whole.moved(), from.pages
			}
			r.follow(after, after, effects[change.Path])
		}
		if change.From != "" {
			f.record(change.From).markGone(now)
		}
		r.written, r.backup = now, commit.ID
		f.noteContent(change.Path, r.text)
	}
}

// movedWithDirectories returns the records of the files that changes only move
// along with a directory, by their new paths. Such a move leaves a stamp as it is.
func (f *Files) movedWithDirectories(changes []journal.Change) map[string]record {
	destinations, changed := map[string]string{}, map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
		if change.Kind == journal.Moved && change.Mode.IsDir() {
			destinations[change.From] = change.Path
		}
	}
	moved := map[string]record{}
	for path, r := range f.records {
		for dir := path; !changed[path] && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			if to, ok := destinations[dir]; ok {
				moved[to+path[len(dir):]] = *r
				break
			}
		}
	}
	return moved
}

// markGone notes that the client took the file away. Its line numbers are no good
// for another file that comes in its place.
func (r *record) markGone(now Time) {
	*r = record{shown: r.shown, lines: r.lines, written: now, used: r.used}
}

// follow carries over the client's own change whatever was current before it.
func (r *record) follow(before, after Version, effect Effect) {
	r.text = after
	if effect == Replaced {
		r.shown, r.lines, r.whole, r.pages = after, after, after, pages{}
		return
	}
	backToShown := effect == 0 && !after.isZero() && after == r.shown
	if effect == KeptLines && r.lines == before || effect == Numbered && !r.lines.isZero() || backToShown {
		r.lines = after
	}
	// A stamp is left only by a change that had no use for the text, such as a copy.
	if r.whole == before || r.whole.isStamp && before != after {
		r.whole = after
	}
}
