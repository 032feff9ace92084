package edit

import (
	"bytes"
	"iter"
	"slices"

	"fsu/edit/internal/lines"
	"fsu/internal/text"
	"fsu/match"
)

// clues say where a passage can be, whatever its line endings. They may point at
// places that do not hold it, and never miss one that does.
type clues struct {
	// pieces are texts, longest first, each of which is in some line of the passage.
	// With none, it can be anywhere.
	pieces [][]byte
	// breaks counts the line breaks in the passage.
	breaks int
}

func (r Replace) clues(want []byte) clues {
	if r.IgnoreCase {
		return clues{}
	}
	pieces := bytes.FieldsFunc(want, func(c rune) bool {
		return c == '\n' || c == '\r' || r.TolerantWhitespace && (c == ' ' || c == '\t')
	})
	slices.SortFunc(pieces, func(a, b []byte) int { return len(b) - len(a) })
	return clues{pieces, match.Count(want, '\n')}
}

// regions yields the start and end of each run of whole lines that can hold the passage.
func (c clues) regions(data []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if len(c.pieces) == 0 {
			yield(0, len(data))
			return
		}
		for searched, done := 0, 0; done < len(data); {
			i := match.Index(data[searched:], c.pieces[0])
			if i < 0 {
				return
			}
			start := max(done, lines.Back(data, text.LineStart(data, searched+i), c.breaks))
			// Taking twice the lines spares a look at each of the first half.
			searched = lines.Skip(data, searched+i, c.breaks+1)
			if done = lines.Skip(data, searched, c.breaks); !yield(start, done) {
				return
			}
		}
	}
}
