package syntax

import "unicode/utf8"

// Decode returns the first character of text, which is not empty, and its size.
func Decode(text []byte) (rune, int) { return checked(utf8.DecodeRune(text)) }

// DecodeLast returns the last character of text, which is not empty, and its size.
func DecodeLast(text []byte) (rune, int) {
	if b := text[len(text)-1]; b < utf8.RuneSelf {
		return rune(b), 1
	}
	return checked(utf8.DecodeLastRune(text))
}

func checked(r rune, size int) (rune, int) {
	if r == utf8.RuneError && size == 1 {
		return Invalid, 1
	}
	return r, size
}

// CharStart returns the start of the valid character that holds hay[at], or at
// if there is none.
func CharStart(hay []byte, at int) int {
	if at == len(hay) || utf8.RuneStart(hay[at]) {
		return at
	}
	for start := at - 1; start >= max(0, at-utf8.UTFMax+1); start-- {
		if _, size := utf8.DecodeRune(hay[start:]); start+size > at {
			return start
		}
	}
	return at
}

// Encodings calls visit with sequences of byte ranges that together match the
// UTF-8 encodings of c and nothing else. The slice is reused.
func (c Class) Encodings(visit func([]Range)) {
	buf := make([]Range, 0, utf8.UTFMax)
	for _, r := range c {
		encodings(r.Lo, r.Hi, buf, visit)
	}
}

func encodings(lo, hi rune, buf []Range, visit func([]Range)) {
	if last, ok := splitPoint(lo, hi); ok {
		encodings(lo, last, buf, visit)
		encodings(last+1, hi, buf, visit)
		return
	}
	var low, high [utf8.UTFMax]byte
	utf8.EncodeRune(high[:], hi)
	for i := range utf8.EncodeRune(low[:], lo) {
		buf = append(buf, Range{rune(low[i]), rune(high[i])})
	}
	visit(buf)
}

// splitPoint says where to cut a range whose encodings differ in length, or whose
// bytes do not vary independently of each other.
func splitPoint(lo, hi rune) (last rune, ok bool) {
	for _, last := range [...]rune{0x7F, 0x7FF, 0xFFFF} {
		if lo <= last && last < hi {
			return last, true
		}
	}
	for tail := rune(0x3F); hi >= utf8.RuneSelf && lo|tail != hi|tail; tail = tail<<6 | 0x3F {
		if lo&tail != 0 {
			return lo | tail, true
		}
		if hi&tail != tail {
			return hi&^tail - 1, true
		}
	}
	return 0, false
}

// ToBytes returns a node that matches the same text as n, one byte at a time.
func ToBytes(n *Node) *Node { return byteRewriter{}.rewrite(n) }

// A byteRewriter remembers its results, since literal nodes are shared.
type byteRewriter map[*Node]*Node

func (done byteRewriter) rewrite(n *Node) *Node {
	if !n.Wide {
		return n
	}
	if n.Op == OpClass {
		if done[n] == nil {
			done[n] = classToBytes(n.Class)
		}
		return done[n]
	}
	subs := make([]*Node, len(n.Subs))
	for i, sub := range n.Subs {
		subs[i] = done.rewrite(sub)
	}
	return n.With(subs)
}

func classToBytes(c Class) *Node {
	shared := map[Range]*Node{}
	var branches []*Node
	c.Encodings(func(ranges []Range) {
		steps := make([]*Node, len(ranges))
		for i, r := range ranges {
			if shared[r] == nil {
				shared[r] = Bytes(Class{r})
			}
			steps[i] = shared[r]
		}
		branches = append(branches, Concat(steps...))
	})
	return Alternate(branches...)
}
