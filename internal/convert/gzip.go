package convert

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
)

// A gzipFile reads all the members of a file. Like gzip, and unlike Go's own
// reader, it allows the zeros with which tar and tapes pad one.
type gzipFile struct {
	io.Closer
	packed *bufio.Reader
	member gzip.Reader
}

func gunzip(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	g := &gzipFile{Closer: file, packed: bufio.NewReaderSize(file, 32<<10)}
	if err := g.nextMember(); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("cannot read as gzip: %w", err)
	}
	return g, nil
}

func (g *gzipFile) nextMember() error {
	for {
		c, err := g.packed.ReadByte()
		if err != nil {
			return err
		}
		if c != 0 {
			break
		}
	}
	_ = g.packed.UnreadByte() // cannot fail after ReadByte
	err := g.member.Reset(g.packed)
	g.member.Multistream(false)
	return err
}

func (g *gzipFile) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if err == io.EOF {
		err = g.nextMember()
	}
	return n, err
}
