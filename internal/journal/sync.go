package journal

import (
	"context"
	"slices"

	"fsu/internal/parallel"
	"fsu/internal/sys"
)

const (
	// syncWorkers is how many syncs are in flight. They wait on the device, which
	// serves them together, and each holds one descriptor.
	syncWorkers = 16
)

// syncPaths makes files and directories durable. size is about how many bytes
// they hold that are not yet on disk.
func syncPaths(paths []string, size int64) error {
	if err := writeOut(paths, size); err != nil {
		return err
	}
	return sys.FlushDevices(paths)
}

// syncStep is syncPaths for a step of a commit, which need only reach the disk
// before the next one does.
func (r *record) syncStep(paths []string, size int64) error {
	if err := writeOut(paths, size); err != nil || len(paths) == 0 {
		return err
	}
	return r.flush(paths)
}

// flush keeps what has been written out ahead of later writes. Within one drive
// a barrier does that, and only the commit mark has to empty its cache.
func (r *record) flush(paths []string) error {
	if r.oneDrive && r.commit == nil {
		return sys.Barrier(r.file)
	}
	return sys.FlushDevices(append(slices.Clip(paths), r.path()))
}

// writeOut hands files and directories to their drives. On macOS they may then
// lie in a drive's cache, in any order.
func writeOut(paths []string, size int64) (err error) {
	if err := sys.FaultPoint(); err != nil {
		return err
	}
	if len(paths) >= sys.BulkSyncFiles {
		if paths, err = syncInBulk(paths, size); err != nil {
			return err
		}
	}
	workers := sys.Workers(syncWorkers)
	return parallel.For(context.Background(), len(paths), workers, func(i int) error { return sys.SyncPath(paths[i]) })
}

// syncInBulk syncs whole file systems where that pays, and returns the paths
// that still need a sync of their own.
func syncInBulk(paths []string, size int64) (rest []string, err error) {
	volumes := make([]sys.Volume, len(paths))
	_ = parallel.For(context.Background(), len(paths), cpuWorkers(), func(i int) error {
		volumes[i], _ = sys.VolumeOf(paths[i]) // What is not found has the zero volume, and its own sync.
		return nil
	})
	byVolume := map[sys.Volume][]string{}
	for i, path := range paths {
		byVolume[volumes[i]] = append(byVolume[volumes[i]], path)
	}
	for vol, group := range byVolume {
		synced := false
		if vol != (sys.Volume{}) {
			if synced, err = sys.SyncVolume(group[0], len(group), size); err != nil {
				return nil, err
			}
		}
		if !synced {
			rest = append(rest, group...)
		}
	}
	return rest, nil
}

// A pathSet is a list of paths without repeats.
type pathSet struct {
	list []string
	// known is true for the paths in the list, and false for the directories above them.
	known map[string]bool
}

func (s *pathSet) add(path string) {
	if s.known == nil {
		s.known = map[string]bool{}
	}
	if s.known[path] {
		return
	}
	s.known[path], s.list = true, append(s.list, path)
	for dir := parent(path); !s.anyWithin(dir); dir = parent(dir) {
		s.known[dir] = false
	}
}

// anyWithin reports whether one of the paths is dir or lies below it.
func (s *pathSet) anyWithin(dir string) bool {
	_, known := s.known[dir]
	return known
}

// holds reports whether path is one of the paths or lies below one.
func (s *pathSet) holds(path string) bool {
	for above := ""; len(s.list) > 0 && path != above; path, above = parent(path), path {
		if s.known[path] {
			return true
		}
	}
	return false
}

// syncIfWithin syncs and forgets the paths if any of them lies within dir.
func (s *pathSet) syncIfWithin(dir string) error {
	if !s.anyWithin(dir) {
		return nil
	}
	paths := s.list
	*s = pathSet{}
	return syncPaths(paths, 0)
}
