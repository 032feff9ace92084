package scan

import (
	"path"
	"runtime"

	"fsu/scan/index"
	"fsu/scan/internal/fsys"
	"fsu/scan/internal/stamp"
	"fsu/scan/internal/walker"
	"fsu/scan/tree"
)

// An indexPlan is a plan, with what it takes to check its advice against the disk.
type indexPlan struct {
	*index.Plan
	stamps     stamp.Maker
	rootPrefix string
}

// planFor asks the index what may be skipped below root. It returns nil if
// there is none, or if the search needs lines or bytes that it does not know.
func (w *worker) planFor(root *walker.Dir) *indexPlan {
	o := w.opts
	if w.req.Index == nil || o.Invert || o.Passthru || o.KeepBOM || o.Charset != nil || w.req.Convert != nil ||
		w.pattern != nil && w.terminator != '\n' {
		return nil
	}
	info, err := root.Handle.Info()
	if err != nil {
		return nil
	}
	plan := w.req.Index.Plan(index.Query{
		Root:  tree.Root{Abs: root.Abs, Prefix: root.Prefix, Device: info.ID.Device, Inode: info.ID.Inode},
		Scope: &w.req.Scope, Pattern: w.pattern,
		EveryFile:   o.EveryFile && w.pattern != nil,
		SkipsBinary: o.Binary.dropsFile,
	})
	if plan == nil {
		return nil
	}
	return &indexPlan{plan, stamp.For(plan.Top), tree.Prefix(plan.Root)}
}

func listedEntry(e tree.Entry) fsys.Entry {
	return fsys.Entry{Name: e.Name, Kind: fsys.Kind(e.Kind), Tag: e.Record}
}

// searchListed queues the files of a walk that the index has done for us.
func (w *worker) searchListed(root *walker.Dir, plan *indexPlan) {
	listed := plan.Listed
	w.totals.add(Summary{Files: listed.Others, Bytes: listed.Bytes, Binary: listed.Binary, Ignored: listed.Ignored, Worktrees: listed.Worktrees})
	for _, err := range listed.Problems {
		w.report(err)
	}
	files := make([]fsys.Entry, len(listed.Files))
	for i, e := range listed.Files {
		files[i] = listedEntry(e)
	}
	// These files are all the work there is, and often few, so each worker gets several turns at them.
	const turns, leastBatch = 4, 4
	size := min(w.batchSize(), max(leastBatch, len(files)/(turns*w.workers)))
	w.searchEntries(filesJob{dir: root, plan: plan}, files, size)
}

// list returns the entries of dir, from the index if they have not changed.
func (w *worker) list(dir *walker.Dir, plan *indexPlan) []fsys.Entry {
	// The index does not know which files Windows hides.
	if plan == nil || runtime.GOOS == "windows" && !w.req.Scope.Rules.Hidden {
		return dir.List(&w.lister, w.report)
	}
	info, _ := dir.Handle.Info() // After a failure there is no stamp, and so no listing.
	known := plan.Listing(plan.stamps.Of(plan.rootPrefix+dir.Rel, info))
	if known == nil {
		return dir.List(&w.lister, w.report)
	}
	w.listing = w.listing[:0]
	for e := range known {
		w.listing = append(w.listing, listedEntry(e))
	}
	return w.listing
}

// advise judges an entry of dir, as it is now.
func (p *indexPlan) advise(dir *walker.Dir, entry fsys.Entry) index.Advice {
	advice := p.Advise(entry.Tag)
	// To scan is never wrong, and searchParts checks the stamp itself.
	if p.Listed != nil || entry.Tag != 0 && advice.Verdict <= index.ScanParts {
		return advice
	}
	info, err := dir.Handle.Stat(entry.Name, dir.Follows())
	now := p.stamps.Of(entry.Name, info)
	switch {
	case err != nil:
	case entry.Tag == 0:
		return p.Advise(p.Find(now))
	case now == advice.Stamp:
		return advice
	}
	return index.Advice{}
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
func (w *worker) searchParts(name fileName, src source, plan *indexPlan, advice index.Advice) bool {
	if advice.Verdict != index.ScanParts || w.opts.hasContext() || w.opts.StopOnNonMatch || w.spansLines {
		return false
	}
	w.chooseLanguage(name)
	if w.readsSource() && !w.needsOnlyDefinitions() {
		return false
	}
	if info, err := src.file.Info(); err != nil || plan.stamps.Of(path.Base(name.base), info) != advice.Stamp {
		return false
	}
	w.parts, src.start = plan.Parts(w.parts[:0], advice)
	var size int64
	for _, part := range w.parts {
		size += part.End - part.Start
	}
	if size == 0 || size > max(maxPartsSize, advice.Length/int64(w.workers)) {
		return false
	}
	if w.readsSource() && w.partsMayDefine(src) {
		return false
	}
	if w.opts.Filter.IsSet() {
		w.parts = w.parts[:0] // With no definition, there is no match.
	}
	start := w.mark()
	w.out.open(name)
	w.startStretch(false)
	w.sawNUL = false
	for _, part := range w.parts {
		w.tally.lineEnds, w.tally.bytes = part.LineEnds, part.Start
		w.in.reset(src, part.Start, part.End)
		w.searchBlocks(BinaryAsText, nil)
		if w.ended || w.in.err != nil {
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
