package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"fsu/internal/testenv"
	"fsu/match"
	"fsu/scan/walk"
)

func TestFileOptions(t *testing.T) {
	multiline := match.Options{Multiline: true}
	for _, c := range []struct {
		name, text, pattern string
		match               match.Options
		opts                Options
		want                string
	}{
		{"limit keeps its context", "a\na\nb\na\na\n", "a", match.Options{}, Options{MaxCount: 1, After: 3},
			`1@0:"a\n"|2@2:"a\n"|3@4-"b\n"|4@6:"a\n"|f lines=3`},
		{"passthru goes past the limit", "a\na\n", "a", match.Options{}, Options{MaxCount: 1, Passthru: true},
			`1@0:"a\n"|2@2-"a\n"|f lines=1`},
		{"stop on nonmatch", "b\na\na\nb\na\n", "a", match.Options{}, Options{StopOnNonMatch: true, After: 2},
			`2@2:"a\n"|3@4:"a\n"|4@6-"b\n"|f lines=2`},
		{"adjoining matches join", "a\nb\na\nb\nc\na\nb", `a\nb`, multiline, Options{Matches: true},
			`1@0:"a\nb\na\nb\n" 0-3 4-7|--|6@10:"a\nb" 0-3|f lines=6 matches=3`},
		{"limit counts matches across lines", "a\nb\na\nb\n", `a\nb`, multiline, Options{MaxCount: 1},
			`1@0:"a\nb\n"|f lines=2`},
		{"inverted across lines", "a\nb\nc\na\n", `a\nb`, multiline, Options{Invert: true},
			`3@4:"c\n"|4@6:"a\n"|f lines=2`},
		{"UTF-16", "\xff\xfex\x00\n\x00\xe9\x00\n\x00", "é", match.Options{}, Options{}, `2@2:"é\n"|f lines=1`},
		{"UTF-16, big end first", "\xfe\xff\x00\xe9", "^é$", match.Options{}, Options{}, `1@0:"é"|f lines=1`},
		{"a kept mark is text", "\xef\xbb\xbfa\n", "^a", match.Options{}, Options{KeepBOM: true}, ``},
		{"NUL as terminator", "a\x00b\nb\x00", "b", match.Options{NullData: true}, Options{}, `2@2:"b\nb\x00"|f lines=1`},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := writeTree(t, map[string]string{"f": c.text})
			c.opts.LineNumbers = true
			req := Request{Pattern: compile(t, c.pattern, c.match), Scope: scopeOf(dir), Options: c.opts}
			fromFile, _ := run(t, dir, req)
			if got := strings.ReplaceAll(fromFile.String(), "\n", "|"); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
			req.Scope.Roots = []walk.Root{{Path: "f", Stream: strings.NewReader(c.text)}}
			fromStream, _ := run(t, dir, req)
			sameText(t, "stream", fromStream.String(), fromFile.String())
		})
	}
}

func TestSearcherExpandsReplacements(t *testing.T) {
	pattern := compile(t, `(\w)=(\d)`, match.Options{})
	var got transcript
	must(t, NewSearcher(pattern, Options{Replace: pattern.Template("<$2$1>")}).Search("f", []byte("x\na=1 b=2\n"), &got))
	sameText(t, "searcher", got.String(), "0@2:\"a=1 b=2\\n\" 0-3<1a> 4-7<2b>\nf lines=1 matches=2 hidden=0 nul=-1\n")
}

func TestFilesComeInPathOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	files := map[string]string{}
	for i := range 600 {
		path := fmt.Sprintf("a%c%d", "-._z"[rng.IntN(4)], i)
		for range rng.IntN(4) {
			path = []string{"a", "a.b", "B", "é"}[rng.IntN(4)] + "/" + path
		}
		files[path] = "x\n"
	}
	dir := writeTree(t, files)
	var want strings.Builder
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			writeFile(&want, path, &File{Lines: 1, BinaryAt: -1})
		}
		return err
	}))
	for _, workers := range []int{1, 2, 16} {
		req := Request{Pattern: compile(t, "x", match.Options{}), Scope: scopeOf(dir), Workers: workers}
		req.Detail = Counts
		got, summary := run(t, dir, req)
		sameText(t, fmt.Sprint(workers, " workers"), got.String(), want.String())
		if want := (Summary{Files: 600, Bytes: 1200}); summary != want {
			t.Errorf("summary %+v, want %+v", summary, want)
		}
	}
}

