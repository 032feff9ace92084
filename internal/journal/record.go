package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/sys"
)

// A record is a text file whose frames are only ever added to. After the header line,
// each line is a frame: the hash of a JSON object, a space and the object. A
// line with a wrong hash is a write that never finished, and is ignored.
const (
	recordMagic  = "fsu-journal "
	recordHeader = recordMagic + "2\n"
	// Format 1 names no trees, and notes nothing between its renames and its mark.
	format1Header = recordMagic + "1\n"
)

var (
	errNewerFormat = errors.New("it was written by a newer version of fsu")
	errDamaged     = errors.New("its record is damaged")
)

// A frame has one field set. They come in this order, but that a tree comes
// before whichever frame first names a path in it.
type frame struct {
	Tree        treeID        `json:"tree,omitzero"`
	Temp        rawPath       `json:"temp,omitzero"`  // about to be created in the user's tree
	Below       rawPath       `json:"below,omitzero"` // a directory below which more of them may lie
	Plan        *plan         `json:"plan,omitzero"`
	Overwritten *overwritten  `json:"overwritten,omitzero"`
	Renames     []rename      `json:"renames,omitzero"`
	Rollback    rollbackCause `json:"rollback,omitzero"` // one has begun
	Commit      *commit       `json:"commit,omitzero"`
}

// A plan says what a transaction does, for recovery and later for undo.
type plan struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	Expires     time.Time `json:"expires"`
	Operation   string    `json:"operation"`
	Description string    `json:"description,omitzero"`
	Session     string    `json:"session"`
	Program     string    `json:"program"`
	PID         int       `json:"pid"`
	Shell       bool      `json:"shell,omitzero"` // made by a command, not by a server
	Reverts     reversion `json:"reverts,omitzero"`
	Ops         []*op     `json:"ops"`
	// Lone is only read. The first release set it on a plan of one write, and filed
	// such a transaction without a commit mark.
	Lone bool `json:"lone,omitzero"`
}

func (tx *Tx) plan(ops []*op) *plan {
	j, now := tx.journal, time.Now().UTC()
	return &plan{
		ID: tx.lock.nextID(now), Time: now, Expires: now.Add(j.config.MaxAge),
		Operation: tx.options.Operation, Description: tx.options.Description,
		Session: j.session.token, Program: j.program, PID: os.Getpid(), Shell: j.config.Shell != nil,
		Reverts: tx.reverts, Ops: ops,
	}
}

// A reversion names what a transaction reverts.
type reversion struct {
	ID   string `json:"id"`
	Ops  []int  `json:"ops,omitzero"`  // nil for all of them
	Redo bool   `json:"redo,omitzero"` // what it reverts is itself an undo
}

func (p *plan) isUndo() bool { return p.Reverts.ID != "" && !p.Reverts.Redo }

// An op is one operation. Its paths are as they stood after the ops before it.
type op struct {
	Kind   Kind        `json:"kind"`
	Path   rawPath     `json:"path"`
	From   rawPath     `json:"from,omitzero"`
	Mode   fs.FileMode `json:"mode"`
	Size   int64       `json:"size,omitzero"` // of what was displaced, or else of what was made
	Old    edit.Hash   `json:"old,omitzero"`
	New    edit.Hash   `json:"new,omitzero"` // for a directory or symlink, its digest
	Slot   int         `json:"slot,omitzero"`
	Item   string      `json:"item,omitzero"`   // an earlier trash item that it took out or put back
	Hollow []rawPath   `json:"hollow,omitzero"` // see commit.Hollow

	// The rest is for writes. They are done before any rename, so at the place
	// where the file was when the transaction began.
	Origin rawPath `json:"origin,omitzero"` // that place, if it is not Path
	Temp   rawPath `json:"temp,omitzero"`   // the staged file, if it is not in Slot
	Inode  uint64  `json:"inode,omitzero"`  // of the staged file
	Linked bool    `json:"linked,omitzero"` // the file has several names
	Alias  bool    `json:"alias,omitzero"`  // another op writes it, by another name

	renames  []rename
	write    *pendingWrite
	links    uint64   // how many names a Linked file has
	unhashed *content // of a moved file, until the commit sets New
}

