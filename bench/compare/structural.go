package main

import (
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
)

// structuralCalls are patterns that ast-grep can narrow to the files with a name, as fsu does.
var structuralCalls = []string{"copy_from_user($A, $B, $C)", "kmalloc($N, GFP_KERNEL)", "spin_lock_irqsave(&$A->lock, $F)", "kfree($A)"}

const (
	// leastFound is the share of ast-grep's hits that fsu must have, to the byte.
	leastFound = 0.995
	// mostExtra bounds the hits that only fsu has. ast-grep sees none in the body of a macro.
	mostExtra = 0.05
)

// An extent is the place of a hit.
type extent struct {
	path       string
	start, end int64
}

// A structuralRace holds what ast-grep made of a pattern. It is timed once, as it takes minutes.
type structuralRace struct {
	pattern string
	hits    map[extent]bool
	took    time.Duration
}

func (b *bench) structural() error {
	peers, err := b.cached("ast-grep", func(path string) error {
		return program("", "npm", "install", "--prefix", path, "--no-audit", "--no-fund", "@ast-grep/cli").run()
	})
	if err != nil {
		return err
	}
	var races []structuralRace
	for _, pattern := range structuralCalls {
		if !b.only.MatchString(pattern) {
			continue
		}
		r := structuralRace{pattern: pattern}
		// Our own search goes first, so that ast-grep finds the files in memory.
		err := inOrder(b.structuralGrep(pattern).run, func() error { return r.runPeer(peers, b.tree) })
		if err != nil {
			return err
		}
		races = append(races, r)
	}
	return inOrder(
		func() error { return b.raceStructural(races, "no index", 20) },
		b.buildIndex,
		func() error { return b.raceStructural(races, "indexed", 100) },
	)
}

func (b *bench) structuralGrep(pattern string) command {
	return b.grep(b.tree, "--structural", "--json", "--no-messages", "--glob", "*.[ch]", "-e", pattern)
}

func (r *structuralRace) runPeer(installed, tree string) (err error) {
	// On its own, ast-grep would read a call as a declaration.
	peer := program(tree, filepath.Join(installed, "node_modules", ".bin", "ast-grep"), "run", "--lang", "c", "--json=stream",
		"--pattern", "void f() { x = "+r.pattern+"; }", "--selector", "call_expression")
	r.hits = map[extent]bool{}
	r.took, err = timed(func() error {
		return peer.eachMessage(func(hit gjson.Result) {
			offsets := hit.Get("range.byteOffset")
			r.hits[extent{hit.Get("file").Str, offsets.Get("start").Int(), offsets.Get("end").Int()}] = true
		})
	})()
	return err
}

func (c command) eachMessage(use func(gjson.Result)) error {
	return c.pipe(func(_ int, out io.Reader) error {
		return eachLine(out, func(line []byte) { use(gjson.ParseBytes(line)) })
	})
}

func (b *bench) raceStructural(races []structuralRace, how string, goal target) error {
	for _, r := range races {
		ours := b.structuralGrep(r.pattern)
		shared, extra, err := r.check(ours)
		if err != nil {
			return err
		}
		took, err := medians(b.runs, timed(ours.run))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("`%s`, %s: %d of its %d hits, and %d more", r.pattern, how, shared, len(r.hits), extra)
		printRatio(work, took[0], "ast-grep", r.took, goal)
	}
	return nil
}

// check counts the hits of ours that ast-grep has too, and the others.
func (r *structuralRace) check(ours command) (shared, extra int, err error) {
	err = ours.eachMessage(func(message gjson.Result) {
		path, offset := message.Get("data.path.text").Str, message.Get("data.absolute_offset").Int()
		for _, m := range message.Get("data.submatches").Array() {
			if r.hits[extent{path, offset + m.Get("start").Int(), offset + m.Get("end").Int()}] {
				shared++
			} else {
				extra++
			}
		}
	})
	theirs := float64(len(r.hits))
	if err == nil && (shared == 0 || float64(shared) < leastFound*theirs || float64(extra) > mostExtra*theirs) {
		err = fmt.Errorf("%s: fsu has %d of ast-grep's %d hits, and %d more", r.pattern, shared, len(r.hits), extra)
	}
	return shared, extra, err
}
