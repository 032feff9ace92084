package tools

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/version"
	"fsu/scan/index"
)

func (s *Session) stats(c *tool.ChangeCall) string {
	lines := []string{
		fmt.Sprintf("fsu %s (%s, %s/%s), up %s", version.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH, time.Since(s.started).Round(time.Second)),
		describeRoots(c.WS),
		"index: " + s.indexStatus(),
		"heap: " + humanize.IBytes(heapInUse()),
		"auto-occ: " + c.Settings.AutoOCC,
		backupStats(c),
	}
	for _, tool := range s.tools {
		u := s.usage[tool.Name]
		if calls := u.calls.Load(); calls > 0 {
			mean := time.Duration(u.nanoseconds.Load() / calls).Round(10 * time.Microsecond)
			lines = append(lines, fmt.Sprintf("%s: %s, %d failed, %s on average", tool.Name, phrase.Count(calls, "call"), u.failures.Load(), mean))
		}
	}
	return strings.Join(lines, "\n")
}

func backupStats(c *tool.ChangeCall) string {
	var entries int
	var size int64
	latest := "none"
	for entry, err := range c.Writer.Journal.Entries(c.WS) {
		if err != nil {
			return "backups: cannot be listed: " + err.Error()
		}
		entries, size = entries+1, size+entry.Size
		if entries == 1 {
			latest = fmt.Sprintf("%s (%s, %s)", entry.ID, entry.Operation, tool.Ago(entry.Time))
		}
	}
	return fmt.Sprintf("backups: %d, holding %s, kept for %.4g days; latest: %s",
		entries, humanize.IBytes(uint64(size)), c.Settings.BackupMaxAge.Hours()/24, latest)
}

func heapInUse() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// indexStatus returns ready, building or off, and any detail after that.
func (s *Session) indexStatus() string {
	byRoot, used := s.core.Indexes.Status()
	if !used {
		return "off"
	}
	if len(byRoot) == 0 {
		return "off (a home directory, the root of a file system and a FUSE or virtual one are not indexed unasked)"
	}
	state := "off"
	var details []string
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		status := byRoot[root]
		if status.Ready && state == "off" {
			state = "ready"
		} else if !status.Ready && status.Err == nil {
			state = "building"
		}
		detail := describeIndex(status)
		if len(byRoot) > 1 {
			detail = root + ": " + detail
		}
		details = append(details, detail)
	}
	return fmt.Sprintf("%s (%s)", state, strings.Join(details, "; "))
}

func describeIndex(status index.Status) string {
	size := fmt.Sprintf("%s, %s", phrase.Count(status.Stats.Files, "file"), humanize.Bytes(uint64(status.Stats.Size)))
	switch {
	case status.Err != nil:
		return "the last update failed: " + status.Err.Error()
	case !status.Ready:
		return "searches give the same answers meanwhile"
	case status.Sweeps != nil:
		return size + ", checked on each search because " + status.Sweeps.Error()
	}
	return size + ", watched for changes"
}
