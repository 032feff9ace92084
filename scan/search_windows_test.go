package scan

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestHiddenAttribute(t *testing.T) {
	dir := writeTree(t, map[string]string{"marked": "", "plain": ""})
	name, err := syscall.UTF16PtrFromString(filepath.Join(dir, "marked"))
	must(t, err)
	must(t, syscall.SetFileAttributes(name, syscall.FILE_ATTRIBUTE_HIDDEN))
	for hidden, want := range map[bool]int64{false: 1, true: 2} {
		scope := scopeOf(dir)
		scope.Rules.Hidden = hidden
		if _, summary := run(t, dir, Request{Scope: scope}); summary.Files != want {
			t.Errorf("with Hidden %v, %d files are in scope; want %d", hidden, summary.Files, want)
		}
	}
}
