package prefilter

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"fsu/match/internal/syntax"
)

// minWordLen keeps out lists in which some word would start almost anywhere.
const minWordLen = 4

// A wordSet finds any of more literals than a kernel has room for. It takes a
// hundredth of the time that their DFA would to build, and all threads share it.
//
// Each position's first few bytes are looked up in a Bloom filter. Where they pass,
// their hash is extended a byte at a time for as long as some word starts that way.
type wordSet struct {
	// headLen is the length of the shortest word, or 8 if that is less.
	headLen int
	// marks says of each hash whether a word has it, or the start of one. The same
	// bits of the hashes of the heads are in heads, which suits a processor's cache.
	marks []uint8
	heads []uint64
	shift uint
	// ranks has each word's place in the order of preference, from 1, or partial.
	ranks map[string]int32
}

// partial is the rank of a word that is not all that its choice needs.
const partial = -1

const (
	markStart = 1 << iota
	markWord
)

const hashFactor = 0x9E3779B97F4A7C15

func extendHash(hash uint64, b byte) uint64 {
	return (bits.RotateLeft64(hash, 29) + uint64(b) + 1) * hashFactor
}

// newWordSet returns nil unless root starts with a long list of choices, each of
// which starts with a literal.
func newWordSet(root *syntax.Node) *wordSet {
	w, whole := &wordSet{headLen: 8}, true
	for root.Op == syntax.OpCapture || root.Op == syntax.OpConcat {
		whole = whole && root.Op == syntax.OpCapture
		root = skipLooks(root.Subs)[0]
	}
	if root.Op != syntax.OpAlternate || len(root.Subs) <= maxNeedles {
		return nil
	}
	text, ends := make([]byte, 0, root.Size), make([]int, 1, len(root.Subs)+1)
	for _, branch := range root.Subs {
		start, items := len(text), skipLooks(branch.Sequence())
		text = syntax.AppendLiteral(text, items[:min(len(items), maxNeedleLen)])
		w.headLen = min(w.headLen, len(text)-start)
		ends = append(ends, len(text))
		if w.headLen < minWordLen {
			return nil
		}
	}
	// About one mark in eight is set, and fewer of the heads.
	size := bits.Len(uint(len(text)-len(root.Subs)*(w.headLen-1))) + 3
	w.marks, w.heads, w.shift = make([]uint8, 1<<size), make([]uint64, 1<<size/64), uint(64-size)
	w.ranks = make(map[string]int32, len(root.Subs))
	all := string(text)
	for i, branch := range slices.Backward(root.Subs) {
		start, end := ends[i], ends[i+1]
		hash := w.headHash(text[start:])
		w.heads[hash>>w.shift/64] |= 1 << (hash >> w.shift % 64)
		for _, b := range text[start+w.headLen : end] {
			w.marks[hash>>w.shift] |= markStart
			hash = extendHash(hash, b)
		}
		w.marks[hash>>w.shift] |= markWord
		w.ranks[all[start:end]] = int32(i + 1) // an earlier choice overwrites a later
		if !whole || end-start != branch.MaxLen || branch.Looks != 0 {
			w.ranks[all[start:end]] = partial
		}
	}
	return w
}

// skipLooks drops the assertions that items start with, but never the last item.
func skipLooks(items []*syntax.Node) []*syntax.Node {
	for len(items) > 1 && items[0].Op == syntax.OpLook {
		items = items[1:]
	}
	return items
}

func (w *wordSet) headHash(text []byte) uint64 {
	if len(text) < 8 {
		text = append(make([]byte, 0, 8), text...)[:8]
	}
	return binary.LittleEndian.Uint64(text) * w.headFactor()
}

// headFactor hashes eight bytes, of which those past the head overflow.
func (w *wordSet) headFactor() uint64 { return hashFactor << (64 - 8*w.headLen) }

func (w *wordSet) next(hay []byte, at int) (int, Verdict) {
	for ; ; at++ {
		at = w.skip(hay, at)
		if at+w.headLen > len(hay) {
			return len(hay), NoCandidate
		}
		if _, rank := w.preferred(hay[at:]); rank == partial {
			return at, Possible
		} else if rank > 0 {
			return at, Certain
		}
	}
}

// skip passes the positions, short of the last few, at which no word's head is.
func (w *wordSet) skip(hay []byte, at int) int {
	heads, factor, shift := w.heads, w.headFactor(), w.shift%64
	for ; at >= 0 && at <= len(hay)-8; at++ {
		if bit := binary.LittleEndian.Uint64(hay[at:at+8]) * factor >> shift; heads[bit/64]>>(bit%64)&1 != 0 {
			break
		}
	}
	return at
}

// preferred returns the length and rank of the best word that text starts with, or 0.
func (w *wordSet) preferred(text []byte) (length int, best int32) {
	for n, hash := w.headLen, w.headHash(text); ; n++ {
		mark := w.marks[hash>>w.shift]
		if mark&markWord != 0 {
			if rank, ok := w.ranks[string(text[:n])]; ok && (length == 0 || rank < best) {
				length, best = n, rank
			}
		}
		if mark&markStart == 0 || n == len(text) {
			return length, best
		}
		hash = extendHash(hash, text[n])
	}
}
