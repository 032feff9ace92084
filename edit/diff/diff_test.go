package diff

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"fsu/edit"
	"fsu/internal/testenv"
)

func randomText(rng *rand.Rand, pieces int) []byte {
	alphabet := []string{"a", "b", "cc", " ", "\t", "é", "\n", "\n", "\n", "\r\n", "\\", "-- "}
	var out []byte
	for range rng.IntN(pieces + 1) {
		out = append(out, alphabet[rng.IntN(len(alphabet))]...)
	}
	return out
}

func randomSpans(rng *rand.Rand, old []byte) []edit.Span {
	var spans []edit.Span
	for at := 0; rng.IntN(6) > 0; {
		start := min(len(old), at+rng.IntN(1+rng.IntN(60)))
		at = min(len(old), start+rng.IntN(1+rng.IntN(20)))
		spans = append(spans, edit.Span{Start: start, End: at, New: randomText(rng, rng.IntN(12))})
	}
	return spans
}

func TestPatchesApplyWithGit(t *testing.T) {
	names := []string{"plain", "with space", "é", "-dash"}
	if runtime.GOOS == "linux" {
		names = append(names, "tab\t", "new\nline", `quo"te`, `back\slash`, "\xff", "trailing ")
	}
	rng, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	want := map[string][]byte{}
	var patch bytes.Buffer
	for i := range 1500 {
		old := randomText(rng, 120)
		if i%50 == 0 {
			old = append([]byte("\xff\xfea\x00\n\x00"), old...)
		}
		name, spans := fmt.Sprint(i, names[i%len(names)]), randomSpans(rng, old)
		if err := os.WriteFile(filepath.Join(dir, name), old, 0o600); err != nil {
			t.Fatal(err)
		}
		want[name] = edit.Splice(old, spans)
		if err := New(old, spans).WritePatch(&patch, name); err != nil {
			t.Fatal(err)
		}
	}
	testenv.NeedGit(t)
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "--verbose")
	git.Dir, git.Stdin = dir, &patch
	git.Env = append(os.Environ(), "LC_ALL=C", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	// git forgives a wrong line number, but mentions the offset.
	if out, err := git.CombinedOutput(); err != nil || bytes.Contains(out, []byte("offset")) {
		t.Fatalf("git apply: %v\n%s", err, out[max(0, len(out)-2000):])
	}
	for name, data := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%q = %q, %v; want %q", name, got, err, data)
		}
	}
}

func TestBlocksGiveThePatchOfTheWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var old []byte
		var spans []edit.Span
		ends := []int{0}
		for i := range rng.IntN(60) {
			if rng.IntN(6) == 0 {
				spans = append(spans, edit.Span{Start: len(old), End: len(old) + 1, New: append(randomText(rng, 4), '!')})
			}
			if old = fmt.Appendf(old, "line %d\n", i); rng.IntN(3) == 0 {
				ends = append(ends, len(old))
			}
		}
		ends = append(ends, len(old))
		blocks := func(visit func([]byte, []edit.Span) error) (err error) {
			for i, end := range ends[1:] {
				own := slices.DeleteFunc(slices.Clone(spans), func(s edit.Span) bool { return s.Start < ends[i] || s.Start >= end })
				for j := range own {
					own[j].Start -= ends[i]
					own[j].End -= ends[i]
				}
				err = errors.Join(err, visit(old[ends[i]:end], own))
			}
			return err
		}
		var got, want strings.Builder
		if err := errors.Join(WritePatch(&got, "f", blocks), New(old, spans).WritePatch(&want, "f")); err != nil {
			t.Fatal(err)
		}
		// Changes that touch are listed together only within a block.
		if !slices.Equal(slices.Sorted(strings.Lines(got.String())), slices.Sorted(strings.Lines(want.String()))) {
			t.Fatalf("in blocks ending at %v:\n%s\nwhole:\n%s", ends, &got, &want)
		}
	}
}

func TestDiffFormats(t *testing.T) {
	old := []byte("1\r\n2\r\n3\r\n4\r\n5\r\n")
	small := New(old, []edit.Span{{Start: 9, End: 13, New: []byte("four\r\n5")}})
	large := New(old, []edit.Span{{Start: 0, End: 0, New: []byte(strings.Repeat("x\n", 50))}})
	for _, c := range []struct {
		diff   *Diff
		format Format
		want   string
	}{
		{small, Auto, "@@ -1,5 +1,5 @@\n 1\n 2\n 3\n-4\n+four\n 5\n"},
		{small, Summary, "@@ -1,5 +1,5 @@\n-4\n+four\n"},
		{small, Stat, "+1 -1\n"},
		{small, None, ""},
		{large, Auto, "@@ -1,3 +1,53 @@\n+x\n+x\n+x\n[44 lines not shown]\n+x\n+x\n+x\n"},
		{large, Full, "@@ -1,3 +1,53 @@\n" + strings.Repeat("+x\n", 50) + " 1\n 2\n 3\n"},
		{New(old, []edit.Span{{Start: 0, End: 1, New: []byte("1")}}), Full, ""},
	} {
		if got := c.diff.Format(c.format, 1000); got != c.want {
			t.Errorf("%s = %q, want %q", c.format, got, c.want)
		}
	}
	if got := large.Format(Full, 150); len(got) > 150 || !strings.Contains(got, "diff cut") {
		t.Errorf("limited diff = %q", got)
	}
}

func TestDiffShowsWindowOfLongLine(t *testing.T) {
	side := strings.Repeat("é", 1<<20)
	old := []byte(side + "old" + side)
	got := New(old, []edit.Span{{Start: len(side), End: len(side) + 3, New: []byte("new")}}).Format(Full, 4000)
	if len(got) > 1000 || !strings.Contains(got, "éoldé") || !strings.Contains(got, "énewé") || strings.Contains(got, "\uFFFD") {
		t.Errorf("diff = %q", got)
	}
}

func TestDiffOfWholeTextsStaysShort(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var old, now []byte
	changed := 0
	for i := range 20000 {
		line := fmt.Sprintf("line %d\n", i%(1+i%2*i))
		switch old = append(old, line...); rng.IntN(30) {
		case 0:
			line, changed = "", changed+1
		case 1:
			line, changed = line+"line 0\n", changed+1
		}
		now = append(now, line...)
	}
	whole := edit.Span{Start: 0, End: len(old), New: now}
	if d := New(old, []edit.Span{whole}); d.Added+d.Removed > changed || !bytes.Equal(edit.Splice(old, whole.AppendChangedLines(nil, old)), now) {
		t.Errorf("%d changed lines gave +%d -%d, or a wrong diff", changed, d.Added, d.Removed)
	}
}

func TestDiffOfAllTheLines(t *testing.T) {
	lines := strings.Repeat("some line\n", 5000) + "end"
	for mark, d := range map[string]*Diff{"+": New(nil, []edit.Span{{New: []byte(lines)}}), "-": New([]byte(lines), []edit.Span{{End: len(lines)}})} {
		_, got, _ := strings.Cut(d.Format(Full, 1<<20), "\n")
		if want := strings.Repeat(mark+"some line\n", 5000) + mark + "end\n" + noFinalNewline; got != want || d.Added+d.Removed != 5001 {
			t.Errorf("%s: +%d -%d, in %d bytes for %d", mark, d.Added, d.Removed, len(got), len(want))
		}
	}
}
