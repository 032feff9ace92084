package index

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"fsu/match"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// Listed is the outcome of a walk that did not have to be made.
type Listed struct {
	// Files are those that must be searched, in order, named by their paths below the root.
	Files []fsys.Entry
	// Others counts the rest of the files in scope, Bytes their text, and
	// Binary those of them that are binary.
	Others, Bytes, Binary int64
	Ignored, Worktrees    int64
	Problems              []error
}

func (l *Listed) add(other *Listed) {
	l.Files, l.Problems = append(l.Files, other.Files...), append(l.Problems, other.Problems...)
	l.Others += other.Others
	l.Bytes += other.Bytes
	l.Binary += other.Binary
	l.Ignored += other.Ignored
	l.Worktrees += other.Worktrees
}

// A summary lets a query pass over all below a directory at once.
type summary struct {
	// Listed is the outcome if no indexed file there is a candidate.
	Listed
	// first and last bound the numbers of their records. The catalog is in the
	// tree's order, so the range is tight until directories move.
	first, last uint32
	// open is set if something there has to be searched or reported regardless.
	open bool

	// These are of the directory alone: its path and the names of its files, in
	// lower case, and the nodes of its subdirectories and binary files.
	names   []byte
	notText []node
}

func (d *dirNode) changed() {
	for ; d != nil; d = d.parent {
		d.summary = nil
	}
}

func (d *dirNode) summarize(records []fileRecord) *summary {
	if d.summary != nil {
		return d.summary
	}
	s := &summary{Ignored: int64(d.ignored), first: math.MaxUint32, open: len(d.problems) > 0}
	if d.rules.SkippedWorktree() {
		s.Worktrees = 1
	}
	names := []byte(d.rel)
	for i := range d.nodes {
		n := &d.nodes[i]
		if n.dir != nil {
			below := n.dir.summarize(records)
			s.add(&below.Listed)
			s.notText = append(s.notText, *n)
			s.first, s.last, s.open = min(s.first, below.first), max(s.last, below.last), s.open || below.open
			continue
		}
		names = append(names, d.nameOf(n)...)
		switch s.Others++; records[n.record].state() {
		case forgotten, opaque:
			s.open = true
		case binaryFile:
			s.Binary++
			s.notText = append(s.notText, *n)
		case plainText, markedText, decodedText:
			s.Bytes += records[n.record].Length
			s.first, s.last = min(s.first, n.record), max(s.last, n.record)
		}
	}
	d.summary, s.names = s, bytes.ToLower(names)
	return s
}

// locate returns the node of the open directory root, which is at rel, with its
// summary made, or nil if it has none.
func (r *resident) locate(root *walk.Dir, rel string) *dirNode {
	top := r.root
	for name := range strings.FieldsFuncSeq(rel, func(c rune) bool { return c == '/' }) {
		n := top.find(name)
		if n == nil || n.dir == nil || n.dir.rules.SkippedWorktree() {
			return nil
		}
		top = n.dir
	}
	if info, err := root.Handle.Info(); err != nil || info.ID != top.id {
		// Something above the tree may have moved, which no watch sees.
		if top == r.root {
			r.fail(errMoved)
		}
		return nil
	}
	top.summarize(r.catalog.files)
	return top
}

// seenFrom respells the path in a survey's error for a walk from root, whose
// own path in the tree has the given length.
func seenFrom(root *walk.Dir, cut int, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && len(e.Path) >= cut && !path.IsAbs(e.Path) {
		return &fs.PathError{Op: e.Op, Path: root.Prefix + e.Path[cut:], Err: e.Err}
	}
	return err
}

