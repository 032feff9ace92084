package tree

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"math/bits"
	"path"
	"reflect"
	"slices"
	"strings"

	"fsu/match"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// A Root is the directory that a search has opened.
type Root struct {
	// Abs is its absolute path, and Prefix starts the paths reported below it.
	Abs, Prefix string
	// Device and Inode tell it from any other directory that has had that path.
	Device, Inode uint64
}

// A Query asks which files a search must open.
type Query struct {
	Root Root
	// Scope is the search's. Its Deny is not called, and must agree with the tree's.
	Scope *walk.Scope
	// Candidates are the records of the Text that may match. If it is nil, every file is listed.
	Candidates RecordSet
	// SkipsBinary reports whether a file's first NUL, at that offset, ends its search with no result.
	SkipsBinary func(nul int64) bool
}

// A RecordSet has a bit for each record of a catalog, from the lowest bit of each word up.
type RecordSet []uint64

// holdsAny reports whether any record from first to last is in the set.
func (s RecordSet) holdsAny(first, last uint32) bool {
	for at := first; at <= last; at = (at | 63) + 1 {
		if word := s[at/64] >> (at % 64); word != 0 {
			return at+uint32(bits.TrailingZeros64(word)) <= last
		}
	}
	return false
}

// A Listing is what a walk would have found.
type Listing struct {
	// Files are those that must be searched, in order, named by their paths below the root.
	Files []Entry
	// Others counts the rest of the files in scope, Bytes their text, and
	// Binary those of them that are binary.
	Others, Bytes, Binary int64
	// Ignored and Worktrees count what the rules left out, as in scan.Summary.
	Ignored, Worktrees int64
	Problems           []error
}

func (l *Listing) addCounts(other *Listing) {
	l.Others += other.Others
	l.Bytes += other.Bytes
	l.Binary += other.Binary
	l.Ignored += other.Ignored
	l.Worktrees += other.Worktrees
}

// List answers a query as of the last CatchUp. It returns nil if the search has
// to walk: the tree has failed, lacks the root, or was made with other rules.
func (t *Tree) List(q Query) *Listing {
	s := q.Scope
	if s.Follow || s.OneFileSystem || s.MaxDepth != nil || s.MaxFileSize != nil || !reflect.DeepEqual(s.Rules, t.cfg.Rules) {
		return nil
	}
	t.mu.Lock()
	top := t.locate(q.Root)
	t.readers.RLock()
	defer t.readers.RUnlock()
	t.mu.Unlock()
	if top == nil {
		return nil
	}
	l := lister{Query: q, catalog: t.catalog, rootLength: len(top.rel), hints: compileHints(s.PathHints)}
	l.usesSummaries = q.Candidates != nil && q.SkipsBinary(math.MaxInt64)
	l.listDir(top)
	l.offerOmissions(top)
	return &l.out
}

// locate returns the node of root with its summary made, or nil.
func (t *Tree) locate(root Root) *dirNode {
	rel, inside := strings.CutPrefix(Prefix(root.Abs), Prefix(t.cfg.Dir))
	if !inside || t.failure != nil {
		return nil
	}
	top := t.root
	for name := range strings.FieldsFuncSeq(rel, func(c rune) bool { return c == '/' }) {
		n := top.find(name)
		// A search that starts in a directory which the rules leave out covers more than the tree has.
		if n == nil || n.dir == nil || n.dir.rules.SkippedWorktree() || n.dir.rules.OnlyTracked() {
			return nil
		}
		top = n.dir
	}
	if top.id != (fsys.ID{Device: root.Device, Inode: root.Inode}) {
		// Something above the tree may have moved, which no watch sees.
		if top == t.root {
			t.fail(errMoved)
		}
		return nil
	}
	top.summarize(t.catalog)
	return top
}

// A summary lets a query pass over all below a directory at once.
type summary struct {
	// counts is the listing if no file there has to be searched.
	counts Listing
	// first and last bound the numbers of the records of Text there. The range
	// is tight until directories move.
	first, last uint32
	// mustVisit is set if something there has to be searched or reported, whatever the query.
	mustVisit bool
	// reasons holds those of all the omissions there.
	reasons walk.Reason

	// These are of the directory alone: its path and the names of its files, in
	// lower case, and the nodes of its subdirectories and binary files.
	names   []byte
	notText []node
}

// changed drops the summaries that include d.
func (d *dirNode) changed() {
	for ; d != nil; d = d.parent {
		d.summary = nil
	}
}

