package walk

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Reason is why a walk passed over an entry. Reasons can be combined as a set.
type Reason uint32

// The reasons.
const (
	Ignored  Reason = 1 << iota // an ignore rule names it
	Symlink                     // it is a symbolic link
	Worktree                    // it is a linked git work tree
	Sparse                      // git tracks it, and a sparse checkout lacks it
)

// An Omission is an entry that a walk passed over, though Skip and Deny would have kept it.
type Omission struct {
	// Rel is the slash-separated path below the root, or empty for the root.
	Rel string
	// IsDir is false for a link, whatever it leads to.
	IsDir bool
	Why   Reason
}

// MaxOmissions is the number of links, or of work trees, that Omissions keeps.
// A caller that looks at each link spends a few milliseconds on so many.
const MaxOmissions = 500

// Omissions gathers what a search passed over. For Ignored and Sparse, which may
// hold most of a tree, it stops at one entry. It is safe for concurrent use.
type Omissions struct {
	full    atomic.Uint32 // the reasons of which enough are kept
	mu      sync.Mutex
	entries map[Reason][]Omission
}

// Wants reports whether o, which may be nil, would keep an entry with any of the reasons.
func (o *Omissions) Wants(reasons Reason) bool {
	return o != nil && reasons&^Reason(o.full.Load()) != 0
}

// Of returns the entries kept for one reason, in order and each once.
func (o *Omissions) Of(why Reason) []Omission {
	o.mu.Lock()
	defer o.mu.Unlock()
	sorted := slices.SortedFunc(slices.Values(o.entries[why]), func(a, b Omission) int { return strings.Compare(a.Rel, b.Rel) })
	return slices.Compact(sorted)
}

// Offer keeps an entry unless rejects, which is as [Scope.Skip] and may be nil,
// would have left it out anyway.
func (o *Omissions) Offer(entry Omission, rejects func(rel string, isDir bool) bool) {
	if rejects != nil && entry.Rel != "" && rejects(entry.Rel, entry.IsDir) && (entry.Why != Symlink || rejects(entry.Rel, true)) {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.Wants(entry.Why) {
		return
	}
	if o.entries == nil {
		o.entries = map[Reason][]Omission{}
	}
	o.entries[entry.Why] = append(o.entries[entry.Why], entry)
	if entry.Why&(Ignored|Sparse) != 0 || len(o.entries[entry.Why]) == MaxOmissions {
		o.full.Or(uint32(entry.Why))
	}
}