// A rename is the one action by which entries are created, moved and removed.
type rename struct {
	From  rawPath `json:"from"`
	To    rawPath `json:"to"`
	Inode uint64  `json:"inode"` // tells recovery whether it was done
	Role  role    `json:"role,omitzero"`
	// Digest is what must be found at To: for rolePlace before taking it back,
	// and for roleScrap before going on.
	Digest edit.Hash `json:"digest,omitzero"`
	Slot   int       `json:"slot,omitzero"`

	origin string // where the entry is before any rename
	isDir  bool
	item   int // which item of its tree it is
}

type role string

const (
	rolePlace role = "place" // brings something staged into the tree
	roleKeep  role = "keep"  // takes something of the user's to Slot
	roleScrap role = "scrap" // sets it aside, to be deleted after the commit
)

// A commit is the mark after which a transaction is never rolled back.
type commit struct {
	Scraps []rawPath `json:"scraps,omitzero"`
	// Hollow lists directories that could not be renamed and were emptied
	// instead, deepest first. They are deleted if they are still empty.
	Hollow []rawPath `json:"hollow,omitzero"`
	// Salvaged, if set, replaces the plan's ops, as Outcome explains. Without one,
	// they keep the originals that a rollback could not return to their places.
	Salvaged []*op `json:"salvaged,omitzero"`
	// Outcome and Settled say what recovery did, and when.
	Outcome Outcome   `json:"outcome,omitzero"`
	Settled time.Time `json:"settled,omitzero"`
}

func (c *commit) rolledBack() bool { return c.Salvaged != nil && c.Outcome != LeftPartial }

func (c *commit) holdsOriginals() bool { return c.Salvaged != nil && c.Outcome == "" }

// A rawPath is a path that survives JSON: '%' and bytes that are not UTF-8 are
// written as %XX.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(strings.ReplaceAll(string(p), "%", "%25")), nil
	}
	var text []byte
	for _, c := range []byte(p) {
		if c == '%' || c >= utf8.RuneSelf {
			text = fmt.Appendf(text, "%%%02X", c)
		} else {
			text = append(text, c)
		}
	}
	return text, nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	s, err := url.PathUnescape(string(text))
	*p = rawPath(s)
	return err
}

// A record is the directory of a transaction and what its record file says.
type record struct {
	dir     string
	format  int
	trees   []treeID
	temps   []rawPath
	below   pathSet
	plan    *plan
	renames []rename
	commit  *commit

	overwritten map[int]int64 // when each write in place ended, by slot
	rollback    rollbackCause

	file     *os.File // open and locked while the transaction is ours
	size     int64
	synced   int64 // how much of that is durable
	onDisk   bool  // its directory and file have been synced
	oneDrive bool  // all that the transaction changes is on the record's own volume
}

func (r *record) path() string { return filepath.Join(r.dir, recordName) }

func (r *record) area() string { return filepath.Base(filepath.Dir(r.dir)) }

// append adds a frame to the file, without syncing it.
func (r *record) append(f frame) error {
	body, err := json.Marshal(f)
	if err != nil {
		return err
	}
	var line []byte
	if r.size == 0 {
		line = []byte(recordHeader)
	}
	line = fmt.Appendf(line, "%s %s\n", edit.Sum(body), body)
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if _, err := r.file.WriteAt(line, r.size); err != nil {
		return err
	}
	r.size += int64(len(line))
	r.absorb(f)
	return nil
}

// sync makes the frames durable, along with paths that hold about size new bytes.
func (r *record) sync(paths []string, size int64) error {
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if !r.onDisk {
		paths = append(paths, r.dirs()...)
	}
	var err error
	if len(paths) == 0 {
		err = sys.SyncData(r.file)
	} else {
		own := make(chan error)
		go func() { own <- sys.SyncData(r.file) }()
		err = cmp.Or(writeOut(paths, size), <-own)
	}
	if err == nil {
		err = r.flush(paths)
	}
	if err == nil {
		r.onDisk, r.synced = true, r.size
	}
	return err
}

