package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

func TestParallelEditsFromTwoServersAllLand(t *testing.T) {
	const edits = 20
	dir, home := t.TempDir(), t.TempDir()
	path := filepath.Join(dir, "f.txt")
	var before, want string
	for i := range edits {
		before, want = before+fmt.Sprintf("old %d\n", i), want+fmt.Sprintf("new %d\n", i)
	}
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	servers := []*client{{protocol: mcp.LATEST_LEGACY_PROTOCOL_VERSION}, {protocol: mcp.LATEST_LEGACY_PROTOCOL_VERSION}}
	// The second is started as Codex would, without the variables.
	moved := []string{filepath.Join(home, "moved"), ""}
	for i, c := range servers {
		cmd := exec.CommandContext(t.Context(), "fsu-mcp", dir)
		cmd.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "LocalAppData="+home,
			"FSU_STATE_DIR="+moved[i], "XDG_STATE_HOME=", "FSU_CACHE_DIR="+filepath.Join(home, "cache"))
		if err := c.start(cmd); err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err := c.stop(); err != nil {
				t.Error(err)
			}
		}()
	}

	// Every request is sent before any reply is read.
	spellings := []string{"f.txt", "./f.txt", path}
	for i := range edits {
		args := object{"path": spellings[i%3], "old_text": fmt.Sprintf("old %d\n", i), "new_text": fmt.Sprintf("new %d\n", i)}
		if err := servers[i%2].send(object{"id": 100 + i, "method": "tools/call", "params": object{"name": "edit_file", "arguments": args}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range servers {
		for replies, answered := json.NewDecoder(c.out), 0; answered < edits/2; answered++ {
			var reply struct{ Result *toolResult }
			if err := replies.Decode(&reply); err != nil || reply.Result == nil || reply.Result.IsError {
				t.Fatalf("reply %+v, error %v", reply.Result, err)
			}
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %q, %v", got, err)
	}
}
