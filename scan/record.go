package scan

import (
	"sync"
	"unsafe"

	"fsu/match"
)

// A record is a stretch of results on its way from a worker to the sink. It
// holds copies, so the worker is free to read on while it waits its turn.
type record struct {
	steps    []step
	text     []byte // the steps' paths, lines and replacements, back to back
	matches  []match.Span
	replaced []int // the length in text of each match's replacement, if it has one
	tallies  []tally
	problems []error
	notes    []structureNote
	noted    int // about the memory that they hold
}

type stepKind uint8

const (
	openFound stepKind = iota // a file starts; the text is its path
	openNamed
	listedFile // openFound and closeFile in one
	selectedLine
	contextLine  // a line that may turn out to be context
	addTally     // takes the next tally
	metNUL       // at offset
	shiftOffsets // the offsets that follow are that much too low
	endEarly     // later stretches of the file do not count
	closeFile
	hitProblem      // takes the next problem
	enterDefinition // takes the next note, as does listDefinitions
	listDefinitions
)

type step struct {
	kind    stepKind
	matches uint32 // how many it takes from record.matches
	length  int    // how much it takes from record.text, before any replacements
	// number counts the line ends since the last tally.
	number, offset int64
}

// A tally holds the totals of a stretch of one file.
type tally struct {
	lines, hits, matches int64
	lineEnds, bytes      int64
}

// recordSize is the size at which a worker passes a record on: small enough to
// stay in its cache, and large enough that the queue's lock is rarely taken.
const recordSize = 128 << 10

// keptRecord is the largest record that is reused.
const keptRecord = 2 << 20

var records = sync.Pool{New: func() any { return new(record) }}

func newRecord() *record { return records.Get().(*record) }

func (r *record) recycle() {
	if r.footprint() <= keptRecord {
		r.clear()
		records.Put(r)
	}
}

func (r *record) clear() {
	r.truncate(extent{})
	clear(r.problems)
	r.problems = r.problems[:0]
}

// An extent is the length of a record at some moment.
type extent struct{ steps, text, matches, replaced, tallies, notes, noted int }

func (r *record) extent() extent {
	return extent{len(r.steps), len(r.text), len(r.matches), len(r.replaced), len(r.tallies), len(r.notes), r.noted}
}

func (r *record) truncate(e extent) {
	r.steps, r.text, r.tallies = r.steps[:e.steps], r.text[:e.text], r.tallies[:e.tallies]
	r.matches, r.replaced = r.matches[:e.matches], r.replaced[:e.replaced]
	if len(r.notes) > e.notes {
		clear(r.notes[e.notes:])
		r.notes, r.noted = r.notes[:e.notes], e.noted
	}
}

// wholeFiles reports whether r needs nothing that came before it, and holds no problem.
func (r *record) wholeFiles() bool {
	if len(r.steps) == 0 || len(r.problems) > 0 {
		return false
	}
	first, last := r.steps[0].kind, r.steps[len(r.steps)-1].kind
	return (first == openFound || first == openNamed || first == listedFile) && (last == closeFile || last == listedFile)
}

func (r *record) size() int { return recordBytes(len(r.text)+r.noted, len(r.steps), len(r.matches)) }

func (r *record) footprint() int {
	return int(unsafe.Sizeof(*r)) + recordBytes(cap(r.text)+r.noted, cap(r.steps), cap(r.matches)+cap(r.replaced)/2)
}

func recordBytes(text, steps, matches int) int {
	return text + steps*int(unsafe.Sizeof(step{})) + matches*int(unsafe.Sizeof(match.Span{}))
}

// push is append, but uses grow.
func push[T any](list []T, item T) []T { return append(grow(list, 1), item) }

// grow makes space in list for n more. It touches fewer new pages than append,
// which clears its spare space and grows a long list by only a quarter.
func grow[T any](list []T, n int) []T {
	if cap(list)-len(list) < n {
		list = append(make([]T, 0, max(2*cap(list), len(list)+n+min(16*n, keptRecord/2))), list...)
	}
	return list
}

func (r *record) add(kind stepKind) { r.steps = append(r.steps, step{kind: kind}) }

func (r *record) open(name fileName) {
	kind := openFound
	if name.named {
		kind = openNamed
	}
	r.addPath(kind, name.prefix, name.base)
}

func (r *record) addPath(kind stepKind, prefix, base string) {
	r.text = append(append(r.text, prefix...), base...)
	r.steps = append(r.steps, step{kind: kind, length: len(prefix) + len(base)})
}

func (r *record) problem(err error) {
	r.problems = append(r.problems, err)
	r.add(hitProblem)
}

// A fileName keeps a path in two parts, since most are never needed whole.
type fileName struct {
	prefix, base string
	named        bool
	// dir is the path from the root to where base starts.
	dir string
}

func (n fileName) String() string { return n.prefix + n.base }
