package scan

import (
	"runtime"

	"fsu/scan/index"
	"fsu/scan/internal/fsys"
	"fsu/scan/walk"
)

// planFor asks the index what may be skipped below root. It returns nil if
// there is none, or if the search needs lines or bytes that it does not know.
func (w *worker) planFor(root *walk.Dir) *index.Plan {
	o := w.opts
	if w.req.Index == nil || o.Invert || o.Passthru || o.KeepBOM || o.Charset != nil || w.req.Convert != nil ||
		w.pattern != nil && w.terminator != '\n' {
		return nil
	}
	return w.req.Index.Plan(index.Query{
		Root: root, Scope: &w.req.Scope, Pattern: w.pattern,
		EveryFile:   o.EveryFile && w.pattern != nil,
		SkipsBinary: o.Binary.voids,
	})
}

// searchListed queues the files of a walk that the index has done for us.
func (w *worker) searchListed(root *walk.Dir, plan *index.Plan) {
	listed := plan.Listed
	w.totals.add(Summary{Files: listed.Others, Bytes: listed.Bytes, Binary: listed.Binary, Ignored: listed.Ignored, Worktrees: listed.Worktrees})
	for _, err := range listed.Problems {
		w.report(err)
	}
	w.searchEntries(filesJob{dir: root, plan: plan}, listed.Files)
}

// list returns the entries of dir, from the index if they have not changed.
func (w *worker) list(dir *walk.Dir, plan *index.Plan) []fsys.Entry {
	// The index does not know which files Windows hides.
	if plan != nil && (runtime.GOOS != "windows" || w.req.Scope.Rules.Hidden) {
		var known bool
		if w.listing, known = plan.Listing(w.listing[:0], dir); known {
			return w.listing
		}
	}
	return dir.List(&w.lister, w.report)
}

// skipFile gives a file the outcome that searching it would have had, if the
// advice tells that.
func (w *worker) skipFile(name fileName, advice index.Advice) bool {
	switch {
	case advice.Verdict == index.Binary:
		w.out.open(name)
		w.out.steps = append(w.out.steps, step{kind: metNUL, offset: advice.Length})
		w.out.add(closeFile)
	case advice.Verdict != index.NoMatch:
		return false
	case w.opts.EveryFile:
		w.out.open(name)
		w.tally = tally{bytes: advice.Length}
		w.recordTally()
		w.out.add(closeFile)
	default:
		w.totals.Bytes += advice.Length
	}
	return true
}

// maxPartsSize is the work past which a file is better shared out whole.
const maxPartsSize = 32 << 20

// searchParts searches only the parts of a file that may match, and closes it,
// unless the other lines matter too.
func (w *worker) searchParts(name fileName, src source, plan *index.Plan, advice index.Advice) bool {
	if advice.Verdict != index.ScanParts || w.opts.hasContext() || w.opts.StopOnNonMatch || w.spansLines {
		return false
	}
	w.parts, src.start = plan.Parts(w.parts[:0], advice, name.base, src.file)
	var size int64
	for _, part := range w.parts {
		size += part.End - part.Start
	}
	if size == 0 || size > max(maxPartsSize, advice.Length/int64(w.workers)) {
		return false
	}
	start := w.mark()
	w.out.open(name)
	w.startStretch(false)
	w.sawNUL = false
	for _, part := range w.parts {
		w.tally.lineEnds, w.tally.bytes = part.LineEnds, part.Start
		w.in.reset(src, part.Start, part.End)
		if w.searchBlocks(BinaryAsText, nil); w.ended || w.in.err != nil {
			break
		}
	}
	if !w.ended {
		w.tally.bytes = advice.Length
	}
	w.endFile(name, start)
	src.file.Close()
	return true
}
