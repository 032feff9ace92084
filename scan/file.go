package scan

import (
	"io/fs"
	"math"

	"golang.org/x/text/encoding"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/internal/fsys"
)

// mapThreshold is the size from which a file that must be searched whole is
// mapped rather than read. Below it, mapping costs more than the copy.
const mapThreshold = 512 << 10

// searchFile searches an open file and closes it. If the file is large, it
// shares it out instead, queues rest (if any) to follow it, and returns true.
func (w *worker) searchFile(name fileName, src source, rest job) (split bool) {
	binary := w.opts.binary(name.named)
	w.chooseLanguage(name)
	w.in.reset(src, 0, noLimit)
	w.in.read()
	var charset encoding.Encoding
	if !w.opts.KeepBOM {
		bom := text.SniffBOM(w.in.pending())
		src.start = int64(bom.Len())
		charset, binary = w.opts.charset(bom, binary)
		if charset != nil && w.opts.KeepUTF8 && bom == text.NoBOM && showsUTF8(src) {
			charset = nil
		}
		if charset == nil {
			w.in.dropMark(bom.Len())
		} else {
			w.in.reset(w.decoded(charset, src.file.Reader(src.start)), 0, noLimit)
			w.in.read()
		}
	}
	if !w.in.eof && w.trySplit(&splitFile{name: name, src: src, binary: binary, charset: charset}, rest) {
		return true
	}
	w.searchInput(name, binary)
	src.file.Close()
	return false
}

// searchInput searches all of w.in, which has had its first read.
func (w *worker) searchInput(name fileName, binary Binary) {
	start := w.mark()
	w.out.open(name)
	w.startStretch(false)
	whole := w.spansLines || w.readsSource() || binary == BinarySkip && w.in.stream != nil
	w.in.splitAtNUL = binary != BinaryAsText && !whole
	if binary != BinaryAsText {
		w.in.inspect()
	}
	w.sawNUL = false
	if nul := w.in.firstNUL; nul >= 0 && (nul < BinaryProbe || binary == BinarySkip) {
		w.meetNUL(nul, binary)
	}
	switch {
	case w.ended:
	case whole:
		w.searchWhole(name, binary)
	default:
		if binary == BinarySkip && !w.in.eof {
			src := w.in.source
			w.checkText = func() bool { return w.isText(firstNUL(src)) }
		}
		w.searchBlocks(binary, nil)
	}
	w.endFile(name, start)
}

// endFile closes the record of a file that began at start, or drops it if it says nothing.
func (w *worker) endFile(name fileName, start mark) {
	failed := w.reportFailure(name)
	if w.hits == 0 && !w.sawNUL && !failed && !w.opts.EveryFile && !w.opts.Passthru && w.rewind(start) {
		w.totals.Bytes += w.tally.bytes
		return
	}
	w.recordTally()
	w.out.add(closeFile)
}

// searchBlocks searches the rest of the stretch in w.in, unless abandoned says not to.
func (w *worker) searchBlocks(binary Binary, abandoned func() bool) {
	for !w.ended && !w.stopped.Load() && (abandoned == nil || !abandoned()) {
		offset := w.in.offset
		block := w.in.next()
		if len(block) == 0 {
			return
		}
		w.searchBlock(block, offset, w.in.firstNUL, binary, w.in.exhausted())
		// Hits do not wait for the end of a long file that one worker reads alone.
		if !w.in.eof && (w.in.live || w.hits > 0 && abandoned == nil) {
			w.passRecord(w.in.live)
		}
	}
}

// searchBlock searches a block as text up to the line that holds the NUL at
// offset nul, if it has that line, and from there as binary says.
func (w *worker) searchBlock(block []byte, offset, nul int64, binary Binary, last bool) {
	if at := nul - offset; !w.sawNUL && at >= 0 && at < int64(len(block)) {
		textEnd := match.LastIndex(block[:at], w.terminator) + 1
		if binary != BinarySkip {
			w.scan(block[:textEnd], offset, false)
		}
		if w.ended {
			return
		}
		w.meetNUL(nul, binary)
		block, offset = block[textEnd:], offset+int64(textEnd)
	}
	if !w.ended {
		w.scan(block, offset, last)
	}
}

