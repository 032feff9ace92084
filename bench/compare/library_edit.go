package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"fsu/edit"
	"fsu/edit/diff"
)

// firstLines returns the whole lines among the first size bytes of text.
func firstLines(text []byte, size int) []byte {
	return text[:bytes.LastIndexByte(text[:size], '\n')+1]
}

func sizeOf[T string | []byte](text T) string { return humanize.Bytes(uint64(len(text))) }

func edited(old []byte, e edit.Edit) []byte { return edit.Splice(old, must(e.Spans(old))) }

func (l *library) editing() {
	const passage = "\tif err := settle(account); err != nil {\n\t\treturn err\n\t}\n"
	head := firstLines(l.code, len(l.code)/2)
	text, in := slices.Concat(head, []byte(passage), l.code[len(head):]), " in "+sizeOf(l.code)
	spaced := strings.ReplaceAll(strings.TrimSpace(passage), "\t", "  ")
	l.raceCalls("edit: a passage with other blanks"+in, "regexp",
		func() []byte {
			return edited(text, edit.Replace{Old: spaced, New: "settle()", TolerantWhitespace: true})
		},
		func() []byte {
			return regexp.MustCompile(strings.Join(strings.Fields(regexp.QuoteMeta(spaced)), `\s+`)).ReplaceAll(text, []byte("settle()"))
		})
	l.raceCalls("edit: a regex"+in, "regexp",
		func() []byte {
			return edited(text, edit.Regex{Pattern: `return ([a-z]+)`, Replacement: "return ($1)", Which: edit.Which{All: true}})
		},
		func() []byte { return regexp.MustCompile(`return ([a-z]+)`).ReplaceAll(text, []byte("return ($1)")) })
}

// diffing compares whole texts, as the peers must, with no hint of where they differ.
func (l *library) diffing() {
	reversed := bytes.SplitAfter(firstLines(l.code, 200_000), []byte("\n"))
	slices.Reverse(reversed)
	for _, c := range []struct {
		name     string
		old, now []byte
	}{
		{"a rare word in Go", l.code, bytes.ReplaceAll(l.code, []byte("Unlock"), []byte("Release"))},
		{"a common word in Go", l.code, bytes.ReplaceAll(l.code, []byte("err"), []byte("fault"))},
		{"a word in minified", l.minified, bytes.ReplaceAll(l.minified, []byte("prototype"), []byte("proto"))},
		{"lines in reverse", firstLines(l.code, 200_000), bytes.Join(reversed, nil)},
	} {
		ours := func() []byte {
			var patch bytes.Buffer
			check(diff.New(c.old, []edit.Span{{End: len(c.old), New: c.now}}).WritePatch(&patch, "old"))
			return patch.Bytes()
		}
		for _, peer := range []command{program(l.scratch, "git", "diff", "--no-index", "old", "new"), program(l.scratch, "diff", "-u", "old", "new")} {
			l.errs = append(l.errs, writeFile(filepath.Join(l.scratch, "old"), c.old), writeFile(filepath.Join(l.scratch, "new"), c.now))
			l.raceCallsBy("edit: diff of "+c.name, peer.args[0], ours, func() string { return must(peer.output()) },
				func(patch []byte, peers string) bool { return l.isGoodPatch(patch, c.now, peers) })
		}
	}
}

// isGoodPatch reports whether patch turns the file "old" into now, in at most a
// tenth more lines than the peer's. Two right diffs need not be the same.
func (l *library) isGoodPatch(patch, now []byte, peers string) bool {
	check(writeFile(filepath.Join(l.scratch, "patch"), patch))
	check(program(l.scratch, "git", "apply", "--whitespace=nowarn", "patch").run())
	old := filepath.Join(l.scratch, "old")
	got := must(os.ReadFile(old))
	check(program(l.scratch, "git", "apply", "--whitespace=nowarn", "--reverse", "patch").run())
	return bytes.Equal(got, now) && 10*bytes.Count(patch, []byte("\n")) <= 11*strings.Count(peers, "\n")+10
}
