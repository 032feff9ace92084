package match

import (
	"slices"
	"unicode/utf8"

	"fsu/match/internal/syntax"
)

// NeedOp is the kind of a Need.
type NeedOp int

const (
	// NeedNothing holds for every text.
	NeedNothing NeedOp = iota
	// NeedText holds if Text occurs, ignoring ASCII case if FoldASCII is set.
	NeedText
	// NeedAll holds if every one of Parts does.
	NeedAll
	// NeedAny holds if one of Parts does. With no parts, it never holds.
	NeedAny
)

// A Need is a condition on the byte strings that occur in a text.
type Need struct {
	Op        NeedOp
	Text      []byte
	FoldASCII bool
	// BreakBefore and BreakAfter say that Text does not start, or does not end,
	// between two ASCII word characters (letters, digits and underscores). With
	// both, a Text made of such characters is a whole word.
	BreakBefore, BreakAfter bool
	Parts                   []*Need
}

// Required returns a condition that the text round every match satisfies, for an
// index to rule texts out with. It may be too weak, but never hides a match. The
// result is shared and must not be changed.
func (p *Pattern) Required() *Need { return p.required() }

const (
	// maxSpellings bounds the strings that one stretch of a pattern is expanded to.
	maxSpellings = 32
	// maxClassSpellings admits a digit, but no class wide enough to say little.
	maxClassSpellings = 10
	// maxRounds is how many rounds of a repeat are spelled out.
	maxRounds = 8
	// maxSpellingLen is far more than an index needs, and keeps the work linear.
	maxSpellingLen = 256
	// overlap is how many bytes a new stretch repeats of the one that was cut, so
	// that the n-grams across the cut are not lost.
	overlap = 3
)

// A spelling is one string that a stretch of a pattern can match.
type spelling struct {
	text string
	fold bool
	// These are as in Need. If text is empty, they are equal.
	breakBefore, breakAfter bool
}

// wordBreak spells a place that is not inside an ASCII word.
var wordBreak = []spelling{{breakBefore: true, breakAfter: true}}

func (s spelling) followedBy(next spelling) spelling {
	return spelling{
		text:        s.text + next.text,
		fold:        s.fold || next.fold,
		breakBefore: s.breakBefore || s.text == "" && next.breakBefore,
		breakAfter:  next.breakAfter || next.text == "" && s.breakAfter,
	}
}

// A needReader reads a pattern from left to right. The text read so far satisfies
// all of needs, and ends with one of tails.
type needReader struct {
	needs []*Need
	tails []spelling
}

func needOf(n *syntax.Node) *Need {
	r := needReader{tails: []spelling{{}}}
	r.read(n)
	r.cut(0)
	return combine(NeedAll, r.needs)
}

func (r *needReader) read(n *syntax.Node) {
	if n.Op == syntax.OpConcat || n.Op == syntax.OpCapture {
		breaks := wordBreaks(n.Subs)
		for i, sub := range n.Subs {
			r.read(sub)
			if breaks[i] {
				r.append(wordBreak)
			}
		}
	} else if all, ok := spell(n); ok {
		r.append(all)
	} else if n.Op == syntax.OpRepeat && n.Min > 0 {
		r.readRepeat(n)
	} else {
		r.cut(0)
		if n.Op == syntax.OpAlternate {
			parts := make([]*Need, len(n.Subs))
			for i, sub := range n.Subs {
				parts[i] = needOf(sub)
			}
			r.needs = append(r.needs, combine(NeedAny, parts))
		}
	}
}

// readRepeat joins the first rounds to what precedes and the last to what follows.
func (r *needReader) readRepeat(n *syntax.Node) {
	all, ok := spell(n.Subs[0])
	if !ok {
		r.read(n.Subs[0])
		r.cut(0)
		return
	}
	for range min(n.Min, maxRounds) {
		r.append(all)
	}
	if n.Max > min(n.Min, maxRounds) {
		r.cut(0)
		r.append(all)
	}
}

