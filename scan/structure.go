package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sort"

	"fsu/match"
	"fsu/match/code"
)

// Structure holds the options that read a file as source code. Such a file is
// searched whole, and is parsed, by its worker, only if the pattern matches in it.
//
// A Filter or an Outline cannot do without the file's language. If that is not
// known, a named file is a problem, and any other in which the pattern matches is
// counted in Summary.UnknownLanguage. The other options then add nothing.
type Structure struct {
	Filter code.Filter
	// Rewrite, if set, fills in Line.Replacements for the matches of Filter.Pattern.
	Rewrite *code.Template
	// Enclosing fills in Line.Enclosing.
	Enclosing bool
	// Define, if set, is a symbol whose definitions go in File.Definitions. It does
	// not change which lines are selected, but the pattern must match the name.
	Define string
	// Outline fills in File.Outline, and File.Definitions with all of them. Use it
	// with Presence and the empty pattern. A file with no definition selects nothing.
	Outline bool
}

func (s *Structure) needsLanguage() bool { return s.Filter.IsSet() || s.Outline }

func (s *Structure) isSet() bool { return s.needsLanguage() || s.Enclosing || s.Define != "" }

// A Definition is one that a search has found. A sink may keep it.
type Definition struct {
	code.Entry
	Path string
	// Rank is [code.Rank]: among the definitions of one name, the likeliest has the lowest.
	Rank int
}

// SortDefinitions puts the likeliest first, and keeps the order of equals.
func SortDefinitions(defs []Definition) {
	slices.SortStableFunc(defs, func(a, b Definition) int { return cmp.Compare(a.Rank, b.Rank) })
}

// Definitions returns the definitions of a symbol in req's scope, the likeliest
// first. It sets req's pattern, detail and structure itself, and parses only the
// files with a line that may define the name. What cannot be read goes to report.
func Definitions(ctx context.Context, req Request, symbol string, report func(error)) ([]Definition, Summary, error) {
	req.Structure = Structure{Filter: code.Filter{In: code.InDefinitions, Symbol: symbol}, Define: symbol}
	if symbol == "" {
		return nil, Summary{}, errors.New("the symbol is empty")
	}
	var err error
	req.Pattern, err = match.Compile([]string{code.SymbolRegex(symbol)}, match.Options{})
	if err != nil {
		return nil, Summary{}, err
	}
	req.Detail = Presence
	sink := &definitionSink{report: report}
	summary, err := Search(ctx, req, sink)
	SortDefinitions(sink.found)
	return sink.found, summary, err
}

type definitionSink struct {
	found  []Definition
	report func(error)
}

func (*definitionSink) Line(*File, *Line) error { return nil }
func (*definitionSink) Flush() error            { return nil }

func (s *definitionSink) File(f *File) error {
	s.found = append(s.found, f.Definitions...)
	return nil
}

func (s *definitionSink) Problem(err error) error {
	s.report(err)
	return nil
}

// A sourceFile is what a lineScanner knows of the structure of the file in hand.
type sourceFile struct {
	code.Source
	lang *code.Language
	// active says that the file is read as source code, and filtered that its
	// matches are those in picked.
	active, filtered bool
	picked           []code.Span
	// enclosing is the definition that was last recorded as holding a line.
	enclosing *code.Definition
	err       error
}

// maxPicked bounds the memory that a filter's matches take, to 160 MiB.
var maxPicked = 4 << 20

var errPicked = errors.New("a search by structure takes at most 4 million matches in one file, and 256 MiB of replacements")

// chooseLanguage decides whether the next file is read as source code.
func (s *lineScanner) chooseLanguage(name fileName) {
	if src := s.source; src != nil {
		src.lang = s.opts.Filter.LanguageOf(name.base, name.named)
		src.active, src.filtered = src.lang != nil || s.opts.needsLanguage(), false
		src.enclosing, src.err = nil, nil
	}
}

func (s *lineScanner) readsSource() bool { return s.source != nil && s.source.active }

func (s *lineScanner) isFiltered() bool { return s.source != nil && s.source.filtered }

// needsOnlyDefinitions reports whether the file's structure matters only if it may define Structure.Define.
func (s *lineScanner) needsOnlyDefinitions() bool {
	o := s.opts
	isLookup := o.Filter.In == code.InDefinitions && o.Filter.Symbol == o.Define
	return s.source.lang != nil && o.Define != "" && !o.Enclosing && !o.Outline && (isLookup || !o.Filter.IsSet())
}

// partsMayDefine reports whether a line in w.parts may define Structure.Define, or they cannot be read.
func (w *worker) partsMayDefine(src source) bool {
	for _, part := range w.parts {
		w.in.reset(src, part.Start, part.End)
		for block := w.in.next(); len(block) > 0; block = w.in.next() {
			w.source.Reset(w.source.lang, block)
			if w.source.MayDefine(w.opts.Define) {
				return true
			}
		}
		if w.in.err != nil {
			return true
		}
	}
	return false
}

// searchSource has search scan all of a file's text, with what its structure adds.
func (w *worker) searchSource(name fileName, text []byte, search func()) {
	src, opts := w.source, w.opts
	src.Reset(src.lang, text)
	if src.lang == nil {
		w.passOver(name, text)
		return
	}
	if opts.Filter.IsSet() {
		w.pick(text)
	}
	if src.err != nil {
		return
	}
	search()
	if w.hits > 0 && (opts.Outline || opts.Define != "") {
		w.recordDefinitions(name)
	}
}

