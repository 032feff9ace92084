package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/sys"
)

// A record is a text file whose frames are only ever added to. After the header line,
// each line is a frame: the hash of a JSON object, a space and the object. A
// line with a wrong hash is a write that never finished, and is ignored.
const (
	RecordMagic  = "fsu-journal "
	RecordHeader = RecordMagic + "2\n"
	// Format 1 names no trees, and notes nothing between its renames and its mark.
	format1Header = RecordMagic + "1\n"
)

// The reasons why a record cannot be read.
var (
	ErrNewerFormat = errors.New("it was written by a newer version of fsu")
	ErrDamaged     = errors.New("its record is damaged")
)

// A Record is the directory of a transaction and what its record file says.
type Record struct {
	Dir     string
	Format  int
	Trees   []TreeID
	Temps   []RawPath
	Below   disk.PathSet
	Plan    *Plan
	Renames []Rename
	Commit  *Commit

	OverwrittenAt map[int]int64 // when each write in place ended, by slot
	Rollback      RollbackCause

	Handle   *os.File // open and locked while the transaction is ours
	Size     int64
	Synced   int64 // how much of that is durable
	OnDisk   bool  // its directory and file have been synced
	OneDrive bool  // all that the transaction changes is on the record's own volume
}

// Path returns the path of the record file.
func (r *Record) Path() string { return filepath.Join(r.Dir, RecordName) }

// Area returns the area of the store in which r lies.
func (r *Record) Area() string { return filepath.Base(filepath.Dir(r.Dir)) }

// Append adds a frame to the file, without syncing it.
func (r *Record) Append(f Frame) error {
	body, err := json.Marshal(f)
	if err != nil {
		return err
	}
	var line []byte
	if r.Size == 0 {
		line = []byte(RecordHeader)
	}
	line = fmt.Appendf(line, "%s %s\n", edit.Sum(body), body)
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if _, err := r.Handle.WriteAt(line, r.Size); err != nil {
		return err
	}
	r.Size += int64(len(line))
	r.applyFrame(f)
	return nil
}

// Sync makes the frames durable, along with paths that hold about size new bytes.
func (r *Record) Sync(paths []string, size int64) error {
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if !r.OnDisk {
		paths = append(paths, r.dirs()...)
	}
	var err error
	if len(paths) == 0 {
		err = sys.SyncData(r.Handle)
	} else {
		own := make(chan error)
		go func() { own <- sys.SyncData(r.Handle) }()
		err = cmp.Or(disk.WriteOut(paths, size), <-own)
	}
	if err == nil {
		err = r.flush(paths)
	}
	if err == nil {
		r.OnDisk, r.Synced = true, r.Size
	}
	return err
}

func (r *Record) applyFrame(f Frame) {
	switch {
	case f.Tree.Path != "":
		r.Trees = append(r.Trees, f.Tree)
	case f.Overwritten != nil:
		if r.OverwrittenAt == nil {
			r.OverwrittenAt = map[int]int64{}
		}
		r.OverwrittenAt[f.Overwritten.Slot] = f.Overwritten.Time
	case f.Rollback != "":
		r.Rollback = f.Rollback
	case f.Temp != "":
		r.Temps = append(r.Temps, f.Temp)
	case f.Below != "":
		r.Below.Add(string(f.Below))
	case f.Plan != nil:
		r.Plan = f.Plan
	case f.Renames != nil:
		r.Renames = f.Renames
	case f.Commit != nil:
		r.Commit = f.Commit
	}
}