func (r *record) absorb(f frame) {
	switch {
	case f.Tree.Path != "":
		r.trees = append(r.trees, f.Tree)
	case f.Overwritten != nil:
		if r.overwritten == nil {
			r.overwritten = map[int]int64{}
		}
		r.overwritten[f.Overwritten.Slot] = f.Overwritten.Time
	case f.Rollback != "":
		r.rollback = f.Rollback
	case f.Temp != "":
		r.temps = append(r.temps, f.Temp)
	case f.Below != "":
		r.below.add(string(f.Below))
	case f.Plan != nil:
		r.plan = f.Plan
	case f.Renames != nil:
		r.renames = f.Renames
	case f.Commit != nil:
		r.commit = f.Commit
	}
}

// load reads the record file.
func (r *record) load() error {
	data, err := os.ReadFile(r.path())
	if err != nil {
		return err
	}
	switch first, _, whole := bytes.Cut(data, []byte("\n")); {
	case bytes.HasPrefix(data, []byte(format1Header)):
		r.format = 1
	case bytes.HasPrefix(data, []byte(recordHeader)):
		r.format = 2
	case whole && bytes.HasPrefix(first, []byte(recordMagic)):
		return errNewerFormat
	}
	for line := range bytes.Lines(data) {
		if len(line) == 1 && len(bytes.TrimLeft(data[r.size:], "\n")) == 0 {
			break // The first release padded some records with empty lines.
		}
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		r.size += int64(len(line))
		sum, body, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
		if string(sum) != edit.Sum(body).String() {
			continue
		}
		var f frame
		if err := json.Unmarshal(body, &f); err != nil {
			return errDamaged
		}
		r.absorb(f)
	}
	if r.commit != nil && r.plan == nil || r.plan != nil && r.plan.Lone && len(r.plan.Ops) != 1 {
		return errDamaged
	}
	return nil
}

// loadEntry reads the record of a committed transaction.
func loadEntry(dir string) (*record, error) {
	r := &record{dir: dir}
	if err := r.load(); err != nil {
		return nil, err
	}
	if r.commit == nil && r.plan != nil && r.plan.Lone {
		r.commit = &commit{}
	}
	if r.commit == nil {
		return nil, errDamaged
	}
	return r, nil
}

// ops returns what a committed transaction did.
func (r *record) ops() []*op {
	if r.commit.Salvaged != nil {
		return r.commit.Salvaged
	}
	return r.plan.Ops
}

// newRecord makes the directory of a transaction and locks its record, which
// is how recovery tells that it is alive.
func (j *Journal) newRecord() (r *record, err error) {
	// Until it is locked, recovery may take it for dead and clear it away.
	const attempts = 100
	for range attempts {
		r = &record{dir: j.store.path(areaActive, newToken())}
		if err := j.inStore(func() error { return sys.MakeDir(r.dir, privateDir) }); err != nil {
			return nil, err
		}
		err = r.claim(os.O_EXCL)
		if !errors.Is(err, errClaimed) {
			break
		}
	}
	if err != nil {
		_ = os.RemoveAll(r.dir)
		return nil, err
	}
	return r, nil
}

var errClaimed = errors.New("another process is using the record")

// claim opens and locks the record file, creating it if it is missing.
func (r *record) claim(flags int) error {
	f, err := os.OpenFile(r.path(), os.O_RDWR|os.O_CREATE|flags, privateRW)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return errClaimed
	}
	if err != nil {
		return err
	}
	if err = sys.LockFile(f, false); sys.IsBusy(err) || err == nil && absent(r.path()) {
		err = errClaimed
	}
	if err != nil {
		f.Close()
		return err
	}
	r.file = f
	return nil
}

// release lets go of the record. If it is still active, recovery will take it up.
func (r *record) release() {
	if r.file != nil {
		_ = sys.UnlockAndClose(r.file)
		r.file = nil
	}
}

// dirs returns the directories whose sync makes r's own entries durable. The
// other areas are among them, so that the move of the transaction before it is
// never on disk at one end only.
func (r *record) dirs() []string {
	s := r.store()
	return []string{r.dir, s.path(areaActive), s.path(areaEntries), s.path(areaTrash)}
}

func (r *record) store() store { return store(filepath.Dir(filepath.Dir(r.dir))) }
