package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"sync"
	"time"

	"fsu/internal/workspace"
)

// ErrNoEntry says that a backup or trash item does not exist, has expired, or
// lies outside the caller's directories.
var ErrNoEntry = errors.New("not found")

// An Entry is a committed transaction, as one workspace may see it.
type Entry struct {
	ID          string
	Time        time.Time
	Operation   string
	Description string
	Program     string // who made it
	PID         int
	Own         bool     // this Journal made it
	Reverts     string   // the id of the entry that it undid, if any
	Undone      bool     // a later entry undid all of it
	Interrupted bool     // it was rolled back, and holds only what could not go back
	Outcome     Outcome  // what recovery did with it, if it had to
	OtherTree   bool     // it was made in another directory that had the same path
	Changes     []Change // those that the workspace may read
	Hidden      int      // how many others there are
	Size        int64    // bytes of backup and trash in Changes
}

// A visit is one step of a walk back through the store.
type visit struct {
	*record
	undone []bool // by op
	spent  bool   // all of it is undone
}

// history walks the committed transactions, newest first. It passes over a
// record that it cannot read; asking for that one by id gives the reason.
func (j *Journal) history() iter.Seq2[visit, error] {
	return func(yield func(visit, error) bool) {
		for v, err := range j.walk(areaEntries, areaTrash) {
			if (err != nil || v.plan != nil) && !yield(v, err) {
				return
			}
		}
	}
}

// walk visits the records of the given areas, newest first. One that cannot be
// read has no plan.
func (j *Journal) walk(areas ...string) iter.Seq2[visit, error] {
	return func(yield func(visit, error) bool) {
		dirs, err := j.store.list(areas...)
		if err != nil {
			yield(visit{}, err)
			return
		}
		reversions := map[string][]reversion{}
		for _, dir := range dirs {
			v := visit{record: &record{dir: dir}}
			if r, err := j.records.load(dir); err == nil {
				if rev := r.plan.Reverts; rev.ID != "" && r.commit.Salvaged == nil {
					reversions[rev.ID] = append(reversions[rev.ID], rev)
				}
				v = newVisit(r, reversions[r.plan.ID])
			}
			if !yield(v, nil) {
				return
			}
		}
	}
}

// A full cache takes about 5 MB.
const maxCachedRecords, maxCachedSize = 4096, 4096

// A recordCache spares listings from reading small records again. The record of
// an entry never changes, and no id is given out twice.
type recordCache struct {
	mu    sync.Mutex
	byDir map[string]*record
}

func (c *recordCache) load(dir string) (r *record, err error) {
	c.mu.Lock()
	r = c.byDir[dir]
	c.mu.Unlock()
	if r != nil {
		return r, nil
	}
	if r, err = loadEntry(dir); err == nil && r.size <= maxCachedSize {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.byDir == nil || len(c.byDir) == maxCachedRecords {
			c.byDir = map[string]*record{}
		}
		c.byDir[dir] = r
	}
	return r, err
}

func newVisit(r *record, reversions []reversion) visit {
	v := visit{record: r, undone: make([]bool, len(r.ops()))}
	for _, rev := range reversions {
		if rev.Ops == nil {
			v.undone = slices.Repeat([]bool{true}, len(v.undone))
		}
		for _, i := range rev.Ops {
			if 0 <= i && i < len(v.undone) {
				v.undone[i] = true
			}
		}
	}
	v.spent = len(reversions) > 0 && !slices.Contains(v.undone, false)
	return v
}

// allowedIn reports whether ws grants access to both ends of o.
func (o *op) allowedIn(ws *workspace.Workspace, access workspace.Access) bool {
	return ws.Allows(string(o.Path), access) && (o.From == "" || ws.Allows(string(o.From), access))
}

// entry describes v. It reports false if ws may see none of it.
func (j *Journal) entry(ws *workspace.Workspace, v visit) (Entry, bool) {
	p := v.plan
	ops := slices.DeleteFunc(slices.Clone(v.ops()), func(o *op) bool { return !o.allowedIn(ws, workspace.Read) })
	e := Entry{
		ID: p.ID, Time: p.Time, Operation: p.Operation, Program: p.Program, PID: p.PID,
		Own: p.Session == j.session.token, Reverts: p.Reverts.ID, Undone: v.spent, Interrupted: v.commit.holdsOriginals(),
		Outcome: v.commit.Outcome, OtherTree: v.inOtherTree(),
		Changes: changesOf(p.ID, ops), Hidden: len(v.ops()) - len(ops), Size: backupSize(ops),
	}
	if e.Hidden == 0 {
		e.Description = p.Description
	}
	for _, o := range ops {
		if o.Kind == Trashed {
			e.Size += o.Size
		}
	}
	return e, len(ops) > 0
}

