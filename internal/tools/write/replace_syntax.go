package write

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"fsu/edit"
	"fsu/internal/parallel"
	"fsu/internal/phrase"
	"fsu/internal/syntax"
	"fsu/internal/tools/tool"
	"fsu/replace"
)

// maxBroken is how many broken files the reply to a replace names. They mostly share one cause.
const maxBroken = 5

// replaceChecks finds the files that a replace breaks. It holds their texts, as far
// as its budget goes, and parses them while the change is committed.
type replaceChecks struct {
	*tool.ChangeCall
	budget syntax.Budget
	files  []fileCheck
	// finish does the checks, or waits until they are done.
	finish func()
}

type fileCheck struct {
	path     string
	old, now []byte
	fault    error
}

func newReplaceChecks(c *tool.ChangeCall, isTree bool) *replaceChecks {
	r := &replaceChecks{ChangeCall: c, budget: syntax.Budget{Limit: syntax.ListLimit}}
	if isTree {
		r.budget.Limit = syntax.TreeLimit
	}
	r.finish = sync.OnceFunc(func() {
		_ = parallel.For(c.Ctx, len(r.files), runtime.GOMAXPROCS(0), func(i int) error { // It fails only if nobody waits for the reply.
			file := &r.files[i]
			file.fault = syntax.Broke(c.Ctx, file.path, file.old, file.now)
			return nil
		})
	})
	return r
}

func (r *replaceChecks) add(change *replace.Change) error {
	if !syntax.Checks(change.Name, 0) {
		return nil
	}
	if change.Size > min(int64(r.budget.Limit), syntax.MaxSize) { // It is not worth reading again.
		r.budget.Skipped = append(r.budget.Skipped, change.Name)
		return nil
	}
	old, spans, err := change.Text()
	if err != nil {
		return r.WS.Explain(change.Name, err)
	}
	if !syntax.OnlyRenames(change.Name, old, spans) && r.budget.Admit(change.Name, len(old)) {
		r.files = append(r.files, fileCheck{path: change.Name, old: bytes.Clone(old), now: edit.Splice(old, spans)})
	}
	return nil
}

// start begins the checks. No file may be added after it.
func (r *replaceChecks) start() {
	go func() {
		// The next call of finish raises a panic again, where it fails only the tool's call.
		defer func() { _ = recover() }()
		r.finish()
	}()
}

// warnings words the outcome.
func (r *replaceChecks) warnings() string {
	r.finish()
	var lines []string
	for _, file := range r.files {
		if file.fault != nil {
			lines = append(lines, r.WS.Display(file.path)+": "+StructureWarning(file.fault))
		}
	}
	if more := len(lines) - maxBroken; more > 0 {
		lines = append(lines[:maxBroken], fmt.Sprintf("[It breaks %s too.]", phrase.Count(more, "other file")))
	}
	if note := UncheckedNote(r.ChangeCall, r.budget); note != "" {
		lines = append(lines, note)
	}
	return strings.Join(lines, "\n")
}
