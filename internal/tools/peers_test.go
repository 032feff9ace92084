package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fsu/internal/tools/tool"
)

// againstShell times a call and the command that it stands for, in turns, in a
// directory of so many files. In both, # is the number of the turn.
func againstShell(b *testing.B, files int, setup, name, args, command string) {
	dir := b.TempDir()
	for i := range files {
		path := filepath.Join(dir, "src", fmt.Sprint(i%100), fmt.Sprint(i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, make([]byte, 1000+i), 0o644)); err != nil {
			b.Fatal(err)
		}
	}
	run := func(words ...string) {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	run("sh", "-c", setup)
	settings := tool.DefaultSettings()
	settings.Dirs, settings.NoIndex, settings.StateDir = []string{dir}, true, b.TempDir()
	session, err := NewSession(settings)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	var theirs time.Duration
	for turn := 0; b.Loop(); turn++ {
		number := strings.NewReplacer("#", fmt.Sprint(turn)).Replace
		if reply := session.Call(b.Context(), Request{Tool: name, Args: number(args)}); reply.IsError {
			b.Fatal(reply.Text)
		}
		b.StopTimer()
		start := time.Now()
		for step := range strings.SplitSeq(number(command), ";") {
			run(strings.Fields(step)...)
		}
		theirs += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(theirs)/float64(b.N), "shell-ns/op")
}

// BenchmarkCopyFile should be no slower than the shell.
func BenchmarkCopyFile(b *testing.B) {
	againstShell(b, 10_000, "sync", "copy_file", `{source_path:'src',dest_path:'ours#'}`, "cp -a src theirs#; sync")
}

// BenchmarkGit should be within 10 ms of the shell.
func BenchmarkGit(b *testing.B) {
	const setup = "git init -q && git add . && git -c user.name=Dev -c user.email=dev@example.com commit -qm First"
	for action, command := range map[string]string{"status": "git status -sb", "diff": "git diff --stat", "show": "git show --stat"} {
		b.Run(action, func(b *testing.B) { againstShell(b, 100, setup, "git", "{action:'"+action+"'}", command) })
	}
}
