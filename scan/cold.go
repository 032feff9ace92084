package scan

import (
	"time"

	"fsu/scan/internal/fsys"
)

// A search of cached files is bound by its system calls, and one of files on a
// disk by the order and number of its reads. So the help that a disk needs is
// given only while the process is seen to read from one.

// diskInterval is how often a worker looks: too seldom to cost a warm search anything.
const diskInterval = time.Millisecond

// diskReads is replaced by tests.
var diskReads = fsys.DiskReads

// A diskWatch is what a worker last saw of the disk.
type diskWatch struct {
	at    time.Duration // since the search began, or 0
	reads int64
	busy  bool
}

// cold reports whether files have lately come from a disk.
func (w *worker) cold() bool {
	d := &w.disk
	if now := time.Since(w.began); d.at == 0 || now-d.at >= diskInterval {
		reads := diskReads()
		*d = diskWatch{at: now, reads: reads, busy: d.at > 0 && reads != d.reads}
	}
	return d.busy
}

// prefetch asks for the heads of all the job's files at once, where a worker
// would wait for each in turn. The search reports any that do not open.
func (j *filesJob) prefetch() {
	for _, entry := range j.files {
		if file, err := j.dir.Handle.Open(entry.Name, j.dir.Follows()); err == nil {
			file.Prefetch(blockSize)
			file.Close()
		}
	}
}

// preload brings a stretch into the page cache before the next one starts. The
// kernel reads ahead of one reader in order at the disk's full speed, and of
// several at anything from that to two thirds of it.
func (f *splitFile) preload(start, end int64) {
	in := takeInput()
	defer inputs.Put(in)
	f.src.file.Sequential()
	for in.reset(f.src, start, end); !in.eof && in.offset < end; in.take(len(in.pending())) {
		in.read()
	}
}
