package index

import (
	"path"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/internal/fsys"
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
	Root *walk.Dir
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
type Plan struct {
	// Listed, if set, spares the walk.
	Listed *Listed

	stamper
	snapshot    *snapshot
	candidates  blockSet
	rootPrefix  string // the real path of the query's root, and a slash
	skipsBinary func(int64) bool
}

// newPlan returns nil if the snapshot is damaged.
func newPlan(s *snapshot, q Query, tree, realRoot string) *Plan {
	candidates, err := s.filter(q.Pattern)
	if err != nil {
		return nil
	}
	return &Plan{stamper: stamperFor(tree), snapshot: s, candidates: candidates, rootPrefix: dirPrefix(realRoot), skipsBinary: q.SkipsBinary}
}

// Listing appends the entries of dir, if they are known to be unchanged.
func (p *Plan) Listing(entries []fsys.Entry, dir *walk.Dir) ([]fsys.Entry, bool) {
	info, err := dir.Handle.Info()
	if err != nil {
		return entries, false
	}
	return p.snapshot.listing(entries, p.stampOf(p.rootPrefix+dir.Rel, info))
}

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
	record *fileRecord
}

// Advise judges an entry of dir, as it is now.
func (p *Plan) Advise(dir *walk.Dir, entry fsys.Entry) Advice {
	record := &p.snapshot.files[entry.Tag]
	advice := p.advise(record)
	// To scan is never wrong, and Parts checks the stamp itself.
	if p.Listed != nil || entry.Tag != 0 && advice.Verdict <= ScanParts {
		return advice
	}
	info, err := dir.Handle.Stat(entry.Name, dir.Follows())
	if err != nil {
		return Advice{}
	}
	if now := p.stampOf(entry.Name, info); entry.Tag == 0 {
		return p.advise(&p.snapshot.files[p.snapshot.findFile(now)])
	} else if now != record.Stamp {
		return Advice{}
	}
	return advice
}

func (p *Plan) advise(record *fileRecord) Advice {
	advice := Advice{Length: record.Length, record: record}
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

// Parts appends the parts of the open file that may match, and returns where
// its text starts. If the file has changed since the advice, it appends none.
func (p *Plan) Parts(parts []Part, advice Advice, name string, file fsys.File) (_ []Part, textStart int64) {
	if info, err := file.Info(); err != nil || p.stampOf(path.Base(name), info) != advice.record.Stamp {
		return parts, 0
	}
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
