package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"fsu/internal/testenv"
)

func TestUsageNamesEveryFlag(t *testing.T) {
	refused := []string{"hooks-enabled", "hooks-config", "bench"}
	new(options).flagSet().VisitAll(func(f *flag.Flag) {
		if !strings.Contains(usage, "--"+f.Name) && !slices.Contains(refused, f.Name) {
			t.Errorf("the usage lacks --%s", f.Name)
		}
	})
}

func TestParseFlags(t *testing.T) {
	opts, err := parseFlags(strings.Fields("a -deny x --backup-max-age=72h b --allowed-paths c,d --max-response-size 8KiB -- --deny e"))
	if err != nil {
		t.Fatal(err)
	}
	s := opts.settings
	if got := fmt.Sprint(s.Dirs, s.Deny, s.BackupMaxAge == 3*24*time.Hour, s.MaxResponseSize); got != "[a b c d --deny e] [x] true 8192" {
		t.Errorf("got %s", got)
	}
}

func TestAuditLogRotates(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	log, err := openAuditLog(dir, 4)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 5 {
		fmt.Fprintln(log, i)
	}
	for name, want := range map[string]string{"operations.jsonl": "4\n", "operations.jsonl.1": "2\n3\n"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
		}
	}
}

// BenchmarkInitialize measures from starting the process to the answer to initialize.
func BenchmarkInitialize(b *testing.B) {
	dir := b.TempDir()
	testenv.OwnHome(b)
	b.Setenv("FSU_STATE_DIR", b.TempDir())
	b.Setenv("FSU_CACHE_DIR", b.TempDir())
	for b.Loop() {
		c := &client{protocol: mcp.LATEST_LEGACY_PROTOCOL_VERSION}
		if err := c.start(exec.Command("fsu-mcp", dir)); err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		if err := c.stop(); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
	}
}