func TestReadingAheadChangesNoResult(t *testing.T) {
	files := map[string]string{"large": strings.Repeat("needle\n"+strings.Repeat("hay\n", 1000), 4000)}
	for i := range 1000 {
		files[fmt.Sprintf("%d/%d", i%50, i)] = "needle\n"
	}
	dir := writeTree(t, files)
	req := Request{Pattern: compile(t, "needle", match.Options{}), Scope: scopeOf(dir), Workers: 4}
	req.LineNumbers = true
	warm, _ := run(t, dir, req)
	defer func(was func() int64) { diskReads = was }(diskReads)
	diskReads = rand.Int64
	cold, _ := run(t, dir, req)
	sameText(t, "cold", cold.String(), warm.String())
}

func TestManyRootsKeepTheirOrder(t *testing.T) {
	defer func(size int64) { stretchSize = size }(stretchSize)
	stretchSize = blockSize
	files, want := map[string]string{}, ""
	var names []string
	for i := 200; i > 0; i-- {
		name, lines := fmt.Sprint(i), 1
		if names = append(names, name); i%7 == 0 {
			name += "/f"
		} else if i%31 == 0 {
			lines = 2 * blockSize
		}
		files[name] = strings.Repeat("x\n", lines)
		want += fmt.Sprintf("%s lines=%d matches=0 hidden=0 nul=-1\n", name, lines)
	}
	dir := writeTree(t, files)
	req := Request{Pattern: compile(t, "x", match.Options{}), Options: Options{Detail: Counts}, Workers: 2}
	for _, name := range names {
		req.Scope.Roots = append(req.Scope.Roots, walk.Root{Path: filepath.Join(dir, name)})
	}
	got, _ := run(t, dir, req)
	sameText(t, "roots", got.String(), want)
}

func TestStreamOfAFileIsReadOnceFromItsPosition(t *testing.T) {
	file, err := os.Open(filepath.Join(writeTree(t, map[string]string{"f": "x\nx\n"}), "f"))
	must(t, err)
	defer file.Close()
	for position, lines := range map[int64]int{0: 2, 2: 1} {
		_, err = file.Seek(position, io.SeekStart)
		must(t, err)
		req := Request{Pattern: compile(t, "x", match.Options{}), Options: Options{Detail: Counts}}
		req.Scope.Roots = []walk.Root{{Path: "a", Stream: file}, {Path: "b", Stream: file}}
		got, _ := run(t, "", req)
		sameText(t, "stream", got.String(), fmt.Sprintf("a lines=%d matches=0 hidden=0 nul=-1\n", lines))
	}
}

func TestScopeLimits(t *testing.T) {
	dir := writeTree(t, map[string]string{".ignore": "gone\n", "gone": "x", "big": "xxxx", "a/b": "x", "a/c/d": "x", "skip/e": "x", "bin": "x\x00"})
	req := Request{Pattern: compile(t, "x", match.Options{}), Scope: scopeOf(dir), Options: Options{Detail: Presence}}
	req.Scope.MaxDepth, req.Scope.MaxFileSize = new(2), new(int64(3))
	req.Scope.Skip = func(rel string, isDir bool) bool { return rel == "skip" && isDir }
	got, summary := run(t, dir, req)
	sameText(t, "scope", got.String(), "a/b lines=1 matches=0 hidden=0 nul=-1\n")
	if summary.Files != 2 || summary.Binary != 1 || summary.Ignored != 1 {
		t.Errorf("summary %+v", summary)
	}
}

