package edit

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
)

func applyRaw(raw string, charset encoding.Encoding, e Edit) (string, error) {
	doc, err := Decode([]byte(raw), charset)
	if err != nil {
		return "", err
	}
	spans, err := e.Spans(doc.Text)
	if err != nil {
		return "", err
	}
	spans, err = doc.Encode(spans)
	return string(Splice([]byte(raw), spans)), err
}

func TestEncodingsSurvive(t *testing.T) {
	for _, c := range []struct {
		raw     string
		charset encoding.Encoding
		edit    Edit
		want    string
	}{
		{"# gr\xfcn\nmax=4\n", nil, Replace{Old: "max=4", New: "max=5"}, "# gr\xfcn\nmax=5\n"},
		{"# gr\xfcn\nmax=4\n", nil, Replace{Old: "# gr\uFFFDn\nmax=4", New: "# gr\uFFFDn\nmax=5"}, "# gr\xfcn\nmax=5\n"},
		{"# gr\xfcn\nmax=4\n", nil, Lines{First: 1, Last: 1}, "max=4\n"},
		{"gr\xfcn\n", charmap.ISO8859_1, Replace{Old: "grün", New: "weiß"}, "wei\xdf\n"},
		{"\x83\x5c a\n", japanese.ShiftJIS, Replace{Old: "a", New: "表"}, "\x83\x5c \x95\x5c\n"},
		{"\xef\xbb\xbfa\nb\n", nil, Lines{First: 1, Last: 1, New: "é"}, "\xef\xbb\xbfé\nb\n"},
		{"\xff\xfe\x00\xd8a\x00\r\x00\n\x00", nil, Replace{Old: "a", New: "b\n😀"}, "\xff\xfe\x00\xd8b\x00\r\x00\n\x00\x3d\xd8\x00\xde\r\x00\n\x00"},
		{"\xfe\xff\x00a\x00", nil, Replace{Old: "a", New: "é"}, "\xfe\xff\x00\xe9\x00"},
		{"\uFFFD a", nil, Replace{Old: "a", New: "\uFFFD"}, "\uFFFD \uFFFD"},
	} {
		if got, err := applyRaw(c.raw, c.charset, c.edit); err != nil || got != c.want {
			t.Errorf("%+v on %q = %q, %v; want %q", c.edit, c.raw, got, err, c.want)
		}
	}
}

func TestLossyWritesAreRefused(t *testing.T) {
	if _, err := applyRaw("\xfc a", nil, Replace{Old: "a", New: "é"}); !errors.Is(err, ErrMixesEncodings) {
		t.Errorf("UTF-8 into Latin-1: %v", err)
	}
	if _, err := applyRaw("a\xfc b\xe9", nil, Replace{Old: "a\uFFFD b\uFFFD", New: "b\uFFFD a\uFFFD"}); !errors.Is(err, ErrDestroysBytes) {
		t.Errorf("moving undecoded bytes: %v", err)
	}
	if _, err := applyRaw("a", charmap.ISO8859_1, Replace{Old: "a", New: "b€"}); err == nil || !strings.Contains(err.Error(), "U+20AC") {
		t.Errorf("a character that the charset lacks: %v", err)
	}
}

func TestBytesOutsideTheEditNeverChange(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	followsHighByte := regexp.MustCompile(`[^\x00-\x7f]OLD`)
	for _, enc := range []struct {
		mark, old, now string
		pieces         []string
	}{
		{"x", "OLD", "new!", []string{"a", "\xfc", "é", "\xf0\x9f", "\r\n", "\n", "\x00", "\uFFFD"}},
		{"\xff\xfe", "O\x00L\x00D\x00", "n\x00e\x00w\x00!\x00", []string{"a\x00", "\x00\xd8", "\x00\xdc", "\xfd\xff", "\n\x00", "\xff\xfe"}},
	} {
		noise := func() (s string) {
			for range rng.IntN(12) {
				s += enc.pieces[rng.IntN(len(enc.pieces))]
			}
			return s
		}
		for range 3000 {
			parts := []string{enc.mark + noise(), noise(), noise()}
			raw, want := strings.Join(parts, enc.old), strings.Join(parts, enc.now)
			got, err := applyRaw(raw, nil, Replace{Old: "OLD", New: "new!", Which: all})
			if errors.Is(err, ErrSplitsCharacter) && enc.mark == "x" && followsHighByte.MatchString(raw) {
				continue
			}
			if err != nil || got != want {
				t.Fatalf("%q became %q, %v; want %q", raw, got, err, want)
			}
		}
	}
}

func TestPatternsSeeInvalidBytesAsASearchDoes(t *testing.T) {
	const old = "a\xfc b gr\xf6\xdfe gr\n"
	for _, c := range []struct {
		edit Edit
		want string
		err  error
	}{
		{Regex{Pattern: `a. b|gr$`, Replacement: "x", Which: all}, "a\xfc b gr\xf6\xdfe x\n", nil},
		{Regex{Pattern: `(a(?-u:.)) (b)`, Replacement: "$2 $1"}, "b a\xfc gr\xf6\xdfe gr\n", nil},
		{Replace{Old: "gr", New: "x", WholeWord: true}, "a\xfc b gr\xf6\xdfe x\n", nil},
		{Regex{Pattern: `a(?-u:.) `, Replacement: "a\uFFFD "}, "", ErrDestroysBytes},
		{Regex{Pattern: `b`, Replacement: "é"}, "", ErrMixesEncodings},
	} {
		doc, _ := Decode([]byte(old), nil)
		doc.PrepareFor(c.edit)
		spans, err := c.edit.Spans(doc.Text)
		if err == nil {
			spans, err = doc.Encode(spans)
		}
		if got := Splice([]byte(old), spans); !errors.Is(err, c.err) || err == nil && string(got) != c.want {
			t.Errorf("%+v: got %q, %v; want %q, %v", c.edit, got, err, c.want, c.err)
		}
	}
}
