// Package syntax parses patterns in the language of Rust's regex crate into
// trees in which flags, escapes and case folding are already resolved.
package syntax

import "unicode/utf8"

// Op is the kind of a Node.
type Op uint8

// The kinds of Node.
const (
	OpEmpty     Op = iota // matches the empty string
	OpClass               // matches one member of Class
	OpLook                // matches the empty string where Look holds
	OpCapture             // records Subs[0] as group Index
	OpRepeat              // matches Subs[0] from Min to Max times
	OpConcat              // matches Subs in order
	OpAlternate           // matches the first of Subs that leads to a match

	// The rest need backtracking.

	OpAround    // matches the empty string where Subs[0] follows or precedes, or does not
	OpAtomic    // matches Subs[0] in its preferred way only
	OpBackref   // matches the text of group Index
	OpKeep      // drops the text so far from the match
	OpCondition // matches Subs[1] where Subs[0] holds, and else Subs[2]
	OpIsSet     // matches the empty string if group Index has matched
	OpResume    // matches the empty string where the search began
	OpGrapheme  // matches one character as a reader counts them
)

// Unbounded stands for any count, length or size too large to matter.
const Unbounded = 1 << 40

// A Node is an immutable piece of a pattern. A literal character is a class with
// one member, or a few if case is ignored. The parser shares the nodes of equal
// literals, so equal pointers are a quick sign of equal characters.
type Node struct {
	Op             Op
	Look           Look
	Lazy           bool // a repeat prefers fewer rounds
	Behind, Negate bool // of OpAround
	Fold           bool // OpBackref ignores case
	Class          Class
	Subs           []*Node
	Min, Max       int
	Index          int

	// The rest sums up the whole subtree.

	MinLen, MaxLen int // of a match, in bytes
	Size           int // instructions needed, at most
	Looks          Look
	Backtracks     bool
	RawBytes       bool // some class holds bytes above ASCII instead of characters
	Wide           bool // some class holds characters above ASCII
}

// Empty returns a node that matches the empty string.
func Empty() *Node { return &Node{Op: OpEmpty, Size: 1} }

// Chars returns a node that matches the UTF-8 encoding of a member of c.
func Chars(c Class) *Node {
	n := &Node{Op: OpClass, Class: c, Size: 1, MinLen: 1, MaxLen: 1}
	if !c.IsASCII() {
		n.Wide = true
		n.MinLen, n.MaxLen = utf8.RuneLen(c[0].Lo), utf8.RuneLen(c[len(c)-1].Hi)
	}
	return n
}

// Bytes returns a node that matches one byte in c.
func Bytes(c Class) *Node {
	return &Node{Op: OpClass, Class: c, Size: 1, MinLen: 1, MaxLen: 1, RawBytes: !c.IsASCII()}
}

// Assert returns a node that matches where look holds.
func Assert(look Look) *Node { return &Node{Op: OpLook, Look: look, Looks: look, Size: 1} }

// Capture returns a node that records sub as a group.
func Capture(sub *Node, index int) *Node {
	n := parent(OpCapture, []*Node{sub})
	n.Index, n.MinLen, n.MaxLen = index, sub.MinLen, sub.MaxLen
	n.Size += 2
	return n
}

// Repeat returns a node that matches sub from least to most times.
func Repeat(sub *Node, least, most int, lazy bool) *Node {
	if sub.MaxLen == 0 {
		least, most = min(least, 1), min(most, 1)
	}
	n := parent(OpRepeat, []*Node{sub})
	n.Min, n.Max, n.Lazy = least, most, lazy
	n.MinLen, n.MaxLen = times(sub.MinLen, least), times(sub.MaxLen, most)
	if most == Unbounded {
		n.Size = times(sub.Size, max(least, 1)) + 2
	} else {
		n.Size = times(sub.Size, most) + most - least + 1
	}
	return n
}

// Concat returns a node that matches subs in order.
func Concat(subs ...*Node) *Node {
	switch len(subs) {
	case 0:
		return Empty()
	case 1:
		return subs[0]
	}
	flat := make([]*Node, 0, len(subs))
	minLen, maxLen := 0, 0
	for _, sub := range subs {
		if sub.Op == OpConcat {
			flat = append(flat, sub.Subs...)
		} else {
			flat = append(flat, sub)
		}
		minLen, maxLen = min(minLen+sub.MinLen, Unbounded), min(maxLen+sub.MaxLen, Unbounded)
	}
	n := parent(OpConcat, flat)
	n.MinLen, n.MaxLen = minLen, maxLen
	return n
}

