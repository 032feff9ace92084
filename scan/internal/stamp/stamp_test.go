package stamp

import (
	"testing"
	"time"

	"fsu/scan/internal/fsys"
)

func TestStampsOutlastARemount(t *testing.T) {
	const fine, coarse = 1_700_000_000_123_456_789, 1_700_000_000_000_000_000
	on := func(rootDevice, device uint64, changed int64) uint64 {
		return Maker{rootDevice}.Of("a", fsys.Info{Changed: changed, ID: fsys.ID{Device: device, Inode: 2}})
	}
	if on(40, 40, fine) != on(41, 41, fine) {
		t.Error("a new device number changed a stamp")
	}
	if on(40, 40, fine) == on(40, 41, fine) {
		t.Error("files on two devices in one tree share a stamp")
	}
	if on(40, 40, coarse) == on(41, 41, coarse) {
		t.Error("files in two disk images share a stamp")
	}
}

func TestTimesSettleLaterWhereTheyAreCoarse(t *testing.T) {
	fine, coarse := time.Unix(1_700_000_000, 123_456_789), time.Unix(1_700_000_000, 0)
	for _, c := range []struct {
		changed time.Time
		local   bool
		atLeast time.Duration
	}{{fine, true, 10 * time.Millisecond}, {fine, false, 2 * time.Second}, {coarse, true, 2 * time.Second}} {
		if wait := SettlesAt(fsys.Info{Changed: c.changed.UnixNano()}, c.local).Sub(c.changed); wait <= c.atLeast {
			t.Errorf("%+v settles after only %v", c, wait)
		}
	}
}
