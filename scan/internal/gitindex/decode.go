package gitindex

// An index is a header, entries in the order of their paths, extensions and a
// checksum; gitformat-index(5) has the details. Like git, this reader does not
// verify the checksum, which may be zero.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

const (
	headerSize = 12
	statSize   = 40 // of the fields before an entry's object name
	flagsSize  = 2

	extendedFlag     = 0x4000
	nameLengthMask   = 0xfff
	skipWorktreeFlag = 0x4000 // among the extended flags

	// maxPath is the size of the read buffer, and longer than any system's paths.
	maxPath = 128 << 10
	// maxPathBytes bounds all the paths together, which version 4 can make far
	// larger than the file. It holds over ten million ordinary ones.
	maxPathBytes = 1 << 30
)

var (
	errDamaged  = errors.New("it is damaged")
	errTooLarge = fmt.Errorf("its paths take over %d MiB, which is the limit", maxPathBytes>>20)
)

// A file is what one index file holds.
type file struct {
	paths   []string
	skipped []bool // for each path, whether it has the skip-worktree flag
	link    []byte // the extension that makes this a split index, if any
}

// A decoder reads one file. After an error it yields zeros.
type decoder struct {
	in       *bufio.Reader
	left     int64 // bytes before the checksum
	hashSize int
	version  uint32
	path     []byte // of the last entry
	err      error
}

// decodeFile reads an index file. It shares the strings that known, which is
// sorted, has already: git rewrites the index far more often than a path changes.
func decodeFile(path string, hashSize int, known []string) (*file, error) {
	// To open a pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	d := &decoder{in: bufio.NewReaderSize(f, maxPath), left: info.Size() - int64(hashSize), hashSize: hashSize}
	out := d.entries(d.header(), known)
	for d.err == nil && d.left > 0 {
		d.extension(out)
	}
	return out, d.err
}

func (d *decoder) fail(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		err = errDamaged
	}
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) consume(n int64) {
	d.left -= n
	if d.left < 0 {
		d.fail(errDamaged)
	}
}

// next returns n bytes, which are valid until the next read.
func (d *decoder) next(n int) []byte {
	d.consume(int64(n))
	data, err := d.in.Peek(n)
	if err != nil {
		d.fail(err)
		return make([]byte, n)
	}
	_, _ = d.in.Discard(n) // They are in the buffer.
	return data
}

// header returns the number of entries.
func (d *decoder) header() int {
	header := d.next(headerSize)
	d.version = binary.BigEndian.Uint32(header[4:])
	count := int64(binary.BigEndian.Uint32(header[8:]))
	switch {
	case string(header[:4]) != "DIRC", count > d.left/int64(statSize+d.hashSize):
		d.fail(errDamaged)
	case d.version < 2 || d.version > 4:
		d.fail(fmt.Errorf("it has the unknown version %d", d.version))
	default:
		return int(count)
	}
	return 0
}

func (d *decoder) entries(count int, known []string) *file {
	out := &file{paths: make([]string, 0, len(known))}
	pathBytes := 0
	for len(out.paths) < count && d.err == nil {
		out.skipped = append(out.skipped, d.entry())
		for len(known) > 0 && known[0] < string(d.path) {
			known = known[1:]
		}
		if len(known) > 0 && known[0] == string(d.path) {
			out.paths = append(out.paths, known[0])
			known = known[1:]
		} else {
			out.paths = append(out.paths, string(d.path))
		}
		pathBytes += len(d.path)
		if pathBytes > maxPathBytes {
			d.fail(errTooLarge)
		}
	}
	return out
}