func (w *worker) meetNUL(offset int64, binary Binary) {
	w.recordTally()
	w.out.steps = append(w.out.steps, step{kind: metNUL, offset: offset})
	w.sawNUL = true
	w.ended = binary.ends()
	w.firstOnly = w.firstOnly || binary == BinaryHide && w.opts.Detail == Lines
}

// isText reports whether a file whose first NUL is at nul, or -1, is text.
func (w *worker) isText(nul int64) bool {
	if nul >= 0 {
		w.meetNUL(nul, BinarySkip)
	}
	return nul < 0
}

// firstNUL reads a file through. An error ends it early: the search meets the same one.
func firstNUL(src source) int64 {
	in := takeInput()
	defer inputs.Put(in)
	for in.reset(src, 0, noLimit); !in.eof && in.firstNUL < 0; in.take(len(in.pending())) {
		in.read()
		in.inspect()
	}
	return in.firstNUL
}

// showsUTF8 is [text.CharsetOf]'s test for a file, which it reads a block at a time.
func showsUTF8(src source) bool {
	in := takeInput()
	defer inputs.Put(in)
	in.terminator = '\n'
	in.reset(src, 0, noLimit)
	shown := false
	for block := in.next(); len(block) > 0; block = in.next() {
		if !text.MayBeUTF8(block) {
			return false
		}
		shown = shown || !text.IsASCII(block)
	}
	return shown
}

// searchWhole searches w.in as one block.
func (w *worker) searchWhole(name fileName, binary Binary) {
	search := func(all []byte) {
		nul := int64(-1)
		if binary != BinaryAsText {
			nul = int64(text.BinaryAt(all))
		}
		if w.readsSource() && (nul < 0 || !binary.dropsFile(nul)) {
			w.searchSource(name, all, func() { w.searchBlock(all, 0, nul, binary, true) })
		} else {
			w.searchBlock(all, 0, nul, binary, true)
		}
	}
	if mapped := w.mapInput(); mapped != nil {
		defer fsys.Unmap(mapped)
		whole := w.mark()
		w.in.err = fsys.Guard(func() { search(mapped[w.in.start:]) })
		if w.in.err != nil {
			// The fault may have left a line half recorded, and the matcher mid-search.
			if !w.rewind(whole) {
				w.out.clear()
			}
			w.matcher = w.pattern.Matcher()
		}
		return
	}
	for !w.in.eof && !w.stopped.Load() {
		w.in.read()
	}
	search(w.in.pending())
}

// mapInput maps the file in w.in, if it is large and can be mapped.
func (w *worker) mapInput() []byte {
	if w.in.eof || w.in.stream != nil {
		return nil
	}
	info, err := w.in.file.Info()
	if err != nil || info.Size < mapThreshold || info.Size > math.MaxInt {
		return nil
	}
	mapped, _ := w.in.file.Map(int(info.Size))
	return mapped
}

func (w *worker) reportFailure(name fileName) bool {
	op, err := "read", w.failure()
	if w.readsSource() && w.source.err != nil {
		op, err = "parse", w.source.err
	}
	if w.in.err != nil {
		op, err = "read", w.in.err
	}
	if err != nil {
		w.out.problem(&fs.PathError{Op: op, Path: name.String(), Err: err})
	}
	return err != nil
}

// A mark is a place in a worker's output.
type mark struct {
	passes int
	extent
}

func (w *worker) mark() mark { return mark{w.passes, w.out.extent()} }

// rewind drops the steps recorded since m, unless some have been passed on.
func (w *worker) rewind(m mark) bool {
	if m.passes != w.passes {
		return false
	}
	w.out.truncate(m.extent)
	return true
}
