//go:build linux || windows

package sys

import "os"

// HasBarriers is false: here a sync empties the drive's cache, so none is needed.
const HasBarriers = false

// Barrier has nothing to do.
func Barrier(*os.File) error { return nil }

// FlushDevices has nothing to do.
func FlushDevices([]string) error { return nil }
