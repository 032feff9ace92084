//go:build unix

package main

import (
	"log"
	"time"

	"golang.org/x/sys/unix"
)

// clock reads the processor time used so far, which other programs do not add to.
func clock() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		log.Fatal(err)
	}
	return time.Duration(now.Nano())
}