func (d *dirNode) summarize(catalog Catalog) *summary {
	if d.summary != nil {
		return d.summary
	}
	s := &summary{first: math.MaxUint32, mustVisit: len(d.problems) > 0}
	d.countLeftOut(&s.counts)
	for _, entry := range d.omitted {
		s.reasons |= entry.Why
	}
	names := []byte(d.rel)
	for i := range d.nodes {
		n := &d.nodes[i]
		if n.dir != nil {
			below := n.dir.summarize(catalog)
			s.counts.addCounts(&below.counts)
			s.notText = append(s.notText, *n)
			s.first, s.last = min(s.first, below.first), max(s.last, below.last)
			s.mustVisit = s.mustVisit || below.mustVisit
			s.reasons |= below.reasons
			continue
		}
		names = append(names, d.nameOf(n)...)
		s.counts.Others++
		switch record := catalog.Record(n.record); record.Content {
		case Unknown:
			s.mustVisit = true
		case Binary:
			s.counts.Binary++
			s.notText = append(s.notText, *n)
		case Text:
			s.counts.Bytes += record.Length
			s.first, s.last = min(s.first, n.record), max(s.last, n.record)
		}
	}
	s.names = bytes.ToLower(names)
	d.summary = s
	return s
}

func (d *dirNode) countLeftOut(out *Listing) {
	out.Ignored += int64(d.ignored)
	if d.rules.SkippedWorktree() {
		out.Worktrees++
	}
}

// A lister answers one query.
type lister struct {
	Query
	catalog    Catalog
	rootLength int // of the path of the query's root in the tree
	// usesSummaries is set if the query skips every file with a record but its candidates.
	usesSummaries bool
	hints         *match.Matcher // nil if there are none
	out           Listing
}

// compileHints returns a matcher for summary.names, or nil.
func compileHints(hints []string) *match.Matcher {
	if len(hints) == 0 {
		return nil
	}
	var longest []string
	for _, hint := range hints {
		names := strings.Split(strings.ToLower(hint), "/")
		longest = append(longest, slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
	}
	pattern, err := match.Compile(longest, match.Options{Literal: true, Multiline: true})
	if err != nil {
		return nil // Hints only save time.
	}
	return pattern.Matcher()
}

func (l *lister) listDir(d *dirNode) {
	s, nodes := d.summary, d.nodes
	if l.usesSummaries && !s.mustVisit && !l.Candidates.holdsAny(s.first, s.last) {
		// Nothing here has to be searched, so only the counts are wanted.
		if l.Scope.Skip == nil {
			l.out.addCounts(&s.counts)
			return
		}
		if limit := l.Scope.CountTo; limit > 0 && l.out.Others-l.out.Binary > limit {
			if s.counts.Binary+s.counts.Ignored+s.counts.Worktrees == 0 {
				return
			}
			nodes = s.notText
		}
	}
	d.countLeftOut(&l.out)
	for _, err := range d.problems {
		l.out.Problems = append(l.out.Problems, l.respell(err))
	}
	if l.hints != nil && len(nodes) > len(s.notText) {
		if _, found := l.hints.Find(s.names, 0); !found {
			nodes = s.notText
		}
	}
	for i := range nodes {
		switch n := &nodes[i]; {
		case l.Scope.Skip != nil && l.Scope.Skip(n.path[l.rootLength:], n.dir != nil):
		case n.dir != nil:
			l.listDir(n.dir)
		default:
			l.listFile(n)
		}
	}
}

// offerOmissions visits only the directories that have some of a kind still wanted.
func (l *lister) offerOmissions(d *dirNode) {
	to, skip := l.Scope.Omissions, l.Scope.Skip
	for _, entry := range d.omitted {
		if to.Wants(entry.Why) {
			entry.Rel = entry.Rel[min(l.rootLength, len(entry.Rel)):]
			to.Offer(entry, skip)
		}
	}
	for _, n := range d.summary.notText {
		if n.dir != nil && to.Wants(n.dir.summary.reasons) && (skip == nil || !skip(n.path[l.rootLength:], true)) {
			l.offerOmissions(n.dir)
		}
	}
}

func (l *lister) listFile(n *node) {
	var record Record
	if l.Candidates != nil {
		record = l.catalog.Record(n.record)
	}
	switch {
	case record.Content == Text && !l.Candidates.holdsAny(n.record, n.record):
		l.out.Others++
		l.out.Bytes += record.Length
	case record.Content == Binary && l.SkipsBinary(record.Length):
		l.out.Others++
		l.out.Binary++
	default:
		l.out.Files = append(l.out.Files, Entry{Name: n.path[l.rootLength:], Record: n.record, Kind: uint8(fsys.Regular)})
	}
}

// respell gives the path in a survey's error as a walk from the query's root would.
func (l *lister) respell(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && len(e.Path) >= l.rootLength && !path.IsAbs(e.Path) {
		return &fs.PathError{Op: e.Op, Path: l.Root.Prefix + e.Path[l.rootLength:], Err: e.Err}
	}
	return err
}