// list does the walk of a query whose root is top.
func (p *Plan) list(q Query, top *dirNode) *Listed {
	l := lister{Query: q, plan: p, cut: len(top.rel), spare: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	if q.Pattern != nil && q.SkipsBinary(math.MaxInt64) {
		l.candidates = p.snapshot.filesIn(p.candidates)
	}
	if len(q.Scope.PathHints) > 0 {
		l.setHints(q.Scope.PathHints)
	}
	var listed Listed
	l.listDir(&listed, top)
	return &listed
}

type lister struct {
	Query
	plan *Plan
	cut  int // the length of the query root's own path
	// candidates is set if the query skips every other file that is indexed.
	candidates fileSet
	hints      *match.Pattern // nil if there are none
	hinted     *match.Matcher
	// spare has room for each goroutine that may yet be started.
	spare chan struct{}
}

func (l *lister) setHints(hints []string) {
	var lower []string
	for _, hint := range hints {
		names := strings.Split(strings.ToLower(hint), "/")
		lower = append(lower, slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
	}
	// Hints that cannot be compiled are only not used.
	if p, err := match.Compile(lower, match.Options{Literal: true, Multiline: true}); err == nil {
		l.hints, l.hinted = p, p.Matcher()
	}
}

// mayMatch reports whether anything below a directory may have to be searched.
func (l *lister) mayMatch(s *summary) bool {
	return l.candidates == nil || s.open || l.candidates.holdsAny(s.first, s.last)
}

func (l *lister) listDir(out *Listed, d *dirNode) {
	s, nodes := d.summary, d.nodes
	switch countTo := l.Scope.CountTo; {
	case d.rules.SkippedWorktree():
		out.Worktrees++
	case l.mayMatch(s):
	case l.Scope.Skip == nil:
		out.add(&s.Listed)
		return
	case countTo > 0 && out.Others-out.Binary > countTo:
		if s.Binary+s.Ignored+s.Worktrees == 0 {
			return
		}
		nodes = s.notText
	}
	out.Ignored += int64(d.ignored)
	for _, err := range d.problems {
		out.Problems = append(out.Problems, seenFrom(l.Root, l.cut, err))
	}
	if l.hints != nil && len(nodes) > len(s.notText) {
		if _, found := l.hinted.Find(s.names, 0); !found {
			nodes = s.notText
		}
	}
	l.listNodes(out, nodes, s.Others)
}

// minShare is the number of files whose listing pays for a goroutine.
const minShare = 2000

// listNodes lists nodes, which hold so many files. A query that must test each
// file shares them with another processor whenever one is free.
func (l *lister) listNodes(out *Listed, nodes []node, files int64) {
	skip, records := l.Scope.Skip, l.plan.snapshot.files
	for i := range nodes {
		n := &nodes[i]
		if n.dir != nil && (skip != nil || l.candidates == nil) && l.trySharing(out, nodes[i:], files) {
			return
		}
		if files -= n.files(); skip != nil && skip(n.path[l.cut:], n.dir != nil) {
			continue
		}
		if n.dir != nil {
			l.listDir(out, n.dir)
			continue
		}
		var advice Advice
		if l.Pattern != nil {
			advice = l.plan.advise(&records[n.record])
		}
		switch advice.Verdict {
		case NoMatch:
			out.Others++
			out.Bytes += advice.Length
		case Binary:
			out.Others++
			out.Binary++
		case Scan, ScanParts:
			out.Files = append(out.Files, fsys.Entry{Name: n.path[l.cut:], Kind: fsys.Regular, Tag: n.record})
		}
	}
}

func (n *node) files() int64 {
	if n.dir != nil {
		return n.dir.summary.Others
	}
	return 1
}

func (l *lister) trySharing(out *Listed, nodes []node, files int64) bool {
	if files < 2*minShare || len(nodes) < 2 || len(l.spare) == cap(l.spare) {
		return false
	}
	split, own := 1, nodes[0].files()
	for ; split < len(nodes)-1 && own < files/2; split++ {
		own += nodes[split].files()
	}
	if files-own < minShare {
		return false
	}
	select {
	case l.spare <- struct{}{}:
	default:
		return false
	}
	var rest Listed
	var shared sync.WaitGroup
	other := *l
	if l.hints != nil {
		other.hinted = l.hints.Matcher()
	}
	shared.Go(func() {
		other.listNodes(&rest, nodes[split:], files-own)
		<-l.spare
	})
	l.listNodes(out, nodes[:split], own)
	shared.Wait()
	out.add(&rest)
	return true
}
