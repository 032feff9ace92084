package nfa

import (
	"slices"

	"fsu/match/internal/syntax"
)

// A compiler works from the end of the pattern to its start. Each method takes
// the instruction that follows a node and returns the node's first.
type compiler struct {
	*Program
	classes map[*syntax.Node]uint32
}

func (c *compiler) emit(op Op, next, arg uint32) uint32 {
	c.Insts = append(c.Insts, Inst{op, next, arg})
	return uint32(len(c.Insts) - 1)
}

func (c *compiler) compile(n *syntax.Node, next uint32) uint32 {
	switch n.Op {
	case syntax.OpClass:
		return c.emit(OpClass, next, c.class(n))
	case syntax.OpLook:
		return c.emit(OpLook, next, uint32(n.Look))
	case syntax.OpCapture:
		if c.Reverse {
			return c.compile(n.Subs[0], next)
		}
		slot := uint32(2 * n.Index)
		return c.emit(OpSave, c.compile(n.Subs[0], c.emit(OpSave, next, slot+1)), slot)
	case syntax.OpRepeat:
		return c.repeat(n, next)
	case syntax.OpConcat:
		return c.sequence(c.inReadingOrder(n), next)
	case syntax.OpAlternate:
		branches := make([][]*syntax.Node, len(n.Subs))
		for i, sub := range n.Subs {
			branches[i] = c.inReadingOrder(sub)
		}
		return c.alternate(branches, next)
	}
	return next
}

func (c *compiler) class(n *syntax.Node) uint32 {
	index, known := c.classes[n]
	if !known {
		class := Class{Ranges: n.Class}
		for r := range n.Class.Members {
			if r >= 256 {
				break
			}
			class.low[r>>6] |= 1 << (r & 63)
		}
		index = uint32(len(c.Classes))
		c.Classes, c.classes[n] = append(c.Classes, class), index
	}
	return index
}

func (c *compiler) inReadingOrder(n *syntax.Node) []*syntax.Node {
	items := n.Sequence()
	if c.Reverse {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	return items
}

func (c *compiler) sequence(items []*syntax.Node, next uint32) uint32 {
	for _, item := range slices.Backward(items) {
		next = c.compile(item, next)
	}
	return next
}

func (c *compiler) repeat(n *syntax.Node, next uint32) uint32 {
	sub, required, entry := n.Subs[0], n.Min, next
	choose := func(at, body uint32) uint32 {
		c.Insts[at] = Inst{OpSplit, body, next}
		if n.Lazy {
			c.Insts[at] = Inst{OpSplit, next, body}
		}
		return at
	}
	if n.Max == syntax.Unbounded {
		loop := c.emit(OpSplit, 0, 0)
		body := c.compile(sub, loop)
		entry = choose(loop, body)
		if required > 0 {
			entry, required = body, required-1
		} else if sub.MinLen == 0 {
			// Entering at the loop would rank an empty round below leaving it.
			entry = choose(c.emit(OpSplit, 0, 0), body)
		}
	} else {
		for range n.Max - n.Min {
			entry = choose(c.emit(OpSplit, 0, 0), c.compile(sub, entry))
		}
	}
	for range required {
		entry = c.compile(sub, entry)
	}
	return entry
}

// alternate compiles branches as a trie. With thousands of words, that keeps each
// state of the DFA small, which makes it an Aho-Corasick automaton built on demand.
func (c *compiler) alternate(branches [][]*syntax.Node, next uint32) uint32 {
	if len(branches) == 1 {
		return c.sequence(branches[0], next)
	}
	var entry uint32
	all := groupBranches(branches)
	for i, f := range slices.Backward(all) {
		first := c.alternate(f.tails, next)
		if f.head != nil {
			first = c.compile(f.head, first)
		}
		if i < len(all)-1 {
			first = c.emit(OpSplit, first, entry)
		}
		entry = first
	}
	return entry
}

// A branchGroup is the branches that begin with the literal head. If head is nil, it is one branch.
type branchGroup struct {
	head  *syntax.Node
	tails [][]*syntax.Node
}

const (
	// maxLiteralRanges is the size of the largest set of characters equal but for case.
	maxLiteralRanges = 4
	// maxGroupSearch exceeds the size of any alphabet, and keeps the grouping linear.
	maxGroupSearch = 512
)

// groupBranches groups branches by their first literal. A branch joins an earlier group
// only if no group in between can match where it does, so the order of preference holds.
// The result reuses the memory of branches.
func groupBranches(branches [][]*syntax.Node) []branchGroup {
	all := make([]branchGroup, 0, min(len(branches), 8))
next:
	for at, branch := range branches {
		alone := branches[at : at+1 : at+1]
		if len(branch) == 0 || branch[0].Op != syntax.OpClass || len(branch[0].Class) > maxLiteralRanges {
			all = append(all, branchGroup{tails: alone})
			continue
		}
		for i := len(all) - 1; i >= max(0, len(all)-maxGroupSearch) && all[i].head != nil; i-- {
			if all[i].head == branch[0] {
				all[i].tails = append(all[i].tails, branch[1:])
				continue next
			}
			if overlap(all[i].head.Class, branch[0].Class) {
				break
			}
		}
		all = append(all, branchGroup{branch[0], alone})
		alone[0] = branch[1:]
	}
	return all
}

func overlap(a, b syntax.Class) bool {
	if len(a) == 1 && len(b) == 1 {
		return a[0].Lo <= b[0].Hi && b[0].Lo <= a[0].Hi
	}
	for _, x := range a {
		for _, y := range b {
			if x.Lo <= y.Hi && y.Lo <= x.Hi {
				return true
			}
		}
	}
	return false
}
