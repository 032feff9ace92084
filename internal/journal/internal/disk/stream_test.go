package disk

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"fsu/edit"
)

// A failingWriter fails once it has taken so many bytes.
type failingWriter struct{ left int }

func (w *failingWriter) Write(p []byte) (int, error) {
	w.left -= len(p)
	if w.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestStreamPassesOnEveryByte(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for _, size := range []int{1, bufferSize - 1, bufferSize, bufferSize + 1, 2 * bufferSize, 3*bufferSize + 7} {
		data := make([]byte, size)
		_, _ = source.Read(data)
		fill := func(w io.Writer) (err error) {
			for rest := data; len(rest) > 0 && err == nil; {
				n := 1 + random.IntN(len(rest))
				if n%2 == 0 {
					_, err = w.Write(rest[:n])
				} else {
					_, err = io.CopyN(w, bytes.NewReader(rest), int64(n))
				}
				rest = rest[n:]
			}
			return err
		}
		var out bytes.Buffer
		sum, n, err := FillHashed(&out, fill)
		if err != nil || sum != edit.Sum(data) || n != int64(size) || !bytes.Equal(out.Bytes(), data) {
			t.Errorf("%d bytes came out as %d, %v", size, out.Len(), err)
		}
		for _, room := range []int{0, size / 2, size - 1} {
			_, _, err := FillHashed(&failingWriter{room}, fill)
			if !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("a failed write gives %v", err)
			}
		}
	}
}
