package dfa

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"fsu/match/internal/nfa"
	"fsu/match/internal/syntax"
)

// successor returns the key of the state that follows from on input.
func (d *DFA) successor(from []byte, input int) []byte {
	d.key = append(d.key[:0], from...)
	d.threads = d.threads[:0]
	for rest := d.key[keyThreads:]; len(rest) > 0; rest = rest[4:] {
		d.threads = append(d.threads, binary.LittleEndian.Uint32(rest))
	}
	d.key = d.key[:keyThreads]
	d.key[keyLag] = 0
	if d.countsEarly && len(d.threads) == 0 && from[keyPartials] == 0 {
		d.key[keyEarly] = notCounted
	}

	var buf [utf8.UTFMax]byte
	unread := append(buf[:0], from[keyPartial:][:from[keyPartials]]...)
	if input == endOfText {
		for i := range unread {
			d.step(syntax.Invalid, syntax.KindInvalid, len(unread)-i+1)
		}
		d.step(syntax.Invalid, syntax.KindEdge, 1)
		unread = nil
	} else {
		unread = d.consume(append(unread, byte(input)))
	}
	clear(d.key[keyPartial:])
	d.key[keyPartials] = byte(copy(d.key[keyPartial:], unread))
	for _, pc := range d.threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	return d.key
}

// consume steps over the whole characters of unread and returns the rest.
func (d *DFA) consume(unread []byte) []byte {
	for len(unread) > 0 {
		r, size := rune(unread[0]), 1
		if d.prog.Chars {
			if !utf8.FullRune(unread) {
				d.canonicalize(unread)
				break
			}
			r, size = syntax.Decode(unread)
		}
		kind := syntax.KindOther
		if r < utf8.RuneSelf || d.prog.Looks&syntax.LooksUnicode != 0 {
			kind = d.prog.Edge.Kind(r)
		}
		d.step(r, kind, len(unread))
		unread = unread[size:]
	}
	return unread
}

// step advances the threads over one character, which began lag bytes ago.
func (d *DFA) step(r rune, kind syntax.Kind, lag int) {
	looks := d.holding[d.key[keyKind]][kind]
	var fresh firstStep
	if d.key[keySeeking] != 0 {
		fresh = d.firstStep(firstInput{r, looks})
	}
	d.seen.Clear()
	d.reached.Clear()
	early := min(int(d.key[keyEarly]), len(d.threads))
	matched := d.advance(d.threads[:early], r, looks)
	earlyLeft := len(d.reached.Members)
	if matched {
		lag |= byEarly
	} else {
		matched = d.advance(d.threads[early:], r, looks)
	}
	if !matched {
		for _, pc := range fresh.threads {
			d.reached.Add(pc)
		}
	}
	if matched || fresh.matched {
		d.key[keyLag], d.key[keySeeking] = byte(lag), 0
	}
	if d.key[keyEarly] == notCounted {
		earlyLeft = len(d.reached.Members)
	}
	d.key[keyEarly] = byte(min(earlyLeft, notCounted-1))
	d.threads = append(d.threads[:0], d.reached.Members...)
	d.key[keyKind] = byte(d.kinds[kind])
}

// A firstInput is the first character of a match and the assertions that hold before it.
type firstInput struct {
	r     rune
	looks syntax.Look
}

// A firstStep is the threads left after a firstInput, and whether an empty match precedes it.
type firstStep struct {
	threads []uint32
	matched bool
}

func (d *DFA) firstStep(o firstInput) firstStep {
	result, known := d.firstSteps[o]
	if !known {
		d.seen.Clear()
		d.reached.Clear()
		result.matched = d.advance([]uint32{d.prog.Start}, o.r, o.looks)
		result.threads = slices.Clone(d.reached.Members)
		d.firstSteps[o] = result
		d.size += 4*len(result.threads) + 2*keyOverhead
	}
	return result
}

// advance adds to d.reached where the threads are after r, most preferred first,
// and reports whether one of them matches before it.
func (d *DFA) advance(threads []uint32, r rune, looks syntax.Look) (matched bool) {
	p := d.prog
	d.stack = append(d.stack[:0], threads...)
	slices.Reverse(d.stack)
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
	path:
		for d.seen.Add(pc) {
			inst := &p.Insts[pc]
			switch inst.Op {
			case nfa.OpClass:
				if p.Classes[inst.Arg].Contains(r) {
					d.reached.Add(inst.Next)
				}
				break path
			case nfa.OpSplit:
				// A long list of words is mostly choices between characters.
				if first := &p.Insts[inst.Next]; first.Op == nfa.OpClass {
					if p.Classes[first.Arg].Contains(r) {
						d.reached.Add(first.Next)
					}
					pc = inst.Arg
					continue
				}
				d.stack = append(d.stack, inst.Arg)
			case nfa.OpLook:
				if looks&syntax.Look(inst.Arg) == 0 {
					break path
				}
			case nfa.OpMatch:
				if !p.Reverse {
					return true // leftmost-first: what is less preferred can never win
				}
				matched = true
				break path
			}
			pc = inst.Next
		}
	}
	return matched
}