// Entries yields the entries that ws may see, newest first. Each is read only
// when it is reached. An error ends the sequence.
func (j *Journal) Entries(ws *workspace.Workspace) iter.Seq2[Entry, error] {
	return j.entriesWhere(ws, func(*visit) bool { return true })
}

// Chain is Entries for those that changed path. In each, Undone tells whether
// the change to that path has been undone.
func (j *Journal) Chain(ws *workspace.Workspace, path string) iter.Seq2[Entry, error] {
	return j.entriesWhere(ws, func(v *visit) bool {
		picked := opsAbout(v.ops(), path)
		v.spent = len(v.pending(picked)) == 0
		return len(picked) > 0 && ws.Allows(path, workspace.Read)
	})
}

func (j *Journal) entriesWhere(ws *workspace.Workspace, keep func(*visit) bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for v, err := range j.history() {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if !keep(&v) {
				continue
			}
			if e, ok := j.entry(ws, v); ok && !yield(e, nil) {
				return
			}
		}
	}
}

// Entry returns the entry with the given id.
func (j *Journal) Entry(ws *workspace.Workspace, id string) (Entry, error) {
	if _, err := j.load(ws, id); err != nil {
		return Entry{}, err
	}
	for e, err := range j.entriesWhere(ws, func(v *visit) bool { return v.plan.ID == id }) {
		return e, err
	}
	return Entry{}, noEntry(id)
}

func noEntry(id string) error { return fmt.Errorf("backup %.80q: %w", id, ErrNoEntry) }

// load reads the record of an entry of which ws may see some part.
func (j *Journal) load(ws *workspace.Workspace, id string) (*record, error) {
	dir := j.store.find(id)
	if dir == "" {
		return nil, noEntry(id)
	}
	r, err := loadEntry(dir)
	if err != nil {
		return nil, fmt.Errorf("backup %s cannot be read: %w", id, err)
	}
	if !slices.ContainsFunc(r.ops(), func(o *op) bool { return o.allowedIn(ws, workspace.Read) }) {
		return nil, noEntry(id)
	}
	return r, nil
}

var errBackupDamaged = errors.New("its backup is damaged: it is missing, or no longer matches its hash")

// OldContent writes to w what the file at path held before the entry id. If
// the entry created the file, the error wraps [fs.ErrNotExist].
func (j *Journal) OldContent(ws *workspace.Workspace, id, path string, w io.Writer) error {
	if err := ws.Check(path, workspace.Read); err != nil {
		return err
	}
	r, err := j.load(ws, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.ops(), func(o *op) bool { return string(o.Path) == path })
	if i < 0 {
		return ws.Explain(path, fmt.Errorf("%w in backup %s", ErrNoEntry, id))
	}
	switch o := r.ops()[i]; {
	case o.Kind == Written:
		err = r.copyBackup(o, w)
	case !o.Kind.Gone():
		return fmt.Errorf("before %s, %s: %w", id, ws.Display(path), fs.ErrNotExist)
	case !o.Mode.IsRegular():
		err = errors.New("it was not a regular file")
	case absent(j.keptBy(r, o)):
		err = errors.New("no copy is kept: it was deleted for good, purged or restored")
	default:
		_, err = content{path: j.keptBy(r, o)}.copyTo(w)
	}
	return ws.Explain(path, err)
}

// copyBackup writes the content that the write o replaced, and verifies it.
func (r *record) copyBackup(o *op, w io.Writer) error {
	sum, err := content{path: r.backupPath(o)}.copyTo(w)
	if workspace.IsMissing(err) || err == nil && sum != o.Old {
		return errBackupDamaged
	}
	return err
}

// keptBy returns where the entry that the op o of r removed is kept.
func (j *Journal) keptBy(r *record, o *op) string {
	return cmp.Or(j.store.trashPath(o.Item), slotPath(r.dir, o.Slot))
}
