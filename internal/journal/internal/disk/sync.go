package disk

import (
	"context"

	"fsu/internal/parallel"
	"fsu/internal/sys"
)

const (
	// syncWorkers is how many syncs are in flight. They wait on the device, which
	// serves them together, and each holds one descriptor.
	syncWorkers = 16
)

// SyncPaths makes files and directories durable. size is about how many bytes
// they hold that are not yet on disk.
func SyncPaths(paths []string, size int64) error {
	if err := WriteOut(paths, size); err != nil {
		return err
	}
	return sys.FlushDevices(paths)
}

// WriteOut hands files and directories to their drives. On macOS they may then
// lie in a drive's cache, in any order.
func WriteOut(paths []string, size int64) (err error) {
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
	_ = parallel.For(context.Background(), len(paths), Workers(), func(i int) error {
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

// SyncIfWithin syncs and forgets the paths if any of them lies within dir.
func (s *PathSet) SyncIfWithin(dir string) error {
	if !s.AnyWithin(dir) {
		return nil
	}
	paths := s.List
	*s = PathSet{}
	return SyncPaths(paths, 0)
}
