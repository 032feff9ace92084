// Package seen remembers which version of each file a server has shown its
// client, so that a change made from an older one can be told.
//
// Three things are kept for a file, since each is renewed by something else:
// the version last read or written, the version that the client's line numbers
// belong to, and the version that it may write over. Every doubt errs towards
// "stale", which costs the client one call.
package seen

import (
	"cmp"
	"hash/maphash"
	"maps"
	"os"
	"slices"
	"sync"

	"fsu/edit"
)

// Files is what one client has seen, by real path. The zero value is ready, and
// its methods may be called at the same time.
type Files struct {
	mu      sync.Mutex
	clock   Time
	records map[string]*record
	// lastWith has the path that was last read or written with each content.
	lastWith map[Version]string
	// forgotten has a bit set for each shown file whose record was dropped.
	forgotten []uint64
	seed      maphash.Seed
}

// A Time orders the reads and writes of one [Files].
type Time uint64

type record struct {
	// text is the version last read or written.
	text Version
	// shown is the version whose lines were last shown, and lines is that
	// version carried through the client's own edits.
	shown, lines Version
	// whole is the version that holds no outside change unknown to the client.
	whole Version
	pages pages

	backup        string // the id of the last write
	written, used Time
}

const (
	// maxRecords take about 15 MB. A client that is shown more files has long
	// lost the first ones from its own memory.
	maxRecords = 50_000
	// forgottenBits take 1 MiB. With 100,000 files forgotten, about one file in
	// a hundred that was never shown is taken for one of them.
	forgottenBits = 8 << 20
)

// Now returns the time to pass on for a read or search that is about to start.
func (f *Files) Now() Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clock
}

// record returns the record of path, which it makes if need be.
func (f *Files) record(path string) *record {
	r := f.records[path]
	if r == nil {
		if f.records == nil {
			f.records = map[string]*record{}
		} else if len(f.records) >= maxRecords {
			f.forgetHalf()
		}
		r = &record{}
		if f.wasForgotten(path) {
			r.lines, r.whole = unknown, unknown
		}
		f.records[path] = r
	}
	f.clock++
	r.used = f.clock
	return r
}

// forgetHalf drops the records of files that were only written, as by a tree
// replace, before those of the files that were shown longest ago.
func (f *Files) forgetHalf() {
	worth := func(path string) Time {
		if r := f.records[path]; !r.lines.isZero() {
			return r.used
		}
		return 0
	}
	paths := slices.SortedFunc(maps.Keys(f.records), func(a, b string) int { return cmp.Compare(worth(a), worth(b)) })
	if f.forgotten == nil {
		f.forgotten, f.seed = make([]uint64, forgottenBits/64), maphash.MakeSeed()
	}
	for _, path := range paths[:len(paths)/2] {
		if worth(path) > 0 {
			word, mask := f.forgottenBit(path)
			*word |= mask
		}
		delete(f.records, path)
	}
}

func (f *Files) forgottenBit(path string) (word *uint64, mask uint64) {
	bit := maphash.String(f.seed, path) % forgottenBits
	return &f.forgotten[bit/64], 1 << (bit % 64)
}

func (f *Files) wasForgotten(path string) bool {
	if f.forgotten == nil {
		return false
	}
	word, mask := f.forgottenBit(path)
	return *word&mask != 0
}

// ShowedLines records that a reply gave line numbers of a version of the file.
// It does nothing if the client has written the file since the reply was begun:
// the older version would make that write look like someone else's.
func (f *Files) ShowedLines(path string, v Version, since Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.record(path); r.written <= since {
		r.showLines(v)
	}
}

func (r *record) showLines(v Version) {
	r.shown, r.lines, r.whole = v, v, cmp.Or(r.whole, v)
}

// ShowedEdit is [Files.ShowedLines] for the reply to an edit, whose few lines do
// not correct the numbers that the client has from before.
func (f *Files) ShowedEdit(path string, hash edit.Hash) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.record(path); r.lines.isZero() {
		r.showLines(Content(hash))
	}
}

// A Verdict compares a file with what the client has seen of it.
type Verdict struct {
	// Baseline is the hash last read or written, or zero if there is none.
	Baseline edit.Hash
	// StaleLines says that the client's line numbers are those of another version.
	StaleLines bool
	// UnseenChange says that no read of the whole file has shown an outside change.
	UnseenChange bool
	// Unread holds the lines that a cut read left out, if nothing has shown them since.
	Unread Unread
	// Backup is the id of the client's last change to the file, if any.
	Backup string
}

// Judge returns the verdict on the file at path, which has just been read from
// the disk and has the given hash. Call it before every change to the file's
// text: a stamp can only be checked while the file is there.
func (f *Files) Judge(path string, hash edit.Hash) Verdict {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.records[path] == nil && !f.wasForgotten(path) {
		return Verdict{}
	}
	r, now := f.record(path), Content(hash)
	r.resolveStamps(path, now)
	if !r.text.isZero() && r.text != now && f.knownByAnotherName(path, now) {
		r.follow(r.text, now, KeptLines)
	}
	differs := func(v Version) bool { return !v.isZero() && v != now }
	return Verdict{r.text.hash, differs(r.lines), differs(r.whole), r.pages.unread, r.backup}
}

// resolveStamps turns each stamp into the content that it stands for, which is
// now or else unknown.
func (r *record) resolveStamps(path string, now Version) {
	stamp := sync.OnceValue(func() Version {
		info, err := os.Lstat(path)
		if err != nil {
			return unknown
		}
		return Stamp(info)
	})
	for _, v := range r.versions() {
		switch {
		case !v.isStamp:
		case *v == stamp() || *v == stamp().moved():
			*v = now
		default:
			*v = unknown
		}
	}
}

func (r *record) versions() []*Version { return []*Version{&r.text, &r.shown, &r.lines, &r.whole} }

// knownByAnotherName reports whether the client last read or wrote this version
// of the file through a hard link.
func (f *Files) knownByAnotherName(path string, now Version) bool {
	other := f.lastWith[now]
	if r := f.records[other]; r == nil || r.text != now {
		return false
	}
	a, errA := os.Lstat(path)
	b, errB := os.Lstat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (f *Files) noteContent(path string, v Version) {
	if f.lastWith == nil || len(f.lastWith) >= maxRecords {
		f.lastWith = map[Version]string{}
	}
	f.lastWith[v] = path
}
