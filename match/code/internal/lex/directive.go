package lex

import "sort"

// Preprocessor lines go to a second stream of tokens, so that they never
// interrupt a declaration. Every arm of an #if is code. But if one arm leaves
// a bracket open, or closes an earlier one, the next would do so again; so the
// later arms then go to the second stream as well.

// A condition is an #if that is still open.
type condition struct {
	outer     int32 // the arm that holds it
	depth     int   // of the lexer's stack
	setsAside bool
}

// An arm starts at an #if, #else or #endif. The text on both sides of a whole
// #if has the same id.
type arm struct{ offset, id int32 }

func (f *File) tokenize(from int) {
	src := f.main.Src
	var open []condition
	var id int32
	aside := 0 // the conditions that are setting code aside
	for at := f.main.run(max(from, TextStart(src)), atDirective); at < len(src); {
		hash := len(f.side.toks)
		start := at
		at = f.readAside(at, atLineEnd)
		name := ""
		if hash+1 < len(f.side.toks) {
			name = string(f.side.Text(hash + 1))
		}
		switch top := len(open) - 1; {
		case name == "define" && hash+2 < len(f.side.toks) && f.side.Kind(hash+2) == Name:
			f.Defines = append(f.Defines, Extent{int32(hash), int32(len(f.side.toks))})
		case name == "if" || name == "ifdef" || name == "ifndef":
			open = append(open, condition{outer: id, depth: len(f.main.stack)})
			id = int32(start) + 1
		case top < 0:
		case name == "else" || name == "elif" || name == "elifdef" || name == "elifndef":
			if !open[top].setsAside && open[top].depth != len(f.main.stack) {
				open[top].setsAside = true
				aside++
			}
			id = int32(start) + 1
		case name == "endif":
			if open[top].setsAside {
				aside--
			}
			id, open = open[top].outer, open[:top]
		}
		if n := len(f.arms); n == 0 || f.arms[n-1].id != id {
			f.arms = append(f.arms, arm{int32(start), id})
		}
		f.main.flags |= afterDirective
		if aside > 0 {
			at = f.readAside(at, atDirective)
		} else {
			at = f.main.run(at, atDirective)
		}
	}
}

func (f *File) readAside(at int, until stop) int {
	f.side.flags = startsLine | afterDirective
	f.side.stack = f.side.stack[:0]
	return f.side.run(at, until)
}

// ArmAt identifies the arm of an #if that holds an offset.
func (f *File) ArmAt(offset int) int32 {
	i := sort.Search(len(f.arms), func(i int) bool { return int(f.arms[i].offset) > offset })
	if i == 0 {
		return 0
	}
	return f.arms[i-1].id
}
