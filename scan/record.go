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
	matches  []recordedMatch
	tallies  []tally
	problems []error
	// urgent asks for a flush, because its worker is about to wait for input.
	urgent bool
}

type stepKind uint8

const (
	openFound stepKind = iota // a file starts; the text is its path
	openNamed
	listedFile // openFound and closeFile in one
	selectedLine
	contextLine // a line that may turn out to be context
	addTally    // takes the next tally
	metNUL      // at offset
	endEarly    // later stretches of the file do not count
	closeFile
	hitProblem // takes the next problem
)

type step struct {
	kind    stepKind
	matches uint32 // how many it takes from record.matches
	length  int    // how much it takes from record.text, before any replacements
	// number counts the line ends since the last tally.
	number, offset int64
}

type recordedMatch struct {
	match.Span
	replacement int // its length in record.text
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
	clear(r.problems)
	*r = record{steps: r.steps[:0], text: r.text[:0], matches: r.matches[:0], tallies: r.tallies[:0], problems: r.problems[:0]}
}

func (r *record) full() bool {
	return recordBytes(len(r.text), len(r.steps), len(r.matches)) >= recordSize
}

func (r *record) footprint() int {
	return int(unsafe.Sizeof(*r)) + recordBytes(cap(r.text), cap(r.steps), cap(r.matches))
}

func recordBytes(text, steps, matches int) int {
	return text + steps*int(unsafe.Sizeof(step{})) + matches*int(unsafe.Sizeof(recordedMatch{}))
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
}

func (n fileName) String() string { return n.prefix + n.base }