// Load reads the record file.
func (r *Record) Load() error {
	data, err := os.ReadFile(r.Path())
	if err != nil {
		return err
	}
	switch first, _, whole := bytes.Cut(data, []byte("\n")); {
	case bytes.HasPrefix(data, []byte(format1Header)):
		r.Format = 1
	case bytes.HasPrefix(data, []byte(RecordHeader)):
		r.Format = 2
	case whole && bytes.HasPrefix(first, []byte(RecordMagic)):
		return ErrNewerFormat
	}
	for line := range bytes.Lines(data) {
		if len(line) == 1 && len(bytes.TrimLeft(data[r.Size:], "\n")) == 0 {
			break // The first release padded some records with empty lines.
		}
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		r.Size += int64(len(line))
		sum, body, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
		if string(sum) != edit.Sum(body).String() {
			continue
		}
		var f Frame
		if err := json.Unmarshal(body, &f); err != nil {
			return ErrDamaged
		}
		r.applyFrame(f)
	}
	if r.Commit != nil && r.Plan == nil || r.Plan != nil && r.Plan.Lone && len(r.Plan.Ops) != 1 {
		return ErrDamaged
	}
	return nil
}

// LoadEntry reads the record of a committed transaction.
func LoadEntry(dir string) (*Record, error) {
	r := &Record{Dir: dir}
	if err := r.Load(); err != nil {
		return nil, err
	}
	if r.Commit == nil && r.Plan != nil && r.Plan.Lone {
		r.Commit = &Commit{}
	}
	if r.Commit == nil {
		return nil, ErrDamaged
	}
	return r, nil
}

// Ops returns what a committed transaction did.
func (r *Record) Ops() []*Op {
	if r.Commit.Salvaged != nil {
		return r.Commit.Salvaged
	}
	return r.Plan.Ops
}

// ErrClaimed says that a transaction is alive, or is being recovered.
var ErrClaimed = errors.New("another process is using the record")

// Claim opens and locks the record file, creating it if it is missing.
func (r *Record) Claim(flags int) error {
	f, err := os.OpenFile(r.Path(), os.O_RDWR|os.O_CREATE|flags, disk.PrivateRW)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return ErrClaimed
	}
	if err != nil {
		return err
	}
	err = sys.LockFile(f, false)
	if sys.IsBusy(err) || err == nil && disk.Absent(r.Path()) {
		err = ErrClaimed
	}
	if err != nil {
		f.Close()
		return err
	}
	r.Handle = f
	return nil
}

// Release lets go of the record. If it is still active, recovery will take it up.
func (r *Record) Release() {
	if r.Handle != nil {
		_ = sys.UnlockAndClose(r.Handle)
		r.Handle = nil
	}
}

// dirs returns the directories whose sync makes r's own entries durable. The
// other areas are among them, so that the move of the transaction before it is
// never on disk at one end only.
func (r *Record) dirs() []string {
	s := r.Store()
	return []string{r.Dir, s.Path(AreaActive), s.Path(AreaEntries), s.Path(AreaTrash)}
}

// Store returns the store in which r lies.
func (r *Record) Store() Store { return Store(filepath.Dir(filepath.Dir(r.Dir))) }

// SyncStep is SyncPaths for a step of a commit, which need only reach the disk
// before the next one does.
func (r *Record) SyncStep(paths []string, size int64) error {
	if err := disk.WriteOut(paths, size); err != nil || len(paths) == 0 {
		return err
	}
	return r.flush(paths)
}

// flush keeps what has been written out ahead of later writes. Within one drive
// a barrier does that, and only the commit mark has to empty its cache.
func (r *Record) flush(paths []string) error {
	if r.OneDrive && r.Commit == nil {
		return sys.Barrier(r.Handle)
	}
	return sys.FlushDevices(append(slices.Clip(paths), r.Path()))
}

// InOtherTree reports whether the paths of r now lead to another tree than the
// one that it changed, or to none. A record of format 1 goes by path alone.
func (r *Record) InOtherTree() bool {
	return slices.ContainsFunc(r.Trees, func(then TreeID) bool {
		now, err := sys.IdentifyDir(string(then.Path))
		// A sandbox may hide the time of birth from one of the two processes.
		return err != nil || now.Inode != then.Inode || now.Born != then.Born && now.Born != 0 && then.Born != 0
	})
}
