package write

import (
	"bytes"
	"fmt"
	"slices"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/journal"
	"fsu/internal/seen"
	"fsu/internal/tools/read"
	"fsu/internal/tools/tool"
)

func byNumber(step EditStep) bool {
	_, ok := step.Edit.(edit.Lines)
	return ok
}

// placeLines returns the steps of r with the line numbers of t's present text, in
// place of those from before the call. It fails if those are stale.
func placeLines(c *tool.ChangeCall, t *core.Target, r EditRequest) ([]EditStep, error) {
	if t.Before.StaleLines && slices.ContainsFunc(r.Steps, byNumber) {
		return nil, staleLines(c, t, r)
	}
	steps := slices.Clone(r.Steps)
	for i, step := range steps {
		if lines, ok := step.Edit.(edit.Lines); ok {
			now, err := t.Before.LineMaps[t.OldHash].Find(lines)
			if err != nil {
				return nil, err
			}
			steps[i].Edit = now
		}
	}
	return steps, nil
}

// KeepLineMap lets later edits of the call find their lines after those of p.
func (p *EditPlan) KeepLineMap() {
	hasher := edit.NewHasher()
	_ = edit.SpliceTo(hasher, p.Old, slices.Values(p.raw)) // A hasher never fails.
	if p.Before.LineMaps == nil {
		p.Before.LineMaps = map[edit.Hash]*seen.LineMap{}
	}
	if hash := hasher.Sum(); hash != p.OldHash {
		p.Before.LineMaps[hash] = p.Before.LineMaps[p.OldHash].After(p.OldText, p.Spans)
	}
}

// staleLinesRoom is how much of the file a refusal shows: about fifty lines.
const staleLinesRoom = 2 << 10

// staleLines words the refusal of r, with the lines that it would have changed.
func staleLines(c *tool.ChangeCall, t *core.Target, r EditRequest) error {
	charset, _ := core.LookupCharset(r.Encoding) // It has been checked.
	content := textOrBytes(t.Before.Content, charset)
	var shown []byte
	for _, step := range r.Steps {
		lines, ok := step.Edit.(edit.Lines)
		room := min(staleLinesRoom, c.Budget()/4) - len(shown)
		if !ok || lines.Last < lines.First || room < read.MinExcerptRoom/4 {
			continue
		}
		s := core.Selection{First: lines.First, Count: lines.Last - lines.First + 1, Numbered: true, Room: room}
		e, _, _ := s.Read(bytes.NewReader(content), false) // Memory can always be read.
		shown = fmt.Appendf(shown, "%s[%s]\n", tool.EndLine(e.Content), e.Span(false))
	}
	return fmt.Errorf("%w. %s has changed since you were shown its lines, so the numbers may be off. It now has:\n%s"+
		"Read it again or, if these are the lines that you meant, pass expected_hash:%q", journal.ErrChanged, c.WS.Display(t.Path), shown, t.Before.Hash)
}

// unseenChange words the refusal to write over t.
func unseenChange(c *tool.ChangeCall, t *core.Target) error {
	return fmt.Errorf("%w. %s was changed outside this server, and no read of the whole file has shown you how, so this write would erase that change. "+
		"Read it again or, to write over it anyway, pass expected_hash:%q", journal.ErrChanged, c.WS.Display(t.Path), t.Before.Hash)
}
