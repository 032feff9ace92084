package index

import (
	"bytes"
	"errors"
	"io"
	"math/bits"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/tree"
)

const (
	// blockSize is the length from which a block ends at the next line end.
	// Half of it adds a tenth to the index and spares a fifth of the reading.
	blockSize = 64 << 10
	readSize  = 4 * blockSize
	// overlap is how much of a read is marked again with the next, so that each
	// gram and each word lies whole in one piece. The halves only add false keys.
	overlap = max(maxWindow, maxWord)

	signatureWords = 1 << gramBits / 64
	// A signature is halved while at most this share of its bits would be set.
	densityPercent = 37
)

// A signer turns files into blocks and their signatures, in buffers that it reuses.
type signer struct {
	// keep stores a signature and says where.
	keep func(signature []uint64) (group, member uint32)

	buf    []byte
	table  gramTable
	packed [signatureWords]uint64
	words  int // of packed in use
	blocks []blockRecord
	// unfinished is set if the table may hold grams of the last file.
	unfinished bool
}

// sign reads a file. It returns its record, without a stamp or block numbers,
// and blocks that are valid until the next call.
func (s *signer) sign(f tree.File, proceed func() error) (fileRecord, []blockRecord, error) {
	size := f.Size()
	if s.buf == nil {
		s.buf = make([]byte, overlap+readSize)
	}
	s.blocks = s.blocks[:0]
	if s.unfinished {
		clear(s.table[:])
	}
	// Two bits for each byte of a small file leave it as sparse as any.
	s.words, s.unfinished = min(signatureWords, 1<<bits.Len64(uint64(size)/32)), true

	// The bytes of buf before space repeat the end of the read before.
	space := s.buf[overlap:]
	n, err := f.Fill(space[:min(size, readSize)], 0)
	bom := text.SniffBOM(space[:n])
	record, start := fileRecord{State: plainText}, bom.Len()
	if bom == text.UTF8 {
		record.State = markedText
	}
	rest := io.LimitReader(f.Reader(int64(n)), size-int64(n))
	if bom.IsUTF16() {
		record.State, rest, start, n = decodedText, bom.Reader(f.Reader(int64(bom.Len()))), 0, 0
	}

	var block blockRecord
	var lineEnds int64
	for ; err == nil; start = 0 {
		if nul := text.BinaryAt(space[start:n]); nul >= 0 {
			return binaryRecord(record, int64(nul)), nil, nil
		}
		for at := start; at < n; {
			held := int(min(record.Length-block.Offset, blockSize))
			end, ends := blockEnd(space[:n], at, blockSize-held)
			piece, mask := s.buf[overlap+at-min(held, overlap):overlap+end], gram(64*s.words-1)
			s.table.mark(piece, mask, true)
			s.table.markWords(piece, mask, true)
			record.Length += int64(end - at)
			if size > blockSize || bom.IsUTF16() {
				lineEnds += int64(match.Count(space[at:end], '\n'))
			}
			at = end
			if ends {
				s.endBlock(block)
				block = blockRecord{Offset: record.Length, LineEnds: lineEnds}
			}
		}
		copy(s.buf[:overlap], s.buf[n:])
		err = proceed()
		if err == nil {
			n, err = io.ReadAtLeast(rest, space, 1)
		}
	}
	if !errors.Is(err, io.EOF) {
		return fileRecord{}, nil, err
	}
	if record.Length > block.Offset || len(s.blocks) == 0 {
		s.endBlock(block)
	}
	s.unfinished = false
	return record, s.blocks, nil
}

// binaryRecord describes a file with a NUL at the given distance past what was read of it.
func binaryRecord(partial fileRecord, nul int64) fileRecord {
	if partial.State == decodedText {
		return fileRecord{State: opaque}
	}
	return fileRecord{State: binaryFile, Length: partial.Length + nul}
}

// blockEnd returns how far in chunk the block goes on from at, given the room left in it.
func blockEnd(chunk []byte, at, room int) (end int, ends bool) {
	if from := at + room; from < len(chunk) {
		if i := bytes.IndexByte(chunk[from:], '\n'); i >= 0 {
			return from + i + 1, true
		}
	}
	return len(chunk), false
}

func (s *signer) endBlock(block blockRecord) {
	signature := s.packed[:s.words]
	pack(signature, &s.table)
	for len(signature) > 1 {
		low, high := signature[:len(signature)/2], signature[len(signature)/2:]
		set := 0
		for i, word := range low {
			set += bits.OnesCount64(word | high[i])
		}
		if set*100 > len(low)*64*densityPercent {
			break
		}
		for i := range low {
			low[i] |= high[i]
		}
		signature = low
	}
	block.Group, block.Member = s.keep(signature)
	s.blocks = append(s.blocks, block)
}
