package journal

import (
	"bytes"
	"cmp"
	"path/filepath"
	"time"
)

// A small commit spends most of its time syncing new directory entries and
// blocks. So a session that keeps writing holds a spare: the directory of its
// next transaction, with a record and a first slot that are already on disk.
// To recovery it is a transaction that has done nothing.

const (
	// firstWriteSlot is kept for the first write that is staged in the store.
	firstWriteSlot = 0
	// spareRecordSize is one block, padded with empty lines for frames to overwrite.
	spareRecordSize = 4096
	// spareDelay lets the reply to a commit go out before the next spare is
	// made. Making one beside the commit cost each edit 0.3 ms.
	spareDelay = 300 * time.Microsecond
)

// orderSpare has a spare made in the background, after a commit.
func (j *Journal) orderSpare() {
	// A process that commits only once, as fsu-grep does, has no use for one.
	if j.commits.Add(1) > 1 {
		j.spareMaker.start(func() {
			time.Sleep(spareDelay)
			j.makeSpare()
		})
	}
}

// makeSpare does nothing if it fails. The next transaction will meet the cause.
func (j *Journal) makeSpare() {
	if j.spare.Load() != nil {
		return
	}
	r, err := j.newRecord()
	if err != nil {
		return
	}
	slot, err := createFile(slotPath(r.dir, firstWriteSlot), privateRW)
	if err == nil {
		_, err = r.file.Write(bytes.Repeat([]byte("\n"), spareRecordSize))
		err = cmp.Or(err, slot.Close())
	}
	if err != nil || r.sync(append(r.dirs(), slot.Name()), spareRecordSize) != nil {
		_ = r.discard()
		return
	}
	r.wasSpare = true
	j.spare.Store(r)
}

// takeRecord returns the spare, or else a new record.
func (j *Journal) takeRecord() (*record, error) {
	if r := j.spare.Swap(nil); r != nil {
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
