package journal

import (
	"bytes"
	"cmp"
	"path/filepath"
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
)

// makeSpare starts making a spare, if one is wanted, while a commit waits for
// the disk. The function that it returns must be called when that commit is over.
func (j *Journal) makeSpare() (done func()) {
	// A process that commits only once, as fsu-grep does, has no use for one.
	if j.commits.Add(1) == 1 || j.spare.Load() != nil {
		return func() {}
	}
	made := make(chan *record)
	go func() { made <- j.newSpare() }()
	return func() { j.keepSpare(<-made) }
}

// newSpare returns nil if it fails. The next transaction will meet the cause.
func (j *Journal) newSpare() *record {
	r, err := j.newRecord()
	if err != nil {
		return nil
	}
	slot, err := createFile(slotPath(r.dir, firstWriteSlot), privateRW)
	if err == nil {
		_, err = r.file.Write(bytes.Repeat([]byte("\n"), spareRecordSize))
		err = cmp.Or(err, slot.Close())
	}
	if err != nil {
		_ = r.discard()
		return nil
	}
	return r
}

// keepSpare syncs r in the background and offers it to the next transaction.
func (j *Journal) keepSpare(r *record) {
	if r == nil {
		return
	}
	synced := make(chan error, 1)
	paths := append(r.dirs(), r.path(), slotPath(r.dir, firstWriteSlot))
	j.syncing.Go(func() { synced <- syncPaths(paths, spareRecordSize) })
	r.presynced = synced
	j.swapSpare(r)
}

// swapSpare makes r, which may be nil, the spare, and discards any other.
func (j *Journal) swapSpare(r *record) {
	if old := j.spare.Swap(r); old != nil {
		_ = old.discard() // Recovery deletes what this cannot.
	}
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
