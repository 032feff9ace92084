package tools

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/seen"
)

// An edit that names its text checks itself. One by line numbers does not, and
// neither does a write of a whole file, so these are refused if the file is no
// longer what the client was shown.

// callFiles is what one call knows of the files whose text it changes.
type callFiles struct {
	mu      sync.Mutex
	before  map[journal.FileKey]*fileBefore
	effects map[string]seen.Effect
}

// A fileBefore is a file as it was before the call.
type fileBefore struct {
	seen.Verdict
	hash edit.Hash
	// content is kept only if a refusal may have to show it.
	content []byte
	// lineMaps leads from its lines to those of each text that the call's edits
	// have made of it, by that text's hash. An edit that is taken back or written
	// over thus leaves nothing to clear up.
	lineMaps map[edit.Hash]*seen.LineMap
}

// fileBefore returns what the file that t has just read was before the call.
func (c *call) fileBefore(tx *journal.Tx, t *target) *fileBefore {
	key, origin := tx.Identify(t.path)
	c.files.mu.Lock()
	defer c.files.mu.Unlock()
	if known := c.files.before[key]; known != nil {
		return known
	}
	before := &fileBefore{hash: t.oldHash}
	if origin != "" {
		before.Verdict = c.baselines.Judge(origin, t.oldHash)
	}
	if edit.OCCMode(c.settings.AutoOCC) == edit.OCCOff {
		before.vouchFor()
	}
	if before.StaleLines {
		before.content = t.old
	}
	if c.files.before == nil {
		c.files.before = map[journal.FileKey]*fileBefore{}
	}
	c.files.before[key] = before
	return before
}

// vouchFor lets the rest of the call take the file as one that the client has seen.
func (f *fileBefore) vouchFor() { f.StaleLines, f.UnseenChange = false, false }

// noteEffect says what the client can tell of the call's change to a file.
func (c *call) noteEffect(path string, effect seen.Effect) {
	c.files.mu.Lock()
	defer c.files.mu.Unlock()
	if c.files.effects == nil {
		c.files.effects = map[string]seen.Effect{}
	}
	c.files.effects[path] = max(c.files.effects[path], effect)
}

// sweepEffect is the effect on one file of a change that is made to many.
func sweepEffect(movesLines bool) seen.Effect {
	if movesLines {
		return seen.MovedLines
	}
	return seen.KeptLines
}

// showedLines records that the reply gives line numbers of the file at a real path.
func (c *call) showedLines(path string) {
	c.baselines.ShowedLines(path, seen.OnDisk(path, c.began), c.since)
}

func byNumber(step editStep) bool {
	_, ok := step.Edit.(edit.Lines)
	return ok
}

// placeLines returns the steps of r with the line numbers of t's present text, in
// place of those from before the call. It fails if those are stale.
func (c *call) placeLines(t *target, r editRequest) ([]editStep, error) {
	if t.before.StaleLines && slices.ContainsFunc(r.steps, byNumber) {
		return nil, c.staleLines(t, r)
	}
	steps := slices.Clone(r.steps)
	for i, step := range steps {
		if lines, ok := step.Edit.(edit.Lines); ok {
			now, err := t.before.lineMaps[t.oldHash].Find(lines)
			if err != nil {
				return nil, err
			}
			steps[i].Edit = now
		}
	}
	return steps, nil
}

// keepLineMap lets later edits of the call find their lines after those of p.
func (p *editPlan) keepLineMap() {
	hasher := edit.NewHasher()
	_ = edit.SpliceTo(hasher, p.old, slices.Values(p.raw)) // A hasher never fails.
	if p.before.lineMaps == nil {
		p.before.lineMaps = map[edit.Hash]*seen.LineMap{}
	}
	if hash := hasher.Sum(); hash != p.oldHash {
		p.before.lineMaps[hash] = p.before.lineMaps[p.oldHash].After(p.oldText, p.spans)
	}
}

// staleLinesRoom is how much of the file a refusal shows: about fifty lines.
const staleLinesRoom = 2 << 10

// staleLines words the refusal of r, with the lines that it would have changed.
func (c *call) staleLines(t *target, r editRequest) error {
	charset, _ := lookupCharset(r.Encoding) // It has been checked.
	content := textOrBytes(t.before.content, charset)
	var shown []byte
	for _, step := range r.steps {
		lines, ok := step.Edit.(edit.Lines)
		room := min(staleLinesRoom, c.budget()/4) - len(shown)
		if !ok || lines.Last < lines.First || room < minExcerptRoom/4 {
			continue
		}
		s := selection{first: lines.First, count: lines.Last - lines.First + 1, numbered: true, room: room}
		e, _, _ := s.read(bytes.NewReader(content), false) // Memory can always be read.
		shown = fmt.Appendf(shown, "%s[%s]\n", endLine(e.content), e.span(false))
	}
	return fmt.Errorf("%w. %s has changed since you were shown its lines, so the numbers may be off. It now has:\n%s"+
		"Read it again or, if these are the lines that you meant, pass expected_hash:%q", journal.ErrChanged, c.ws.Display(t.path), shown, t.before.hash)
}

// unseenChange words the refusal to write over t.
func (c *call) unseenChange(t *target) error {
	return fmt.Errorf("%w. %s was changed outside this server, and no read of the whole file has shown you how, so this write would erase that change. "+
		"Read it again or, to write over it anyway, pass expected_hash:%q", journal.ErrChanged, c.ws.Display(t.path), t.before.hash)
}
