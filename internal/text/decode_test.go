package text

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func TestPiecesDecodeAsTheWholeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var raw []byte
	for range 40_000 {
		raw = append(raw, []byte{byte(rng.Uint32()), byte(rng.Uint32()), 0x8f, 0x8e, 0xd8, '5', '\n', 0}[rng.IntN(8)])
		if rng.IntN(5000) == 0 {
			raw = append(raw, bytes.Repeat([]byte("plain \\~ text"), 700)...)
		}
	}
	for name, cuts := range map[string]bool{
		"utf-8": true, "latin1": true, "koi8-r": true, "shift_jis": true, "euc-jp": true, "euc-kr": true, "gbk": true,
		"gb18030": true, "big5": true, "utf-16le": true, "utf-16be": true, "iso-2022-jp": false,
	} {
		charset, _ := htmlindex.Get(name)
		want, _ := charset.NewDecoder().Bytes(raw)
		for _, terminator := range []byte{'\n', 0} {
			mark := CutMark(charset, terminator)
			if (mark != nil) != cuts {
				t.Fatalf("%s is cut at %q", name, mark)
			}
			var got bytes.Buffer
			for start, end := 0, 1; end <= len(raw); end++ {
				if end == len(raw) || cuts && end%len(mark) == 0 && bytes.HasSuffix(raw[:end], mark) {
					_, _ = io.Copy(&got, Decoding(charset, bytes.NewReader(raw[start:end])))
					start = end
				}
			}
			if !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%s, cut at %q, decodes differently", name, mark)
			}
		}
	}
}
