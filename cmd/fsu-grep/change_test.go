package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"fsu/internal/testenv"
)

// tally returns how many files below dir have each content.
func tally(t *testing.T, dir string) map[string]int {
	t.Helper()
	contents := map[string]int{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		contents[string(content)]++
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

// The kill comes when the first, the middle or the last file has its new
// contents, or soon after the start. The next write there settles what it left.
func TestKilledWriteIsWholeOrAbsent(t *testing.T) {
	const files = 600
	dir := t.TempDir()
	testenv.OwnHome(t)
	t.Setenv("FSU_STATE_DIR", t.TempDir())
	name := func(i int) string { return filepath.Join(dir, strconv.Itoa(1000+i)) }
	for i := range files {
		if err := os.WriteFile(name(i), []byte("v"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	old := "v"
	for _, watched := range []int{0, files / 2, files - 1, -1} {
		cmd := exec.Command("fsu-grep", "v", "-r", "v+", "--write", dir)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for start := time.Now(); len(ended) == 0; {
			if now, _ := os.ReadFile(name(watched)); len(now) > len(old) || watched < 0 && time.Since(start) > 20*time.Millisecond {
				break
			}
		}
		_ = cmd.Process.Kill() // It may have finished.
		t.Log(<-ended)
		t.Logf("after the kill: %v", tally(t, dir))

		left := tally(t, dir)
		if out, _ := exec.Command("fsu-grep", "absent", "-r", "b", "--write", t.TempDir()).CombinedOutput(); !maps.Equal(tally(t, dir), left) {
			t.Fatalf("a write elsewhere changed the files: %s", out)
		}
		out, _ := exec.Command("fsu-grep", "absent", "-r", "b", "--write", dir).CombinedOutput()
		if left[old] > 0 && left[old] < files && !strings.Contains(string(out), "rolled back") {
			t.Errorf("recovery said %q", out)
		}
		got := tally(t, dir)
		if got[old+"+"] > 0 {
			old += "+"
		}
		if len(got) != 1 || got[old] != files {
			t.Fatalf("after recovery the files hold %v", got)
		}
	}
}
