package print

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"fsu/match"
	"fsu/scan"
)

// The formats themselves are held to ripgrep's by the parity test of fsu-grep.

var (
	sampleFile = &scan.File{Path: "drivers/net/ethernet/intel/e1000/e1000_main.c", Lines: 1, BinaryAt: -1}
	sampleLine = &scan.Line{
		Text:    []byte("\t\treturn e1000_setup_tx_resources(adapter, \"tx\");\n"),
		Number:  1234,
		Matches: []match.Span{{Start: 2, End: 8}},
	}
)

func sampleConfigs() map[string]Config {
	colors := DefaultColors()
	configs := map[string]Config{}
	for name, change := range map[string]func(*Config){
		"plain":    func(*Config) {},
		"numbered": func(c *Config) { c.LineNumber = true },
		"color":    func(c *Config) { c.LineNumber, c.Heading, c.Colors = true, true, &colors },
		"json":     func(c *Config) { c.LineNumber, c.Format = true, JSON },
	} {
		cfg := DefaultConfig()
		change(&cfg)
		configs[name] = cfg
	}
	return configs
}

func TestLinesAllocateNothing(t *testing.T) {
	for name, cfg := range sampleConfigs() {
		p := New(io.Discard, cfg, new(scan.Options))
		allocs := testing.AllocsPerRun(10, func() {
			for range 1000 {
				_ = p.Line(sampleFile, sampleLine)
				_ = p.File(sampleFile)
			}
		})
		if allocs > 0 {
			t.Errorf("%s: %v allocations for 1,000 files", name, allocs)
		}
	}
}

func BenchmarkLine(b *testing.B) {
	for name, cfg := range sampleConfigs() {
		b.Run(name, func(b *testing.B) {
			p := New(io.Discard, cfg, new(scan.Options))
			for b.Loop() {
				_ = p.Line(sampleFile, sampleLine)
			}
		})
	}
}

func TestJSONDataDecodesToItsBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text []byte
		for range rng.IntN(40) {
			if rng.IntN(4) == 0 {
				text = append(text, byte(rng.IntN(130)))
			} else {
				text = append(text, []string{"a", " ", "é", "#", "]"}[rng.IntN(5)]...)
			}
		}
		var got struct {
			Text  string
			Bytes []byte
		}
		encoded := appendData(nil, text)
		if err := json.Unmarshal(encoded, &got); err != nil || !bytes.Equal(append(got.Bytes, got.Text...), text) {
			t.Fatalf("%q became %s: %v", text, encoded, err)
		}
	}
}

func TestAppendEscaped(t *testing.T) {
	got := string(AppendEscaped(nil, "a\x1b[2J\n\x7f\u009b\x9b é\ufffd"))
	if want := `a\x1b[2J\x0a\x7f\xc2\x9b\x9b é` + "\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongLineKeepsItsPlace(t *testing.T) {
	var out bytes.Buffer
	p := New(&out, DefaultConfig(), new(scan.Options))
	long := strings.Repeat("x", 3*bufferSize)
	for _, text := range []string{"first\n", long + "\n", "last"} {
		_ = p.Line(&scan.File{Path: "f"}, &scan.Line{Text: []byte(text)})
	}
	if err := p.Finish(scan.Summary{}, 0); err != nil || out.String() != "f:first\nf:"+long+"\nf:last\n" {
		t.Errorf("got %.40q..., %v", out.String(), err)
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteErrorEndsTheSearch(t *testing.T) {
	for name, cfg := range sampleConfigs() {
		cfg.Buffering = EachLine
		if err := New(brokenWriter{}, cfg, new(scan.Options)).Line(sampleFile, sampleLine); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