func (r *needReader) append(next []spelling) {
	for keep := overlap; ; keep-- {
		if joined, ok := join(r.tails, next); ok {
			r.tails = joined
			return
		}
		if keep == overlap {
			r.cut(keep)
		} else {
			r.shorten(keep)
		}
	}
}

// cut records that one of the tails occurs, and keeps only their last bytes.
func (r *needReader) cut(keep int) {
	parts := make([]*Need, len(r.tails))
	for i, tail := range r.tails {
		parts[i] = &Need{}
		if tail.text != "" {
			parts[i] = &Need{Op: NeedText, Text: []byte(tail.text), FoldASCII: tail.fold, BreakBefore: tail.breakBefore, BreakAfter: tail.breakAfter}
		}
	}
	r.needs = append(r.needs, combine(NeedAny, parts))
	r.shorten(keep)
}

func (r *needReader) shorten(keep int) {
	var short []spelling
	for _, tail := range r.tails {
		if keep == 0 {
			tail = spelling{}
		} else if len(tail.text) > keep {
			tail.text, tail.breakBefore = tail.text[len(tail.text)-keep:], false
		}
		if !slices.Contains(short, tail) {
			short = append(short, tail)
		}
	}
	r.tails = short
}

// join returns each head followed by each tail, unless that passes the limits.
func join(heads, tails []spelling) (all []spelling, ok bool) {
	if len(heads)*len(tails) > maxSpellings {
		return nil, false
	}
	for _, head := range heads {
		for _, tail := range tails {
			if len(head.text)+len(tail.text) > maxSpellingLen {
				return nil, false
			}
			all = append(all, head.followedBy(tail))
		}
	}
	return all, true
}

// spell returns every string that n can match, if they are few and short.
func spell(n *syntax.Node) (all []spelling, ok bool) {
	switch {
	case n.MaxLen == 0 && sideOf(n, false) == breaksWord:
		return wordBreak, true
	case n.MaxLen == 0:
		return []spelling{{}}, true
	case n.MaxLen > maxSpellingLen:
		return nil, false
	case n.Op == syntax.OpClass:
		return spellClass(n)
	case n.Op == syntax.OpRepeat:
		return spellRepeat(n)
	case n.Op != syntax.OpAlternate:
		all = []spelling{{}}
	}
	for _, sub := range n.Subs {
		part, ok := spell(sub)
		if ok && n.Op == syntax.OpAlternate {
			all = append(all, part...)
		} else if ok {
			all, ok = join(all, part)
		}
		if !ok || len(all) > maxSpellings {
			return nil, false
		}
	}
	return all, true
}

func spellRepeat(n *syntax.Node) (all []spelling, ok bool) {
	once, ok := spell(n.Subs[0])
	rounds := []spelling{{}}
	for count := 0; ok && len(all) <= maxSpellings; count++ {
		if count >= n.Min {
			all = append(all, rounds...)
		}
		if count == n.Max {
			return all, len(all) <= maxSpellings
		}
		rounds, ok = join(rounds, once)
	}
	return nil, false
}

func spellClass(n *syntax.Node) (all []spelling, ok bool) {
	for r := range n.Class.Members {
		bothCases := 'a' <= r|0x20 && r|0x20 <= 'z' && n.Class.Contains(r^0x20)
		switch {
		case bothCases && r < 'a':
		case len(all) == maxClassSpellings:
			return nil, false
		case r < utf8.RuneSelf || n.RawBytes:
			all = append(all, spelling{text: string([]byte{byte(r)}), fold: bothCases})
		default:
			all = append(all, spelling{text: string(r)})
		}
	}
	return all, true
}

// combine returns the simplest NeedAll or NeedAny of parts.
func combine(op NeedOp, parts []*Need) *Need {
	var flat []*Need
	for _, part := range parts {
		switch {
		case part.Op == op:
			flat = append(flat, part.Parts...)
		case part.Op != NeedNothing:
			flat = append(flat, part)
		case op == NeedAny:
			return part
		}
	}
	switch {
	case len(flat) == 1:
		return flat[0]
	case len(flat) == 0 && op == NeedAll:
		return &Need{}
	}
	return &Need{Op: op, Parts: flat}
}