// Alternate returns a node that matches any of subs, preferring earlier ones.
func Alternate(subs ...*Node) *Node {
	switch len(subs) {
	case 0:
		return Chars(nil)
	case 1:
		return subs[0]
	}
	n := parent(OpAlternate, subs)
	n.Size += len(subs)
	n.MinLen = Unbounded
	for _, sub := range subs {
		n.MinLen, n.MaxLen = min(n.MinLen, sub.MinLen), max(n.MaxLen, sub.MaxLen)
	}
	return n
}

// Around returns a look-ahead or look-behind.
func Around(sub *Node, behind, negate bool) *Node {
	n := parent(OpAround, []*Node{sub})
	n.Behind, n.Negate, n.Backtracks = behind, negate, true
	return n
}

// Atomic returns a node that never gives back what sub has matched.
func Atomic(sub *Node) *Node {
	n := parent(OpAtomic, []*Node{sub})
	n.MinLen, n.MaxLen, n.Backtracks = sub.MinLen, sub.MaxLen, true
	return n
}

func condition(test, yes, no *Node) *Node {
	n := parent(OpCondition, []*Node{test, yes, no})
	n.MinLen, n.MaxLen = min(yes.MinLen, no.MinLen), max(yes.MaxLen, no.MaxLen)
	return n
}

// special returns a node that needs backtracking and has no Subs.
func special(op Op) *Node { return &Node{Op: op, Size: 3, Backtracks: true} }

// With returns a node like n, which must have Subs, with other ones.
func (n *Node) With(subs []*Node) *Node {
	switch n.Op {
	case OpCapture:
		return Capture(subs[0], n.Index)
	case OpRepeat:
		return Repeat(subs[0], n.Min, n.Max, n.Lazy)
	case OpAround:
		return Around(subs[0], n.Behind, n.Negate)
	case OpAtomic:
		return Atomic(subs[0])
	case OpCondition:
		return condition(subs[0], subs[1], subs[2])
	case OpAlternate:
		return Alternate(subs...)
	}
	return Concat(subs...)
}

func parent(op Op, subs []*Node) *Node {
	// Locals stay in registers, which matters to a list of many words.
	var (
		size                       int
		looks                      Look
		rawBytes, wide, backtracks bool
	)
	for _, sub := range subs {
		size, looks = min(size+sub.Size, Unbounded), looks|sub.Looks
		rawBytes, wide, backtracks = rawBytes || sub.RawBytes, wide || sub.Wide, backtracks || sub.Backtracks
	}
	return &Node{Op: op, Subs: subs, Size: size, Looks: looks, RawBytes: rawBytes, Wide: wide, Backtracks: backtracks}
}

func times(a, b int) int {
	if a != 0 && b > Unbounded/a {
		return Unbounded
	}
	return a * b
}

// literal returns the one character or byte that n matches, if that is all it does.
func (n *Node) literal() (r rune, ok bool) {
	if len(n.Class) != 1 {
		return 0, false
	}
	return n.Class[0].Lo, n.Class[0].Lo == n.Class[0].Hi
}

// AppendLiteral appends the plain characters that items start with.
func AppendLiteral(text []byte, items []*Node) []byte {
	for _, n := range items {
		switch r, ok := n.literal(); {
		case !ok:
			return text
		case n.Wide:
			text = utf8.AppendRune(text, r)
		default:
			text = append(text, byte(r))
		}
	}
	return text
}

// Sequence returns the nodes that n matches one after another.
func (n *Node) Sequence() []*Node {
	if n.Op == OpConcat {
		return n.Subs
	}
	return []*Node{n}
}

// Any reports whether test holds for n or a node below it.
func (n *Node) Any(test func(*Node) bool) bool {
	if test(n) {
		return true
	}
	for _, sub := range n.Subs {
		if sub.Any(test) {
			return true
		}
	}
	return false
}

// StartsText reports whether every match begins with LookStartText.
func (n *Node) StartsText() bool {
	if n.Op == OpConcat || n.Op == OpCapture {
		return n.Subs[0].StartsText()
	}
	return n.Look == LookStartText
}
