package print

import (
	"encoding/base64"
	"time"
	"unicode/utf8"

	"fsu/scan"
)

// jsonLines prints ripgrep's JSON Lines messages, with its order of keys.
type jsonLines struct {
	base
	// The file being printed.
	started   bool
	startedAt time.Time
	startByte int64
	path      []byte // encoded
}

func newJSON(b base, opts *scan.Options) *jsonLines {
	opts.Detail = scan.Lines
	if opts.Outline {
		opts.Detail = scan.Presence
	} else if b.cfg.Quiet {
		opts.Detail = scan.Counts
	}
	opts.LineNumbers = b.cfg.LineNumber
	opts.Matches = true
	opts.EveryFile = opts.Passthru
	return &jsonLines{base: b}
}

func (p *jsonLines) begin(path string) {
	p.started, p.startedAt, p.startByte = true, time.Now(), p.count()
	p.path = appendData(p.path[:0], []byte(path))
	p.open(`{"type":"begin","data":{"path":`)
	p.close()
}

func (p *jsonLines) open(head string) { p.buf = append(append(p.buf, head...), p.path...) }

func (p *jsonLines) close() {
	p.str("}}\n")
	p.lineDone()
}

func (p *jsonLines) Line(f *scan.File, l *scan.Line) error {
	if !p.started {
		p.begin(f.Path)
	}
	if l.Context {
		p.open(`{"type":"context","data":{"path":`)
	} else {
		p.open(`{"type":"match","data":{"path":`)
	}
	p.data(`,"lines":`, l.Text)
	if p.cfg.LineNumber {
		p.field(`,"line_number":`, l.Number)
	} else {
		p.str(`,"line_number":null`)
	}
	p.field(`,"absolute_offset":`, l.Offset)
	p.str(`,"submatches":[`)
	for i, m := range l.Matches {
		if i > 0 {
			p.byte(',')
		}
		p.data(`{"match":`, l.Text[m.Start:m.End])
		if p.replacing {
			p.data(`,"replacement":`, l.Replacements[i])
		}
		p.field(`,"start":`, int64(m.Start))
		p.field(`,"end":`, int64(m.End))
		p.byte('}')
		p.midLine()
	}
	p.byte(']')
	if l.Enclosing != nil {
		p.str(`,"enclosing":{`)
		p.entry(l.Enclosing)
		p.byte('}')
	}
	p.close()
	return p.err
}

func (p *jsonLines) File(f *scan.File) error {
	p.found = p.found || f.Lines > 0
	if p.cfg.Quiet {
		p.totals.add(f.Lines, countedMatches(f))
		return nil
	}
	p.totals.add(f.Lines, f.Matches)
	if !p.started && f.Lines == 0 {
		return nil
	}
	if !p.started {
		p.begin(f.Path)
	}
	p.definitions(f.Definitions)
	p.started = false
	printed := p.count() - p.startByte
	p.totals.printed += printed

	p.open(`{"type":"end","data":{"path":`)
	if f.BinaryAt >= 0 {
		p.field(`,"binary_offset":`, f.BinaryAt)
	} else {
		p.str(`,"binary_offset":null`)
	}
	elapsed := time.Since(p.startedAt)
	p.field(`,"stats":{"elapsed":{"secs":`, int64(elapsed/time.Second))
	p.field(`,"nanos":`, int64(elapsed%time.Second))
	p.buf = appendSeconds(append(p.buf, `,"human":"`...), elapsed)
	p.field(`s"},"searches":1,"searches_with_match":`, min(f.Lines, 1))
	p.field(`,"bytes_searched":`, f.Bytes)
	p.field(`,"bytes_printed":`, printed)
	p.field(`,"matched_lines":`, f.Lines)
	p.field(`,"matches":`, f.Matches)
	p.byte('}')
	p.close()
	return p.err
}

func (p *jsonLines) Finish(sum scan.Summary, elapsed time.Duration) error {
	t := &p.totals
	t.close(sum, elapsed)
	p.duration(`{"data":{"elapsed_total":`, elapsed)
	p.field(`,"stats":{"bytes_printed":`, t.printed)
	p.field(`,"bytes_searched":`, t.searched)
	p.duration(`,"elapsed":`, elapsed)
	p.field(`,"matched_lines":`, t.lines)
	p.field(`,"matches":`, t.matches)
	p.field(`,"searches":`, t.files)
	p.field(`,"searches_with_match":`, t.matched)
	p.str(`}},"type":"summary"}` + "\n")
	return p.write()
}

func (p *jsonLines) duration(key string, d time.Duration) {
	p.str(key)
	p.buf = appendSeconds(append(p.buf, `{"human":"`...), d)
	p.field(`s","nanos":`, int64(d%time.Second))
	p.field(`,"secs":`, int64(d/time.Second))
	p.byte('}')
}

func (p *jsonLines) field(key string, n int64) {
	p.str(key)
	p.int(n)
}

func (p *jsonLines) data(key string, text []byte) {
	p.buf = appendData(append(p.buf, key...), text)
}

// appendData appends text as an object that holds a string or, if it is not
// UTF-8, its base64 form.
func appendData(buf, text []byte) []byte {
	if !utf8.Valid(text) {
		buf = base64.StdEncoding.AppendEncode(append(buf, `{"bytes":"`...), text)
		return append(buf, `"}`...)
	}
	buf = append(buf, `{"text":"`...)
	done := 0
	for i, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			buf = appendJSONEscape(append(buf, text[done:i]...), c)
			done = i + 1
		}
	}
	return append(append(buf, text[done:]...), `"}`...)
}

func appendJSONEscape(buf []byte, c byte) []byte {
	switch c {
	case '"', '\\':
	case '\n':
		c = 'n'
	case '\t':
		c = 't'
	case '\r':
		c = 'r'
	case '\f':
		c = 'f'
	case '\b':
		c = 'b'
	default:
		return append(buf, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
	}
	return append(buf, '\\', c)
}
