package index_test

import (
	"os"
	"testing"
	"time"
)

// A second write within one tick of the kernel's clock, which is 10 ms at the
// slowest, leaves the times as they were.
func TestNothingIsIndexedInTheTickOfItsLastChange(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "first_text\n"})
	f.build()
	for name, change := range map[string]func(){
		"file":      func() { f.write("a", "other_text\n") },
		"directory": func() { must(t, os.Mkdir(f.path("d"), 0o755)) },
	} {
		before := time.Now()
		change()
		// A build of so little waits for it to settle.
		if stats := f.build(); stats.Files == 1 && time.Since(before) < 30*time.Millisecond {
			t.Errorf("the %s was trusted at once", name)
		}
	}
}