func TestSearchEndsWhenAsked(t *testing.T) {
	dir := writeTree(t, map[string]string{"a": strings.Repeat("x\n", 2<<20), "b/c": "x\n"})
	req := Request{Pattern: compile(t, "x", match.Options{}), Scope: scopeOf(dir), Workers: 4}
	broken := errors.New("broken sink")
	for stop, want := range map[error]error{ErrStop: nil, broken: broken} {
		calls := 0
		_, err := Search(t.Context(), req, &transcript{onLine: func() error { calls++; return stop }})
		if !errors.Is(err, want) || calls != 1 {
			t.Errorf("after %v: %d calls, error %v", stop, calls, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Search(ctx, req, &transcript{onLine: func() error { cancel(); return nil }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: error %v", err)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	dir := writeTree(t, map[string]string{"a/b": "x", "c/d": "x", "e/f": "x"})
	req := Request{Pattern: compile(t, "x", match.Options{}), Scope: scopeOf(dir), Workers: 4}
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "in the sink") {
			t.Errorf("recovered %q", cause)
		}
	}()
	_, _ = Search(t.Context(), req, &transcript{onLine: func() error { panic("in the sink") }})
}

func TestStalledStreamIsReportedAtOnce(t *testing.T) {
	r, w := io.Pipe()
	go func() { _, _ = w.Write([]byte("x\n")) }()
	req := Request{Pattern: compile(t, "x", match.Options{}), Scope: walk.Scope{Roots: []walk.Root{{Stream: r}}}}
	req.NamedBinary = BinaryHide
	// The stream ends only after its line has been flushed.
	sink := &transcript{}
	sink.onFlush = func() {
		if sink.Len() > 0 {
			_ = w.Close()
		}
	}
	_, err := Search(t.Context(), req, sink)
	must(t, err)
}

func TestFileThatShrinksWhileMapped(t *testing.T) {
	testenv.NeedFaultAddresses(t)
	dir := writeTree(t, map[string]string{"a": strings.Repeat("x\ny\n"+strings.Repeat(".", 100)+"\n", 40_000), "b": "x\ny\n"})
	req := Request{Pattern: compile(t, `x\ny`, match.Options{Multiline: true}), Scope: scopeOf(dir), Workers: 1}
	var shrink error
	sink := &transcript{root: dir + string(filepath.Separator)}
	sink.onLine = func() error {
		shrink, sink.onLine = os.Truncate(filepath.Join(dir, "a"), 0), nil
		return nil
	}
	_, err := Search(t.Context(), req, sink)
	must(t, err)
	if shrink != nil {
		t.Skip("this system does not let a mapped file shrink")
	}
	if len(sink.problems) != 1 || !strings.Contains(sink.problems[0].Error(), "shrank") || !strings.Contains(sink.String(), "b lines=2") {
		t.Errorf("problems %v", sink.problems)
	}
}

func TestMaxMatchesLimitsEachLineAndNoTotal(t *testing.T) {
	for _, c := range []struct {
		opts match.Options
		want string
	}{
		{match.Options{}, `0@0:"aaaa\n" 0-1 1-2` + "\n" + `0@5:"baaa" 1-2 2-3`},
		{match.Options{Multiline: true}, `0@0:"aaaa\nbaaa" 0-1 1-2 6-7 7-8`},
	} {
		sink := &transcript{}
		searcher := NewSearcher(compile(t, `a\s*`, c.opts), Options{Matches: true, MaxMatches: 2})
		must(t, searcher.Search("f", []byte("aaaa\nbaaa"), sink))
		sameText(t, "capped matches", sink.String(), c.want+"\nf lines=2 matches=7 hidden=0 nul=-1\n")
	}
}

// The sink hears of the first line before the last is read, so it can change the file.
func TestFileThatChangesWhileRead(t *testing.T) {
	filler := strings.Repeat("hay\n", 2<<20)
	for _, workers := range []int{1, 4} {
		for _, grow := range []bool{false, true} {
			dir := writeTree(t, map[string]string{"f": "needle\n" + filler})
			f, err := os.OpenFile(filepath.Join(dir, "f"), os.O_WRONLY, 0)
			must(t, err)
			sink := &transcript{onLine: sync.OnceValue(func() error {
				defer f.Close()
				if !grow {
					return f.Truncate(1000)
				}
				_, err := f.WriteAt([]byte("needle\n"), int64(len("needle\n")+len(filler)))
				return err
			})}
			_, err = Search(t.Context(), Request{Pattern: compile(t, "needle", match.Options{}), Scope: scopeOf(dir), Workers: workers}, sink)
			must(t, err)
			// Several workers may have read the end already.
			found := strings.Count(sink.String(), "needle")
			if len(sink.problems) > 0 || found == 0 || !grow && found != 1 || grow && workers == 1 && found != 2 {
				t.Errorf("%d workers, grow %v: %s%v", workers, grow, sink.String(), sink.problems)
			}
		}
	}
}
