//go:build !unix

package main

import "time"

var started = time.Now()

// clock reads the time since the start, so it needs a quiet machine.
func clock() time.Duration { return time.Since(started) }
