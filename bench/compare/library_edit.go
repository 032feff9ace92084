package main

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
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

// replaceOnce is an edit that, like ours, refuses text that is ambiguous.
func replaceOnce(text []byte, old, now string) []byte {
	before, after, found := bytes.Cut(text, []byte(old))
	if !found || bytes.Contains(after, []byte(old)) {
		panic(fmt.Errorf("%q is not unique", old))
	}
	return bytes.Join([][]byte{before, []byte(now), after}, nil)
}

func (l *library) editing() {
	const passage = "\tif err := settle(account); err != nil {\n\t\treturn err\n\t}\n"
	all, crlf := edit.Which{All: true}, strings.NewReplacer("\n", "\r\n").Replace
	for _, code := range [][]byte{firstLines(l.code, 8000), l.code} {
		head := firstLines(code, len(code)/2)
		text, in := slices.Concat(head, []byte(passage), code[len(head):]), " in "+sizeOf(code)
		windows := []byte(crlf(string(text)))
		l.raceCalls("edit: a passage"+in, "bytes",
			func() []byte { return edited(text, edit.Replace{Old: passage, New: "\tsettle()\n"}) },
			func() []byte { return replaceOnce(text, passage, "\tsettle()\n") })
		l.raceCalls("edit: a passage with CRLF"+in, "bytes",
			func() []byte { return edited(windows, edit.Replace{Old: passage, New: "\tsettle()\n"}) },
			func() []byte { return replaceOnce(windows, crlf(passage), "\tsettle()\r\n") })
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
				return edited(text, edit.Regex{Pattern: `return ([a-z]+)`, Replacement: "return ($1)", Which: all})
			},
			func() []byte { return regexp.MustCompile(`return ([a-z]+)`).ReplaceAll(text, []byte("return ($1)")) })
		// The hashes differ, so each is held to its own streaming form.
		l.raceCallsBy("edit: hash"+in, "crc64", func() edit.Hash { return edit.Sum(text) },
			func() uint64 { return crc64.Checksum(text, crc64.MakeTable(crc64.ECMA)) },
			func(sum edit.Hash, _ uint64) bool {
				h := edit.NewHasher()
				must(h.Write(text))
				return h.Sum() == sum
			})
	}
	for _, c := range []struct {
		name, old string
		text      []byte
	}{{"8 kB of Go", "the", firstLines(l.code, 8000)}, {"Go", "err", l.code}, {"Go", "\t", l.code}, {"minified", "this.", l.minified}, {"prose", "мир", l.prose}} {
		l.raceCalls(fmt.Sprintf("edit: every %q in %s", c.old, c.name), "bytes",
			func() []byte { return edited(c.text, edit.Replace{Old: c.old, New: "other", Which: all}) },
			func() []byte { return bytes.ReplaceAll(c.text, []byte(c.old), []byte("other")) })
	}
	l.editMany(firstLines(l.code, 40_000), 10)
}

// editMany changes lines from all over text, one after another.
func (l *library) editMany(text []byte, count int) {
	work := fmt.Sprintf("edit: %s edits in %s", humanize.Comma(int64(count)), sizeOf(text))
	if !l.only.MatchString(work) {
		return
	}
	lines, olds := strings.SplitAfter(string(text), "\n"), []string{}
	for _, i := range rand.New(rand.NewPCG(2, 2)).Perm(len(lines)) {
		if len(olds) < count && len(lines[i]) > 20 && bytes.Count(text, []byte(lines[i])) == 1 {
			olds = append(olds, lines[i])
		}
	}
	l.raceCalls(work, "bytes", func() []byte {
		draft := edit.NewDraft(text)
		for _, old := range olds {
			check(draft.Apply(edit.Replace{Old: old, New: "// " + old}))
		}
		return draft.Text()
	}, func() []byte {
		now := text
		for _, old := range olds {
			now = replaceOnce(now, old, "// "+old)
		}
		return now
	})
}

// diffing compares whole texts, as the peers must, with no hint of where they differ.
func (l *library) diffing() {
	small, reversed := firstLines(l.code, 8000), bytes.SplitAfter(firstLines(l.code, 200_000), []byte("\n"))
	slices.Reverse(reversed)
	for _, c := range []struct {
		name     string
		old, now []byte
	}{
		{"a word in 8 kB", small, bytes.Replace(small, []byte("return"), []byte("yield"), 1)},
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