// entry reads the next entry's path into d.path.
func (d *decoder) entry() (skipped bool) {
	start := d.left
	fixed := d.next(statSize + d.hashSize + flagsSize)
	flags := binary.BigEndian.Uint16(fixed[len(fixed)-flagsSize:])
	if flags&extendedFlag != 0 {
		skipped = binary.BigEndian.Uint16(d.next(flagsSize))&skipWorktreeFlag != 0
	}
	kept := 0
	if d.version == 4 {
		kept = len(d.path) - d.dropped()
	}
	rest, err := d.in.ReadSlice(0)
	if err != nil {
		d.fail(err)
		return false
	}
	d.consume(int64(len(rest)))
	d.path = append(d.path[:kept], rest[:len(rest)-1]...)
	if min(len(d.path), nameLengthMask) != int(flags&nameLengthMask) {
		d.fail(errDamaged)
	}
	if d.version < 4 {
		d.next(int(d.left-start) & 7) // NULs fill the entry to a multiple of 8 bytes.
	}
	return skipped
}

// dropped reads how many bytes an entry takes off the end of the last path.
func (d *decoder) dropped() int {
	for n := 0; n <= len(d.path); n++ {
		b := d.next(1)[0]
		n = n<<7 | int(b&0x7f)
		if b&0x80 == 0 && n <= len(d.path) {
			return n
		}
	}
	d.fail(errDamaged)
	return 0
}

func (d *decoder) extension(out *file) {
	header := d.next(8)
	name, size := string(header[:4]), int64(binary.BigEndian.Uint32(header[4:]))
	d.consume(size)
	var data bytes.Buffer
	to := io.Discard
	switch {
	case d.err != nil:
		return
	case name == "link":
		to = &data
	case name != "sdir" && (name[0] < 'A' || name[0] > 'Z'):
		// Only an extension that starts with a capital may be passed over.
		d.fail(fmt.Errorf("it needs the unknown extension %q", name))
	}
	if _, err := io.CopyN(to, d.in, size); err != nil {
		d.fail(err)
	}
	if name == "link" {
		out.link = data.Bytes()
	}
}

// applyTo makes f, a split index, whole. Its bitmaps mark the entries of shared
// that it deletes, and those that its own first entries replace.
func (f *file) applyTo(shared *file, bitmaps []byte) error {
	deleted, replaced := make([]bool, len(shared.paths)), make([]bool, len(shared.paths))
	if len(bitmaps) > 0 {
		rest, firstOK := decodeBitmap(bitmaps, deleted)
		if _, ok := decodeBitmap(rest, replaced); !ok || !firstOK {
			return errDamaged
		}
	}
	own := *f
	f.paths, f.skipped = nil, nil
	for i, path := range shared.paths {
		skipped := shared.skipped[i]
		if replaced[i] {
			if len(own.paths) == 0 {
				return errDamaged
			}
			skipped = own.skipped[0]
			own.paths, own.skipped = own.paths[1:], own.skipped[1:]
		}
		if !deleted[i] {
			f.paths, f.skipped = append(f.paths, path), append(f.skipped, skipped)
		}
	}
	f.paths, f.skipped = slices.Concat(f.paths, own.paths), slices.Concat(f.skipped, own.skipped)
	return nil
}

// decodeBitmap sets the bits of the EWAH bitmap that starts data, and returns what
// follows it. Each marker word in one stands for a run of words with equal bits,
// and counts the literal words that come next.
func decodeBitmap(data []byte, bits []bool) (rest []byte, ok bool) {
	const head, tail, wordSize = 8, 4, 8
	if len(data) < head+tail {
		return nil, false
	}
	size := int64(binary.BigEndian.Uint32(data[4:])) * wordSize
	if size > int64(len(data)-head-tail) {
		return nil, false
	}
	var at, literals uint64
	end := uint64(len(bits))
	for chunk := range slices.Chunk(data[head:][:size], wordSize) {
		word := binary.BigEndian.Uint64(chunk)
		count := uint64(64)
		if literals > 0 {
			literals--
		} else {
			count, literals = 64*uint64(uint32(word>>1)), word>>33
			word = -(word & 1)
		}
		for i := at; i < min(at+count, end); i++ {
			bits[i] = word>>(i%64)&1 != 0
		}
		at = min(at+count, end)
	}
	return data[head+size+tail:], literals == 0
}
