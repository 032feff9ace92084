package index

import (
	"iter"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/tree"
	"fsu/scan/walk"
)

// A Source is an index that a search can use: a *Cache, a *Live or what
// Live.Swept returns. The other types in this file are for package scan.
type Source interface {
	// Plan returns nil if the source has nothing to offer.
	Plan(q Query) *Plan
}

// A Query is the part of a search below one root directory.
type Query struct {
	Root tree.Root
	// Scope is the one that opened Root.
	Scope *walk.Scope
	// Pattern is nil if files are only listed.
	Pattern *match.Pattern
	// EveryFile says that the files with no match must be named too.
	EveryFile bool
	// SkipsBinary reports whether a file's first NUL, at that offset, ends its search with no result.
	SkipsBinary func(nul int64) bool
}

// A Plan says what a query may skip. It is safe for concurrent use.
//
// It speaks of files as they were indexed, and looks at none. The search must
// compare a file's stamp before it skips any of it, unless the file is in Listed.
type Plan struct {
	// Listed, if set, spares the walk.
	Listed *tree.Listing
	// Top and Root are the real paths of the indexed tree and of the query's root.
	Top, Root string

	snapshot    *snapshot
	candidates  blockSet
	skipsBinary func(int64) bool
}

// newPlan returns nil if the snapshot is damaged.
func newPlan(s *snapshot, q Query, top, root string) *Plan {
	candidates, err := s.filter(q.Pattern)
	if err != nil {
		return nil
	}
	return &Plan{Top: top, Root: root, snapshot: s, candidates: candidates, skipsBinary: q.SkipsBinary}
}

// list has t do the query's walk.
func (p *Plan) list(t *tree.Tree, q Query) *tree.Listing {
	query := tree.Query{Root: q.Root, Scope: q.Scope, SkipsBinary: q.SkipsBinary}
	if q.Pattern != nil {
		query.Candidates = p.snapshot.filesIn(p.candidates)
	}
	return t.List(query)
}

// Listing returns the entries of the directory with a stamp, or nil.
func (p *Plan) Listing(stamp uint64) iter.Seq[tree.Entry] { return p.snapshot.Listing(stamp) }

// Find returns the number of the record of the file with a stamp, or 0.
func (p *Plan) Find(stamp uint64) uint32 { return p.snapshot.Find(stamp) }

// A Verdict is what a search must do with a file.
type Verdict uint8

const (
	// Scan asks for all of the file to be searched.
	Scan Verdict = iota
	// ScanParts allows only its Parts to be.
	ScanParts
	// NoMatch says that the file is text and holds no match.
	NoMatch
	// Binary says that it is a binary that the query skips.
	Binary
)

// Advice is what the index knows of one file.
type Advice struct {
	Verdict Verdict
	// Length is that of the file's text or, if it is Binary, the offset of its first NUL.
	Length int64
	// Stamp is that of the file for which the advice holds.
	Stamp uint64

	record *fileRecord
}

// Advise judges the file that has the record with that number.
func (p *Plan) Advise(number uint32) Advice {
	record := &p.snapshot.files[number]
	advice := Advice{Length: record.Length, Stamp: record.Stamp, record: record}
	switch state := record.state(); state {
	case forgotten, opaque:
	case binaryFile:
		if p.skipsBinary(record.Length) {
			advice.Verdict = Binary
		}
	case plainText, markedText, decodedText:
		blocks, candidates := p.snapshot.blocksOf(record), 0
		for i := range blocks {
			if p.snapshot.has(p.candidates, &blocks[i]) {
				candidates++
			}
		}
		if candidates == 0 {
			advice.Verdict = NoMatch
		} else if state != decodedText && candidates <= len(blocks)*2/3 {
			advice.Verdict = ScanParts
		}
	}
	return advice
}

// A Part is a run of whole lines in a file's text.
type Part struct {
	Start, End int64
	// LineEnds counts those before Start.
	LineEnds int64
}

// Parts appends the parts of a file that may match, and returns where its text
// starts. If the file has been forgotten since the advice, there are none.
func (p *Plan) Parts(parts []Part, advice Advice) (_ []Part, textStart int64) {
	blocks := p.snapshot.blocksOf(advice.record)
	for i := range blocks {
		if !p.snapshot.has(p.candidates, &blocks[i]) {
			continue
		}
		part := Part{Start: blocks[i].Offset, End: advice.Length, LineEnds: blocks[i].LineEnds}
		if i+1 < len(blocks) {
			part.End = blocks[i+1].Offset
		}
		if n := len(parts); n > 0 && parts[n-1].End == part.Start {
			parts[n-1].End = part.End
		} else {
			parts = append(parts, part)
		}
	}
	switch advice.record.state() {
	case markedText:
		return parts, int64(text.UTF8.Len())
	case plainText:
		return parts, 0
	default:
		return parts[:0], 0
	}
}