// passOver accounts for a file whose language is needed and is not known.
func (w *worker) passOver(name fileName, text []byte) {
	if name.named {
		w.source.err = code.ErrUnknownLanguage
	} else if _, ok := w.matcher.Find(text, 0); ok && len(text) > 0 || w.opts.Invert {
		w.totals.UnknownLanguage++
	}
	w.tally.bytes = int64(len(text))
}

// pick lists the matches that the filter keeps, with their replacements.
func (s *lineScanner) pick(text []byte) {
	src, opts := s.source, s.opts
	src.filtered, src.picked = true, src.picked[:0]
	if _, ok := s.matcher.Find(text, 0); !ok {
		return
	}
	if opts.Rewrite != nil {
		src.picked = src.Rewrite(opts.Rewrite)
		src.err = src.Err()
		return
	}
	added := 0
	for hay, m := range src.Matches(&opts.Filter, s.matcher) {
		span := code.Span{Start: m.Start, End: m.End}
		if opts.Replace != nil {
			span.New = opts.Replace.Append(nil, s.matcher, hay, m)
		}
		added += len(span.New)
		if len(src.picked) == maxPicked || added > maxAdded {
			src.err = errPicked
			return
		}
		src.picked = push(src.picked, span)
	}
	src.err = src.Err()
}

// pickedFrom returns the filter's matches that start at an offset in the block, or later.
func (s *lineScanner) pickedFrom(at int) []code.Span {
	picked := s.source.picked
	return picked[sort.Search(len(picked), func(i int) bool { return picked[i].Start >= at+int(s.offset) }):]
}

// findPicked returns the first of the filter's matches from at, if it is in the block.
func (s *lineScanner) findPicked(at int) (match.Span, bool) {
	picked := s.pickedFrom(at)
	if len(picked) == 0 {
		return match.Span{}, false
	}
	m := match.Span{Start: picked[0].Start - int(s.offset), End: picked[0].End - int(s.offset)}
	return m, m.End <= len(s.block)
}

// findPickedLine is [match.Matcher.FindLine] for the filter's matches.
func (s *lineScanner) findPickedLine(at, end int) (match.Span, bool) {
	m, ok := s.findPicked(at)
	if !ok || m.Start > end || m.Start == end && s.block[end-1] == s.terminator {
		return match.Span{}, false
	}
	return match.Span{Start: at + match.LastIndex(s.block[at:m.Start], s.terminator) + 1, End: s.lineEnd(m.Start)}, true
}

// eachPicked is eachMatch for the filter's matches in one line.
func (s *lineScanner) eachPicked(line match.Span) (count int64) {
	end := line.Start + len(s.trimEnding(line))
	for m, ok := s.findPicked(line.Start); ok && m.End <= end; m, ok = s.findPicked(max(m.End, m.Start+1)) {
		count++
		if s.listsMatch(count) {
			s.recordMatch(s.block, m, line.Start)
		}
	}
	return count
}

// recordEnclosing records which definition holds the start of line, if that has changed.
func (s *lineScanner) recordEnclosing(line match.Span) {
	src := s.source
	file := src.File()
	if file == nil {
		return
	}
	text := bytes.TrimLeft(s.block[line.Start:line.End], " \t")
	d := file.Enclosing(int(s.offset) + line.End - len(text))
	if d == src.enclosing {
		return
	}
	src.enclosing = d
	var note structureNote
	if d != nil {
		note.enclosing = new(d.Entry())
	}
	s.out.note(enterDefinition, note)
}

func (w *worker) recordDefinitions(name fileName) {
	src := w.source
	var defs []*code.Definition
	var note structureNote
	if !w.opts.Outline {
		defs = src.Lookup(w.opts.Define)
		if !w.opts.Filter.IsSet() && !w.opts.Enclosing {
			src.err = nil // A file that is too large to parse has still been searched.
		}
	} else if file := src.File(); file != nil {
		all := file.Definitions()
		for i := range all {
			defs = append(defs, &all[i])
		}
		note.outline = file.Outline()
	} else {
		src.err = src.Err()
	}
	if len(defs) == 0 {
		if w.opts.Outline {
			w.hits, w.tally = 0, tally{bytes: w.tally.bytes}
		}
		return
	}
	rel := path.Join(name.dir, filepath.ToSlash(name.base))
	if name.named {
		rel = path.Base(rel)
	}
	whole := name.String()
	for _, d := range defs {
		note.definitions = append(note.definitions, Definition{Entry: d.Entry(), Path: whole, Rank: code.Rank(rel, d)})
	}
	w.out.note(listDefinitions, note)
}

// A structureNote is what a record holds for one step about structure.
type structureNote struct {
	enclosing   *code.Entry
	definitions []Definition
	outline     string
}

// entrySize is about the memory that the description of a definition takes.
const entrySize = 256

func (r *record) note(kind stepKind, n structureNote) {
	r.notes = append(r.notes, n)
	r.noted += (1+len(n.definitions))*entrySize + len(n.outline)
	r.add(kind)
}
