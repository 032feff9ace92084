package replace

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/internal/text"
)

const (
	// blockSize is how much of a file is in memory at once. A longer file is
	// read twice, to measure the change and then to write it.
	blockSize = 1 << 20
	// MaxBlock is the most text that is held at once: one line or, for a pattern
	// that spans lines and a file that is not UTF-8, the whole file.
	MaxBlock = 1 << 30
)

var (
	// ErrChanged means that a file changed between two reads of it.
	ErrChanged = errors.New("the file changed while it was being read")
	// ErrTooLarge means that a change needs more than [MaxBlock] bytes at once.
	ErrTooLarge = fmt.Errorf("this change needs over %d GiB of the file in memory at once, which is the limit", MaxBlock>>30)
)

// A block is some whole lines of a file, and the change to them.
type block struct {
	raw   []byte
	spans []edit.Span
	// text and textSpans are the same after decoding, with no byte order mark.
	text      []byte
	textSpans []edit.Span
	unchanged int
	named     bool // a mark or the caller has named the encoding
	last      bool
}

// A rewriter works out the change to one file at a time, in buffers that it reuses.
type rewriter struct {
	*finder
	ctx     context.Context
	charset encoding.Encoding
	buf     []byte
	content *edit.Hasher
	plan    *edit.Hasher

	file *os.File
	size int64
	// only is the block of a file that has no other, and otherwise nil.
	only *block
}

func newRewriter(ctx context.Context, req *Request) *rewriter {
	return &rewriter{
		finder: newFinder(req.Rule, req.Search.MaxCount), ctx: ctx, charset: req.Charset,
		content: edit.NewHasher(), plan: edit.NewHasher(),
	}
}

// measure reads the file through and fills in c.
func (r *rewriter) measure(c *Change) (err error) {
	r.plan.Reset()
	valid, blocks := true, 0
	var head [2 * binary.MaxVarintLen64]byte
	c.Old, err = r.read(r.rule.pattern.SpansLines(), func(b *block) error {
		if blocks++; blocks == 1 && b.last {
			r.only = b
		}
		c.Replacements += int64(len(b.textSpans))
		c.unchanged += int64(b.unchanged)
		valid = valid && (b.named || !r.rule.addsUnicode || utf8.Valid(b.raw))
		for _, s := range b.spans {
			_, _ = r.plan.Write(binary.AppendVarint(binary.AppendVarint(head[:0], int64(s.Start)), int64(s.End)))
			_, _ = r.plan.Write(s.New)
		}
		return nil
	})
	if c.plan = r.plan.Sum(); err == nil && !valid && c.Replacements > 0 {
		return edit.ErrMixesEncodings
	}
	return err
}

// write writes the new contents of the file that measure found to have the hash old.
func (r *rewriter) write(w io.Writer, old edit.Hash) error {
	return r.replay(old, r.rule.pattern.SpansLines(), func(b *block) error {
		return edit.SpliceTo(w, b.raw, slices.Values(b.spans))
	})
}

// replay visits the blocks of the file again, which must still have the hash old.
func (r *rewriter) replay(old edit.Hash, whole bool, visit func(*block) error) error {
	if r.only != nil {
		return visit(r.only)
	}
	now, err := r.read(whole, visit)
	if err == nil && now != old {
		return ErrChanged
	}
	return err
}

// read visits each block of the file, and returns the hash of them all.
func (r *rewriter) read(whole bool, visit func(*block) error) (edit.Hash, error) {
	r.content.Reset()
	r.only, r.lines, r.buf = nil, 0, r.buf[:0]
	var bom text.BOM
	for offset := int64(0); ; {
		last, err := r.fill(offset, whole)
		if err != nil {
			return edit.Hash{}, err
		}
		mark := 0
		if offset == 0 {
			bom = text.SniffBOM(r.buf)
			mark, whole = bom.Len(), whole || !text.NewCodec(bom, r.charset).IsUTF8()
		}
		end := len(r.buf)
		if !last {
			if end = text.LineStart(r.buf, end); whole || end == 0 {
				continue
			}
		}
		b := &block{raw: r.buf[:end], last: last, named: bom != text.NoBOM || r.charset != nil}
		_, _ = r.content.Write(b.raw)
		if err = r.change(b, bom, mark); err == nil {
			err = visit(b)
		}
		if err != nil || last {
			return r.content.Sum(), err
		}
		offset += int64(end)
		r.buf = r.buf[:copy(r.buf, r.buf[end:])]
	}
}

// fill adds to the buffer, which starts at offset in the file, and reports
// whether that has reached the end. It never leaves just a scrap for the last
// block, whose last line may have to take its ending from the one before.
func (r *rewriter) fill(offset int64, whole bool) (last bool, err error) {
	held := len(r.buf)
	// One byte more than is left finds the end of the file.
	want := max(r.size-offset-int64(held), 0) + 1
	if !whole && want > blockSize+blockSize/2 || want == 1 && held > 0 {
		want = int64(max(blockSize, held))
	}
	if int64(held)+want > MaxBlock+1 {
		return false, ErrTooLarge
	}
	if err := r.ctx.Err(); err != nil {
		return false, err
	}
	r.buf = slices.Grow(r.buf, int(want))
	n, err := r.file.ReadAt(r.buf[held:held+int(want)], offset+int64(held))
	if r.buf = r.buf[:held+n]; errors.Is(err, io.EOF) {
		return true, nil
	}
	return false, err
}

// change fills in b from its raw bytes, the first mark of which are the file's bom.
func (r *rewriter) change(b *block, bom text.BOM, mark int) (err error) {
	if !text.NewCodec(bom, r.charset).IsUTF8() {
		return r.changeEncoded(b)
	}
	// Bytes that are not UTF-8 are searched as they are, and copied as they are.
	if b.text = b.raw[mark:]; bytes.IndexByte(b.text, 0) >= 0 {
		return ErrChanged // the search saw no NUL
	}
	b.textSpans, b.unchanged, err = r.find(b.text)
	if b.spans = b.textSpans; mark > 0 {
		b.spans = slices.Clone(b.spans)
		for i := range b.spans {
			b.spans[i].Start += mark
			b.spans[i].End += mark
		}
	}
	if err != nil || b.named {
		return err
	}
	return edit.CheckCuts(b.raw, b.spans)
}

func (r *rewriter) changeEncoded(b *block) error {
	doc, err := edit.Decode(b.raw, text.CharsetOf(b.raw, r.charset))
	if err != nil {
		return err
	}
	b.text = doc.Text
	if b.textSpans, b.unchanged, err = r.find(b.text); err != nil {
		return err
	}
	b.spans, err = doc.Encode(b.textSpans)
	return err
}

// release lets go of the file, and of buffers that only it needed.
func (r *rewriter) release() {
	_ = r.file.Close() // it was only read
	if r.file, r.only = nil, nil; cap(r.buf) > 4*blockSize {
		r.buf, r.spans, r.arena = nil, nil, nil
	}
}
