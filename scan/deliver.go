package scan

import "time"

// flushInterval is how long a sink may sit on results.
const flushInterval = 20 * time.Millisecond

// A delivery is a record, or the draft made from one, that waits for its turn.
type delivery struct {
	record *record
	draft  Draft
	// urgent asks for a flush, because its worker is about to wait for input.
	urgent bool
}

// passRecord hands on what w has recorded, and reports whether the search still runs.
func (w *worker) passRecord(urgent bool) bool {
	w.passes++
	w.passed += int64(w.out.size())
	if draft := w.draft(); draft != nil {
		w.out.clear()
		w.queue.Emit(w.task, delivery{draft: draft, urgent: urgent}, draft.Size())
	} else {
		w.queue.Emit(w.task, delivery{record: w.out, urgent: urgent}, w.out.footprint())
		w.out = newRecord()
	}
	return !w.stopped.Load()
}

// passBetweenFiles passes a record well before it is full, since one that has
// to be cut inside a file makes no draft.
func (w *worker) passBetweenFiles() { w.passAt(recordSize / 4) }

// draft replays w's record to a draft, or returns nil if it has to go to the sink.
func (w *worker) draft() Draft {
	if w.drafts.New == nil || !w.out.wholeFiles() {
		return nil
	}
	defer w.savePanic()
	draft, ok := w.drafts.Get().(Draft)
	if !ok {
		return nil
	}
	p := &w.drafting
	p.opts, p.sink, p.summary, p.borrowsPaths = w.opts, draft, Summary{}, true
	p.countOnly.Store(w.player.countOnly.Load())
	if p.replay(w.out) != nil {
		return nil
	}
	w.totals.add(p.summary)
	return draft
}

func (s *search) deliver(d delivery) {
	defer s.savePanic()
	if s.stopped.Load() {
		return
	}
	fresh := d.draft != nil || len(d.record.steps) > 0
	if d.draft != nil {
		s.err = d.draft.Commit()
		s.drafts.Put(d.draft)
	} else {
		s.err = s.player.replay(d.record)
		d.record.recycle()
	}
	if s.err == nil && (d.urgent || s.flushIsDue()) {
		s.flushDue.Store(0)
		s.err = s.player.sink.Flush()
	} else if fresh && s.flushDue.Load() == 0 {
		s.flushDue.Store(int64(time.Since(s.began) + flushInterval))
	}
	if s.err != nil {
		s.stopped.Store(true)
	}
}

func (s *search) flushIsDue() bool {
	due := s.flushDue.Load()
	return due != 0 && int64(time.Since(s.began)) >= due
}
