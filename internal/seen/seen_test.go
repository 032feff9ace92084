package seen

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fsu/edit"
	"fsu/internal/journal"
)

var one, two = edit.Sum([]byte("1")), edit.Sum([]byte("2"))

func TestBoundedMemoryLetsNoStaleEditThrough(t *testing.T) {
	var f Files
	f.ShowedLines("/first", Content(one), f.Now())
	var commit journal.Result
	for i := range maxRecords + 1 {
		commit.Changes = append(commit.Changes, journal.Change{Kind: journal.Written, Path: fmt.Sprint("/written/", i), Old: one, New: two})
	}
	f.Wrote(commit, nil)
	if f.Judge("/first", one).StaleLines {
		t.Error("a tree replace pushed out a file that was shown")
	}
	for i := range maxRecords {
		f.ShowedLines(fmt.Sprint("/shown/", i), Content(one), f.Now())
	}
	if len(f.records) > maxRecords || f.records["/first"] != nil {
		t.Errorf("%d records are kept", len(f.records))
	}
	if v := f.Judge("/first", two); !v.StaleLines || !v.UnseenChange {
		t.Errorf("a forgotten file has the verdict %+v", v)
	}
}

func TestOnDiskDoubtsRecentChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if OnDisk(path, time.Now().Add(-time.Minute)) != unknown {
		t.Error("a file that changed during the search has a version")
	}
	soon := time.Now().Add(2 * time.Second).Truncate(time.Second)
	if err := os.Chtimes(path, soon, soon); err != nil {
		t.Fatal(err)
	}
	if OnDisk(path, time.Now()) != Content(one) {
		t.Error("a file that has just changed goes by its stamp")
	}
}

// Every line is distinct, so the text itself says where each has gone.
func TestLineMapFindsTheLinesThatAreLeft(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	found := 0
	for range 500 {
		var original []string
		for i := range 8 {
			original = append(original, fmt.Sprintf("%c%[1]c\n", 'a'+i))
		}
		now := []byte(strings.Join(original, ""))
		var m *LineMap
		for range 3 {
			start := rng.IntN(len(now) + 1)
			spans := []edit.Span{{Start: start, End: min(len(now), start+rng.IntN(5)), New: []byte([]string{"", "x", "\n", "x\ny\n"}[rng.IntN(4)])}}
			m, now = m.After(now, spans), edit.Splice(now, spans)
		}
		lines := slices.Collect(strings.Lines(string(now)))
		for i, want := range original {
			at, err := m.Find(edit.Lines{First: i + 1, Last: i + 1})
			if err != nil {
				continue
			}
			found++
			if at.First > len(lines) || lines[at.First-1] != want {
				t.Fatalf("%q is not line %d of %q", want, at.First, now)
			}
		}
	}
	if found < 500*3 {
		t.Errorf("only %d lines were found", found)
	}
}
