package print

import (
	"errors"
	"unsafe"

	"fsu/scan"
)

// maxDraft bounds the output of a draft, which --vimgrep or a long path can
// make any number of times as long as the lines in it.
const maxDraft = 1 << 20

// A draft is a printer that keeps its output until it is added to another's.
type draft struct {
	printer
	to *base
}

// overflow is where a draft writes, which it does only when it is too large.
type overflow struct{}

func (overflow) Write([]byte) (int, error) { return 0, errors.New("too large for a draft") }

func (b *base) NewDraft() scan.Draft {
	if b.cfg.Quiet {
		return nil
	}
	p := b.blank()
	p.common().output = output{w: overflow{}, buf: make([]byte, 0, 1<<10), limit: maxDraft}
	return draft{p, b}
}

func (d draft) Size() int { return int(unsafe.Sizeof(lines{})) + cap(d.common().buf) }

func (d draft) Commit() error {
	from, to := d.common(), d.to
	if from.opensFile {
		to.separateFile()
	}
	to.bytes(from.buf)
	to.lineDone()
	to.found = to.found || from.found
	to.totals.merge(from.totals)
	from.buf, from.opensFile, from.totals = from.buf[:0], false, stats{}
	return to.err
}
