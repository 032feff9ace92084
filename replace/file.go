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
	"fsu/match/code"
)

const (
	// blockSize is how much of a file is in memory at once. A longer file is
	// read twice, to measure the change and then to write it.
	blockSize = 1 << 20
	// MaxBlock is the most text that is held at once: one line or, for a pattern
	// that spans lines, a filter and a file that is not UTF-8, the whole file.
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
	finder
	ctx     context.Context
	charset encoding.Encoding
	buf     []byte
	content *edit.Hasher
	plan    *edit.Hasher

	file *os.File
	size int64
	// onlyBlock is set if the file fits in one block, which then need not be read again.
	onlyBlock *block
}

func newRewriter(ctx context.Context, req *Request) *rewriter {
	return &rewriter{
		finder: finder{rule: req.Rule, maxLines: req.Search.MaxCount}, ctx: ctx, charset: req.Charset,
		content: edit.NewHasher(), plan: edit.NewHasher(),
	}
}

// measure reads the whole file, and fills in the counts and hashes of c.
func (r *rewriter) measure(c *Change) (err error) {
	r.plan.Reset()
	valid, blocks := true, 0
	var head [2 * binary.MaxVarintLen64]byte
	c.Old, err = r.read(r.rule.needsWhole(), func(b *block) error {
		blocks++
		if blocks == 1 && b.last {
			r.onlyBlock = b
		}
		c.Replacements += int64(len(b.textSpans))
		c.unchanged += int64(b.unchanged)
		c.MovesLines = c.MovesLines || edit.MovesLines(b.text, b.textSpans)
		valid = valid && (b.named || !r.rule.addsUnicode || utf8.Valid(b.raw))
		for _, s := range b.spans {
			_, _ = r.plan.Write(binary.AppendVarint(binary.AppendVarint(head[:0], int64(s.Start)), int64(s.End)))
			_, _ = r.plan.Write(s.New)
		}
		return nil
	})
	c.plan = r.plan.Sum()
	if err == nil && !valid && c.Replacements > 0 {
		return edit.ErrMixesEncodings
	}
	return err
}

// write writes the new contents of the file that measure found to have the hash old.
func (r *rewriter) write(w io.Writer, old edit.Hash) error {
	return r.replay(old, r.rule.needsWhole(), func(b *block) error {
		return edit.SpliceTo(w, b.raw, slices.Values(b.spans))
	})
}

// replay visits the blocks of the file again, which must still have the hash old.
func (r *rewriter) replay(old edit.Hash, whole bool, visit func(*block) error) error {
	if r.onlyBlock != nil {
		return visit(r.onlyBlock)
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
	r.onlyBlock, r.lines, r.buf = nil, 0, r.buf[:0]
	var bom text.BOM
	for offset := int64(0); ; {
		last, err := r.fill(offset, whole)
		if err != nil {
			return edit.Hash{}, err
		}
		markLen := 0
		if offset == 0 {
			bom = text.SniffBOM(r.buf)
			markLen = bom.Len()
			whole = whole || !text.NewCodec(bom, r.charset).IsUTF8()
		}
		end := len(r.buf)
		if !last {
			end = text.LineStart(r.buf, end)
			if whole || end == 0 {
				continue
			}
		}
		b := &block{raw: r.buf[:end], last: last, named: bom != text.NoBOM || r.charset != nil}
		_, _ = r.content.Write(b.raw)
		err = r.findSpans(b, bom, markLen)
		if err == nil {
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
// whether that has reached the end. The last block is never very short, since
// a last line with no ending takes that of the line before.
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
	r.buf = r.buf[:held+n]
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return false, err
}

// findSpans fills in b from its raw bytes. The first markLen of them are the file's bom.
func (r *rewriter) findSpans(b *block, bom text.BOM, markLen int) (err error) {
	if !text.NewCodec(bom, r.charset).IsUTF8() {
		return r.findEncodedSpans(b)
	}
	// Bytes that are not UTF-8 are searched as they are, and copied as they are.
	b.text = b.raw[markLen:]
	if bytes.IndexByte(b.text, 0) >= 0 {
		return ErrChanged // the search saw no NUL
	}
	b.textSpans, b.unchanged, err = r.find(b.text)
	b.spans = b.textSpans
	if markLen > 0 {
		b.spans = slices.Clone(b.spans)
		for i := range b.spans {
			b.spans[i].Start += markLen
			b.spans[i].End += markLen
		}
	}
	if err != nil || b.named {
		return err
	}
	return edit.CheckCuts(b.raw, b.spans)
}

func (r *rewriter) findEncodedSpans(b *block) error {
	doc, err := edit.Decode(b.raw, text.CharsetOf(b.raw, r.charset))
	if err != nil {
		return err
	}
	b.text = doc.Text
	b.textSpans, b.unchanged, err = r.find(b.text)
	if err != nil {
		return err
	}
	b.spans, err = doc.Encode(b.textSpans)
	return err
}

// release closes the file, and drops the buffers if it made them large.
func (r *rewriter) release() {
	_ = r.file.Close() // it was only read
	r.file, r.onlyBlock = nil, nil
	if cap(r.buf) > 4*blockSize {
		r.buf, r.spans, r.source = nil, nil, code.Source{}
	}
}
