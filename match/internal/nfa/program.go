// Package nfa compiles a syntax tree into a Thompson automaton, and runs it
// directly to find groups.
//
// A program normally reads whole characters, so that a class as large as \w is one
// instruction and compiling takes microseconds. It reads single bytes when that
// means the same, or when the pattern can match part of a character.
package nfa

import "fsu/match/internal/syntax"

// Op is the kind of an instruction.
type Op uint8

// The kinds of instruction. All but OpMatch go on at Next.
const (
	OpMatch Op = iota // accept
	OpClass           // consume a member of Classes[Arg]
	OpSplit           // failing Next, try Arg
	OpLook            // require the syntax.Look in Arg
	OpSave            // record the position in slot Arg
)

// An Inst is one instruction.
type Inst struct {
	Op        Op
	Next, Arg uint32
}

// A Class is a set with a fast test for small members.
type Class struct {
	Ranges syntax.Class
	low    [4]uint64
}

// Contains reports whether r is a member.
func (c *Class) Contains(r rune) bool {
	if uint32(r) < 256 {
		return c.low[r>>6]>>(r&63)&1 != 0
	}
	return c.Ranges.Contains(r)
}

// A Program is an immutable automaton.
type Program struct {
	Insts   []Inst
	Classes []Class
	Start   uint32
	Looks   syntax.Look // every assertion used
	Edge    syntax.Edge
	Chars   bool // it reads characters, not bytes
	Reverse bool // it reads from right to left
}

// ReadsChars reports whether the program for root reads whole characters. If not,
// root must go through syntax.ToBytes before it is compiled.
func ReadsChars(root *syntax.Node) bool {
	splitsChars := root.RawBytes || root.MinLen == 0 && root.Looks&syntax.LooksInsideChar != 0
	return !splitsChars && (root.Wide || root.Looks&syntax.LooksUnicode != 0)
}

// Compile builds the program for root. A reverse program has no groups.
func Compile(root *syntax.Node, edge syntax.Edge, reverse bool) *Program {
	c := compiler{
		Program: &Program{Looks: root.Looks, Edge: edge, Chars: ReadsChars(root), Reverse: reverse},
		classes: map[*syntax.Node]uint32{},
	}
	c.Insts, c.Classes = make([]Inst, 0, root.Size+1), make([]Class, 0, min(root.Size, 8))
	c.Start = c.compile(root, c.emit(OpMatch, 0, 0))
	return c.Program
}

// read returns the character or byte at hay[at], and its size.
func (p *Program) read(hay []byte, at int) (rune, int) {
	if b := hay[at]; b < 0x80 || !p.Chars {
		return rune(b), 1
	}
	return syntax.Decode(hay[at:])
}

// holding returns the assertions that hold at hay[at].
func (p *Program) holding(hay []byte, at int) syntax.Look {
	if p.Looks == 0 {
		return 0
	}
	return syntax.Holding(p.Edge.Before(hay, at), p.Edge.After(hay, at))
}

// A Set is a set of instructions that keeps their order and clears in constant time.
type Set struct {
	Members []uint32
	index   []uint32
}

// NewSet returns an empty set for the instructions of p.
func NewSet(p *Program) Set { return Set{index: make([]uint32, len(p.Insts))} }

// Add adds pc and reports whether it was absent.
func (s *Set) Add(pc uint32) bool {
	if i := s.index[pc]; int(i) < len(s.Members) && s.Members[i] == pc {
		return false
	}
	s.index[pc] = uint32(len(s.Members))
	s.Members = append(s.Members, pc)
	return true
}

// Clear empties the set.
func (s *Set) Clear() { s.Members = s.Members[:0] }
