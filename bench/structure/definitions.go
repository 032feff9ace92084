package main

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fsu/match/code"
)

type tally struct {
	files, unsound, bytes, outline int
	expected, reported, found      int
	confirmed                      int // by a second oracle alone
	cuts, refused, wrong           int
}

func measureDefinitions(c corpus) error {
	sources, err := c.sample()
	if err != nil {
		return err
	}
	oracle, err := askOracle(c.kind, sources)
	if err != nil {
		return err
	}
	var second answers
	if c.kind == "C++" {
		if second, err = askAstGrep(cppRules, sources); err != nil {
			return err
		}
	}
	var t tally
	var f code.File
	for _, s := range sources {
		want := oracle[s.path]
		if slices.ContainsFunc(want, func(e expected) bool { return e.name == invalidFile }) {
			continue
		}
		if err := f.Parse(s.lang, s.text); err != nil {
			return err
		}
		if err := t.add(s, &f, want, second[s.path]); err != nil {
			return err
		}
	}
	fmt.Printf("%-10s %d files (%d called unsound), %d definitions: found %s, right %s; %d cuts: %d wrong, %s refused; outline %s of the bytes\n",
		c.kind, t.files, t.unsound, t.expected, percent(t.found, t.expected), percent(t.found+t.confirmed, t.reported),
		t.cuts, t.wrong, percent(t.refused, t.cuts), percent(t.outline, t.bytes))
	return nil
}

func (t *tally) add(s source, f *code.File, want, second []expected) error {
	t.files++
	t.bytes += len(s.text)
	if err := f.Check(); err != nil {
		t.unsound++
		note("unsound", s.path, 0, err)
	}
	lines := bytes.Split(s.text, []byte("\n"))
	var bare []byte
	if s.lang.String() == "C" || s.lang.String() == "C++" {
		bare = directiveLines.ReplaceAllFunc(slashComments.ReplaceAllFunc(s.text, blank), blank)
	}
	taken := make([]bool, len(want))
	defs := f.Definitions()
	for i := range defs {
		d := &defs[i]
		t.outline += d.Depth + len(fmt.Sprintf("%d-%d %s\n", d.StartLine, d.EndLine, d.Signature()))
		if !s.lang.MayDefine(lines[d.Line-1], d.Name) {
			return fmt.Errorf("%s:%d: MayDefine misses %s", s.path, d.Line, d.Name)
		}
		// No oracle names an impl block.
		if d.Kind == code.Impl || slices.ContainsFunc(want, func(e expected) bool { return e.name == opaque && e.holds(d.NameStart) }) {
			continue
		}
		t.reported++
		match := -1
		for j, e := range want {
			if !taken[j] && e.describes(d) && (match < 0 || e.start > want[match].start && e.start <= d.Start) {
				match = j
			}
		}
		if match < 0 && slices.ContainsFunc(second, func(e expected) bool { return e.describes(d) }) {
			t.confirmed++
			continue
		}
		if match < 0 {
			note("extra", s.path, d.Line, d.Kind, d.Name, "|", d.Signature())
			continue
		}
		taken[match] = true
		t.found++
		t.cut(s, f, d, want[match], want, bare)
	}
	for j, e := range want {
		if e.name == opaque {
			continue
		}
		t.expected++
		if line := max(e.line, f.Line(e.start)); !taken[j] {
			note("missed", s.path, line, e.name, "|", fmt.Sprintf("%.120s", bytes.TrimSpace(lines[min(line, len(lines))-1])))
		}
	}
	return nil
}

func (e expected) holds(offset int) bool { return e.start <= offset && offset < e.end }

func (e expected) describes(d *code.Definition) bool {
	if e.line != 0 && e.line != d.Line || e.end != 0 && !e.holds(d.NameStart) {
		return false
	}
	bare := strings.NewReplacer(" ", "", "~", "")
	return e.name == anyName || bare.Replace(e.name) == bare.Replace(d.Name)
}

