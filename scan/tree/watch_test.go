package tree

import (
	"io/fs"
	"syscall"
	"testing"
	"time"
)

func TestOnlyLastingProblemsAreKept(t *testing.T) {
	for errno, kept := range map[syscall.Errno]bool{syscall.EACCES: true, syscall.EMFILE: false} {
		var tree Tree
		tree.track(&dirNode{problems: []error{&fs.PathError{Op: "open", Path: "d", Err: errno}}}, time.Now())
		if (tree.failure == nil) != kept || !kept && !Temporary(tree.failure) {
			t.Errorf("%v: %v", errno, tree.failure)
		}
	}
}
