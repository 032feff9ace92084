package journal

import (
	"bytes"
	"cmp"
	"path/filepath"
	"sync"
	"time"
)

// A small commit spends most of its time syncing new directory entries and
// blocks. So a session that keeps writing holds spares: directories for its
// next transactions, each with a record and a first slot that are already on
// disk. To recovery a spare is a transaction that has done nothing.

const (
	// firstWriteSlot is kept for the first write that is staged in the store.
	firstWriteSlot = 0
	// spareRecordSize is one block, padded with empty lines for frames to overwrite.
	spareRecordSize = 4096
	// spareDelay lets the reply to a commit go out before the next spare is
	// made. Making one beside the commit cost each edit 0.3 ms.
	spareDelay = 300 * time.Microsecond
	// maxSpares leaves one ready for a commit that comes while another is being made.
	maxSpares = 2
)

// A stock holds a session's spares.
type stock struct {
	maker   background
	mu      sync.Mutex
	records []*record
}

func (s *stock) add(r *record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records = append(s.records, r)
}

// take returns nil if there is none.
func (s *stock) take() (r *record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.records) > 0 {
		r, s.records = s.records[0], s.records[1:]
	}
	return r
}

func (s *stock) dirs() (dirs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records {
		dirs = append(dirs, r.dir)
	}
	return dirs
}

// orderSpares has spares made in the background, after a commit.
func (j *Journal) orderSpares() {
	// A process that commits only once, as fsu-grep does, has no use for one.
	if j.commits.Add(1) > 1 {
		j.spares.maker.start(func() {
			time.Sleep(spareDelay)
			for range maxSpares - len(j.spares.dirs()) {
				j.makeSpare()
			}
		})
	}
}

// makeSpare does nothing if it fails. The next transaction will meet the cause.
func (j *Journal) makeSpare() {
	r, err := j.newRecord()
	if err != nil {
		return
	}
	slot, err := byPath.create(slotPath(r.dir, firstWriteSlot), privateRW)
	if err == nil {
		_, err = r.file.Write(bytes.Repeat([]byte("\n"), spareRecordSize))
		err = cmp.Or(err, slot.Close())
	}
	if err != nil || r.sync([]string{slot.Name()}, spareRecordSize) != nil {
		_ = r.discard()
		return
	}
	r.wasSpare = true
	j.spares.add(r)
}

// takeRecord returns a spare, or else a new record.
func (j *Journal) takeRecord() (*record, error) {
	for r := j.spares.take(); r != nil; r = j.spares.take() {
		if exists(r.path()) {
			return r, nil
		}
		r.release()
	}
	return j.newRecord()
}

// dirs returns the directories whose sync makes r's own entries durable. The
// other areas are among them, so that the move of the transaction before it is
// never on disk at one end only.
func (r *record) dirs() []string {
	s := r.store()
	return []string{r.dir, s.path(areaActive), s.path(areaEntries), s.path(areaTrash)}
}

func (r *record) store() store { return store(filepath.Dir(filepath.Dir(r.dir))) }
