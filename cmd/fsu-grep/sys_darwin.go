package main

import (
	"time"

	"golang.org/x/sys/unix"
)

func widenPipes() {}

func fileTimes(path string) (t times, err error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return t, err
	}
	return times{
		modified: time.Unix(stat.Mtim.Unix()),
		accessed: time.Unix(stat.Atim.Unix()),
		created:  time.Unix(stat.Btim.Unix()),
	}, nil
}
