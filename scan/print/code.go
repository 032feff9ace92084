package print

import (
	"strings"

	"fsu/match/code"
	"fsu/scan"
)

// outlines prints the outline of each file.
type outlines struct{ *lines }

func newOutlines(b base, opts *scan.Options) outlines {
	p := outlines{newLines(b, opts)}
	opts.Detail, opts.Matches, opts.EveryFile = scan.Presence, false, false
	return p
}

func (p outlines) File(f *scan.File) error {
	if f.Outline == "" {
		return nil
	}
	p.found = true
	p.totals.add(f.Lines, int64(len(f.Definitions)))
	p.startFile(f.Path)
	for line := range strings.Lines(f.Outline) {
		p.separator(p.pathField(p.cfg.Separators.Match))
		p.str(strings.TrimSuffix(line, "\n"))
		p.endLine()
	}
	return p.err
}

// enterDefinition prints the signature of the definition that holds l, unless l
// shows its name or comes before that.
func (p *lines) enterDefinition(l *scan.Line) {
	d := l.Enclosing
	p.enclosing = d
	if d == nil || int64(d.NameStart) >= l.Offset {
		return
	}
	const mark = "=" // as in git grep
	next := p.pathField(mark)
	if p.cfg.LineNumber {
		p.number(next, p.ink.line, int64(d.Line))
		next = mark
	}
	p.separator(next)
	p.str(d.Signature)
	p.endLine()
}

// definitions prints a message for each of a file's definitions.
func (p *jsonLines) definitions(defs []scan.Definition) {
	for i := range defs {
		p.open(`{"type":"definition","data":{"path":`)
		p.byte(',')
		p.entry(&defs[i].Entry)
		p.close()
	}
}

// entry prints the members of an object that describes d.
func (p *jsonLines) entry(d *code.Entry) {
	p.str(`"kind":"` + d.Kind.String() + `"`)
	p.data(`,"name":`, []byte(d.Qualified))
	p.data(`,"signature":`, []byte(d.Signature))
	p.field(`,"line_number":`, int64(d.Line))
	p.field(`,"start_line":`, int64(d.StartLine))
	p.field(`,"end_line":`, int64(d.EndLine))
	p.field(`,"depth":`, int64(d.Depth))
}
