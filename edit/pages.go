package edit

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"fsu/internal/text"
	"fsu/match"
)

// A text that takes many edits is held in pages of whole lines, so that an edit
// copies only the pages that it changes. To prove that its old text is unique it
// must still rule out every other page, which a Bloom filter does for those that
// have been searched often enough to repay one.

const (
	pageSize = 4 << 10
	// searchesPerFilter is how many searches of a page take as long as making its filter.
	searchesPerFilter = 32
	// maxClues bounds the passes over the pages for one edit.
	maxClues = 8
)

type pages struct {
	list []page
	size int
	// whole is the text in one piece, or nil after a change.
	whole []byte
	// copied counts the bytes allocated since the pages last shared one array.
	copied int
}

type page struct {
	start    int
	text     []byte // never empty, and never changed in place
	searches int
	filter   *gramFilter
}

func (p *page) end() int { return p.start + len(p.text) }

func newPages(whole []byte) *pages {
	return &pages{list: cutPages(whole, 0), size: len(whole), whole: whole}
}

func cutPages(lines []byte, start int) (list []page) {
	for len(lines) > 0 {
		n := len(lines)
		if n >= 2*pageSize {
			n = text.LineEnd(lines, pageSize)
		}
		list, lines, start = append(list, page{start: start, text: lines[:n]}), lines[n:], start+n
	}
	return list
}

// bytes returns the whole text, and lets go of the pieces.
func (p *pages) bytes() []byte {
	if p.whole == nil {
		p.whole, p.copied = p.slice(0, p.size), 0
		for i := range p.list {
			page := &p.list[i]
			page.text = p.whole[page.start:page.end()]
		}
	}
	return p.whole
}

// at returns the index of the page that holds offset, or else of the last.
func (p *pages) at(offset int) int {
	return sort.Search(len(p.list)-1, func(i int) bool { return p.list[i].end() > offset })
}

func (p *pages) slice(start, end int) []byte {
	if p.whole != nil {
		return p.whole[start:end]
	}
	var pieces [][]byte
	for i := p.at(start); start < end; i++ {
		page := &p.list[i]
		pieces, start = append(pieces, page.text[start-page.start:min(end, page.end())-page.start]), page.end()
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return bytes.Join(pieces, nil)
}

// splice applies spans, of which there is at least one.
func (p *pages) splice(spans []Span) {
	start, end := spans[0].Start, spans[len(spans)-1].End
	if 2*(end-start+pageSize) > p.size {
		*p = *newPages(Splice(p.bytes(), spans))
		return
	}
	// The last page ends after the last span, so its final newline survives.
	first, last := p.at(start), p.at(end)
	start, end = p.list[first].start, p.list[last].end()
	now := spliceAt(p.slice(start, end), start, spans)
	growth := len(now) - (end - start)
	for i := last + 1; i < len(p.list); i++ {
		p.list[i].start += growth
	}
	p.list = slices.Replace(p.list, first, last+1, cutPages(now, start)...)
	p.size, p.whole = p.size+growth, nil
	// One surviving page would keep all of a large copy alive.
	if p.copied += len(now); p.copied > 2*p.size {
		p.bytes()
	}
}

// around returns a part of the text that holds every passage with those clues,
// and all that an edit of one looks at.
func (p *pages) around(c clues) (start, end int) {
	first, last := 0, len(p.list)-1
	for _, piece := range c.pieces[:min(len(c.pieces), maxClues)] {
		if last-first <= 2 {
			break
		}
		from, to, sought := first, last, newSought(piece)
		for from <= last && !p.list[from].holds(sought) {
			from++
		}
		if from > last {
			return 0, p.size
		}
		for to > from && !p.list[to].holds(sought) {
			to--
		}
		first, last = max(first, p.beyond(from, -1, c.breaks)), min(last, p.beyond(to, 1, c.breaks))
	}
	if last < 0 {
		return 0, 0
	}
	start, end = p.list[first].start-indentReach-1, p.list[last].end()+indentReach
	return p.list[p.at(start)].start, p.list[p.at(end)].end()
}

// beyond goes from page i in the direction of step until it has passed so many lines.
func (p *pages) beyond(i, step, lines int) int {
	for lines > 0 && i+step >= 0 && i+step < len(p.list) {
		i += step
		lines -= match.Count(p.list[i].text, '\n')
	}
	return i
}

func (p *page) holds(s sought) bool {
	if p.searches++; p.searches == searchesPerFilter && len(p.text) < 4*pageSize {
		p.filter = newGramFilter(p.text)
	}
	return (p.filter == nil || p.filter.mayHold(s.grams)) && match.Index(p.text, s.text) >= 0
}

// A gramFilter has a bit for each run of eight bytes in a page.
type gramFilter [1 << filterBits / 64]uint64

const (
	filterBits    = 14
	filterGramLen = 8
	// maxGrams is more than it takes to tell similar lines apart.
	maxGrams = 128
)

func filterBit(text []byte) uint16 {
	return uint16(binary.LittleEndian.Uint64(text) * 0x9e3779b97f4a7c15 >> (64 - filterBits))
}

func newGramFilter(text []byte) *gramFilter {
	f := new(gramFilter)
	for ; len(text) >= filterGramLen; text = text[1:] {
		bit := filterBit(text)
		f[bit/64] |= 1 << (bit % 64)
	}
	return f
}

// mayHold moves a gram that f lacks to the front, as the next page will likely lack it too.
func (f *gramFilter) mayHold(grams []uint16) bool {
	for i, bit := range grams {
		if f[bit/64]>>(bit%64)&1 == 0 {
			grams[0], grams[i] = bit, grams[0]
			return false
		}
	}
	return true
}

type sought struct {
	text  []byte
	grams []uint16
}

func newSought(text []byte) sought {
	s := sought{text, make([]uint16, min(max(len(text)-filterGramLen+1, 0), maxGrams))}
	for i := range s.grams {
		s.grams[i] = filterBit(text[i:])
	}
	return s
}