// cut deletes a definition that its name alone picks out, and judges the span.
func (t *tally) cut(s source, f *code.File, d *code.Definition, e expected, all []expected, bare []byte) {
	if picked, _ := f.Resolve(d.QualifiedName()); picked != d {
		return
	}
	t.cuts++
	span, err := d.Delete()
	if err != nil {
		t.refused++
		note("refused", s.path, d.Line, d.Name, "|", d.Doubt)
		return
	}
	var isRight bool
	if d.Doubt != "" {
		// One variable of several goes, with one comma.
		rest := bytes.TrimRight(s.text[d.NameStart:e.end], ",;")
		before, after, ok := bytes.Cut(s.text[span.Start:span.End], rest)
		isRight = ok && string(bytes.TrimSpace(slices.Concat(before, after))) == "," || s.lang.String() == "C#" && e.holds(span.Start) && e.holds(span.End)
	} else if e.end != 0 {
		isRight = cutsBytes(s, span, e)
	} else {
		isRight = cutsLines(s, d, span, e, all, bare)
	}
	if !isRight {
		t.wrong++
		note("wrong", s.path, d.Line, d.Name, "lines", d.StartLine, d.EndLine, "oracle", f.Line(e.start), max(e.endLine, f.Line(e.end)), strconv.Quote(d.Signature()))
	}
}

var (
	slashComments = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	hashComments  = regexp.MustCompile(`#[^\n]*`)
	// Tree-sitter puts a Rust item's attributes outside it.
	rustAttributes = regexp.MustCompile(`(?s)^(#\[.*\])?$`)
	strayAttribute = regexp.MustCompile(`(^|\n)\s*#\[[^\n]*\]$`)
	directiveLines = regexp.MustCompile(`(?m)^[ \t]*#(.*\\\r?\n)*.*`)
)

func withoutComments(s source, text []byte) []byte {
	if s.lang.String() == "Python" {
		return bytes.TrimSpace(hashComments.ReplaceAll(text, nil))
	}
	return bytes.TrimSpace(slashComments.ReplaceAll(text, nil))
}

// cutsBytes reports whether a span holds a definition, and no other code.
func cutsBytes(s source, span code.Span, e expected) bool {
	if span.Start > e.start || span.End < e.end {
		return false
	}
	before, after := withoutComments(s, s.text[span.Start:e.start]), withoutComments(s, s.text[e.end:span.End])
	if s.lang.String() == "Rust" {
		before = rustAttributes.ReplaceAll(before, nil)
		if strayAttribute.Match(bytes.TrimSpace(s.text[max(0, span.Start-200):span.Start])) {
			return false
		}
	}
	return len(before) == 0 && len(bytes.Trim(after, ";,")) == 0
}

// cutsLines is for Ctags, which gives a last line and no start. The span must
// end on that line, hold no tag from before its own, and leave no part of a
// statement above it. bare is the text with its comments and directives blanked.
func cutsLines(s source, d *code.Definition, span code.Span, e expected, all []expected, bare []byte) bool {
	last := 1 + bytes.Count(bytes.TrimRight(s.text[:span.End], " \t\r\n"), []byte("\n"))
	if e.endLine != 0 && e.endLine != last && e.endLine != d.EndLine && len(bytes.Trim(withoutComments(s, between(s.text, e.endLine, d.EndLine)), "; \t\r\n\\")) > 0 {
		return false
	}
	if d.Kind == code.Macro {
		return true
	}
	holdsEarlier := func(other expected) bool {
		return other.line >= d.DocLine && other.line < e.line && other.endLine != 0 && other.endLine < e.line
	}
	// The name of a typedef comes after the types inside it.
	if d.Kind != code.Type && d.Kind != code.Variable && slices.ContainsFunc(all, holdsEarlier) {
		return false
	}
	above := bytes.TrimSpace(bare[:span.Start])
	if len(above) == 0 || bytes.IndexByte([]byte(";{}:"), above[len(above)-1]) >= 0 {
		return true
	}
	return d.DocLine > 1 && len(bytes.TrimSpace(between(s.text, d.DocLine-2, d.DocLine-1))) == 0
}

// blank returns a space for each byte of text but its newlines.
func blank(text []byte) []byte {
	spaces := bytes.Repeat([]byte(" "), len(text))
	for i, c := range text {
		if c == '\n' {
			spaces[i] = c
		}
	}
	return spaces
}

// between returns the lines after the lower of two, up to the higher.
func between(text []byte, a, b int) []byte {
	lines := bytes.SplitAfter(text, []byte("\n"))
	return bytes.Join(lines[min(a, b, len(lines)):min(max(a, b), len(lines))], nil)
}
