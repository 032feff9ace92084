package print

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fsu/match"
	"fsu/scan"
	"fsu/scan/walk"
)

// One worker makes no drafts.
func TestDraftsChangeNoOutput(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		text := []string{"", "hay\n", "x\x00\n", "x\n\n\n\nx x\n", strings.Repeat("x\n", 30)}[rng.IntN(5)]
		if i == 100 {
			text = strings.Repeat("x", 1100) // too much for a draft, once for each match
		}
		path := filepath.Join(dir, fmt.Sprint(i%40), fmt.Sprint(i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+"x"[:i%2]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	pattern, _ := match.Compile([]string{"x"}, match.Options{})
	times := regexp.MustCompile(`"(nanos|bytes_printed)":\d+|\d\.\d{6}`)
	configs := sampleConfigs()
	configs["vimgrep"], configs["count"] = Config{PerMatch: true, WithPath: true}, Config{Format: Count}
	for name, cfg := range configs {
		var outputs [2]strings.Builder
		for i, workers := range []int{1, 4} {
			req := scan.Request{Pattern: pattern, Scope: walk.Scope{Roots: []walk.Root{{Path: dir}}}, Workers: workers}
			req.Before, req.Binary, cfg.Stats = 1, scan.BinaryHide, true
			p := New(&outputs[i], cfg, &req.Options)
			sum, err := scan.Search(t.Context(), req, p)
			if err != nil || p.Finish(sum, 0) != nil || !p.Found() {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if times.ReplaceAllString(outputs[0].String(), "") != times.ReplaceAllString(outputs[1].String(), "") {
			t.Errorf("%s differs with drafts", name)
		}
	}
}
