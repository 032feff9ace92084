package code

import (
	"bytes"
	"fmt"
	"slices"

	"fsu/match/code/internal/lex"
)

// A Span replaces the bytes from Start to End with New. It converts to an
// edit.Span.
type Span struct {
	Start, End int
	New        []byte
}

// A DoubtError refuses a change to a definition whose extent is not certain.
type DoubtError struct {
	Name             string
	Line, EndLine    int
	Doubt, Signature string
}

func (e *DoubtError) Error() string {
	return fmt.Sprintf("%s (lines %d-%d: %s) cannot be changed by name, because %s; change it by its text or its lines",
		e.Name, e.Line, e.EndLine, e.Signature, e.Doubt)
}

// Certain returns a [*DoubtError] if the definition has a Doubt.
func (d *Definition) Certain() error {
	d.current()
	if d.Doubt == "" {
		return nil
	}
	return &DoubtError{d.QualifiedName(), d.StartLine, d.EndLine, d.Doubt, d.Signature()}
}

// Replace returns the span that puts text, a whole definition, in the place of
// d. The old doc comment stays unless text starts with a comment, and the old
// decorators stay unless it has some. Text is given the file's indentation and
// line endings. Blank text is a Delete.
func (d *Definition) Replace(text []byte) (Span, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return d.Delete()
	}
	if err := d.Certain(); err != nil {
		return Span{}, err
	}
	src := d.file.main.Src
	text, doc, hasDecorators, err := d.fit(text)
	if err != nil {
		return Span{}, err
	}
	span := Span{d.Start, d.End, text}
	switch {
	case doc > 0 && hasDecorators:
		span.Start = d.DocStart
	case doc > 0:
		span.Start, span.New = d.DocStart, slices.Concat(text[:doc], src[d.decorators:d.Start], text[doc:])
	case hasDecorators:
		span.Start = d.decorators
	}
	if d.End < len(src) && d.file.endsInLineComment(text) && !d.endsLine(d.End) {
		span.New = append(span.New, d.file.newline()...)
	}
	return span, nil
}

// Delete returns the span that removes d with its doc comment, its decorators
// and the blank lines on one side. A Python block that it would empty gets "pass",
// and JavaScript statements that would run together get a ";".
// In Java, C# and JavaScript it can take one variable out of "int a, b;", though
// that has a Doubt.
func (d *Definition) Delete() (Span, error) {
	src := d.current().main.Src
	if d.Doubt == doubtShared && d.item.end != 0 {
		return Span{Start: int(d.item.start), End: int(d.item.end)}, nil
	}
	if err := d.Certain(); err != nil {
		return Span{}, err
	}
	end := d.OuterEnd()
	switch {
	case d.lendsValue():
		return Span{}, &DoubtError{d.QualifiedName(), d.StartLine, d.EndLine, doubtLent, d.Signature()}
	case d.alone:
		return Span{d.DocStart, end, []byte("pass")}, nil
	case d.partsStatements():
		return Span{d.DocStart, end, []byte(";")}, nil
	}
	start, isFirst := lex.IndentBefore(src, d.DocStart)
	switch {
	case !d.endsLine(end):
		return Span{Start: d.DocStart, End: lex.SkipBlanks(src, end)}, nil
	case !isFirst:
		return Span{Start: start, End: end}, nil
	}
	end = min(lex.LineEnd(src, end)+1, len(src))
	above, below := blankLinesBefore(src, start), blankLinesAfter(src, end)
	isLast := below == len(src) || bytes.IndexByte([]byte("})]"), lex.ByteAt(src, lex.SkipBlanks(src, below))) >= 0
	lastAbove, _ := lex.IndentBefore(src, max(above-1, 0))
	isFirstInBlock := above <= lex.TextStart(src) || bytes.IndexByte([]byte("{(:"), lex.ByteAt(src, lastAbove-1)) >= 0
	// The wider gap stays, since it may part this group of definitions from another.
	switch {
	case isLast:
		start = above
	case isFirstInBlock && above == start, bytes.Count(src[above:start], []byte("\n")) >= bytes.Count(src[end:below], []byte("\n")):
		end = below
	default:
		start = above
	}
	return Span{Start: start, End: end}, nil
}

// lendsValue reports whether d is a Go constant whose value the next one repeats.
func (d *Definition) lendsValue() bool {
	s := &d.file.main
	next := s.TokenAfter(d.End)
	hasValue := s.TokenAfter(d.Start)+1 < next
	return d.keyword == "const" && hasValue && s.Kind(next) == lex.Name && (s.StartsLine(next+1) || s.Closes(next+1))
}

// partsStatements reports whether, without d, JavaScript would read the statement
// after it as more of the one before, as in "a = b" and "[c].map(f)".
func (d *Definition) partsStatements() bool {
	s := &d.file.main
	if s.lang.family != lex.FamilyScript || d.listed {
		return false
	}
	previous, next := s.TokenAfter(d.decorators)-1, s.TokenAfter(d.End)
	return s.MayEndLine(previous) && bytes.IndexByte([]byte("([`+-*/<"), lex.ByteAt(s.Src, s.Start(next))) >= 0 && !s.Is(next, "++") && !s.Is(next, "--")
}

// Text returns d as it should be written elsewhere: with its doc comment and
// decorators, not indented, and ending in a newline. To move a definition,
// Delete it and Insert its Text.
func (d *Definition) Text() ([]byte, error) {
	if err := d.Certain(); err != nil {
		return nil, err
	}
	f, src := d.file, d.file.main.Src
	keyword := ""
	if d.keyword != "" {
		keyword = d.keyword + " "
	}
	indent := f.indentAt(d.Start)
	text := slices.Concat(indent, src[d.DocStart:d.Start], []byte(keyword), src[d.Start:d.OuterEnd()], []byte(f.newline()))
	return f.main.lang.Reindent(text, string(indent), ""), nil
}

// InsertBefore returns the span that puts text above d and its doc comment, on
// lines of its own, with the file's indentation and line endings.
func (d *Definition) InsertBefore(text []byte) (Span, error) {
	text, gap, err := d.neighbour(text)
	if err != nil {
		return Span{}, err
	}
	if d.listed {
		text = d.file.withComma(text)
	}
	return Span{d.DocStart, d.DocStart, slices.Concat(text, gap)}, nil
}

// InsertAfter is InsertBefore for the place below d.
func (d *Definition) InsertAfter(text []byte) (Span, error) {
	text, gap, err := d.neighbour(text)
	if err != nil {
		return Span{}, err
	}
	f, src := d.file, d.file.main.Src
	end := d.OuterEnd()
	span := Span{Start: end, End: end}
	if d.listed && d.commaEnd() == d.End {
		span.Start, span.New = d.End, slices.Concat([]byte(","), src[d.End:end])
	} else if d.listed {
		text = f.withComma(text)
	}
	span.New = slices.Concat(span.New, gap, text)
	if !d.endsLine(end) {
		span.New = slices.Concat(span.New, []byte(f.newline()), f.indentAt(d.Start))
		span.End = lex.SkipBlanks(src, end)
	}
	return span, nil
}

// neighbour returns text as it should stand beside d, and what should part them.
func (d *Definition) neighbour(text []byte) (fitted, gap []byte, err error) {
	if err := d.Certain(); err != nil {
		return nil, nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil, fmt.Errorf("there is no text to insert beside %s", d.Name)
	}
	if text, _, _, err = d.fit(text); err != nil {
		return nil, nil, err
	}
	f, src := d.file, d.file.main.Src
	start, _ := lex.IndentBefore(src, d.DocStart)
	end := min(lex.LineEnd(src, d.End)+1, len(src))
	blank := max(bytes.Count(src[blankLinesBefore(src, start):start], []byte("\n")), bytes.Count(src[end:blankLinesAfter(src, end)], []byte("\n")))
	if d.DocLine < d.EndLine || bytes.IndexByte(text, '\n') >= 0 || d.Kind == Heading {
		blank = max(blank, 1)
	}
	return text, append(bytes.Repeat([]byte(f.newline()), 1+min(blank, 2)), f.indentAt(d.Start)...), nil
}

// fit returns text ready to start where d does. It also returns the length of
// the comments that lead it, and whether it has decorators.
func (d *Definition) fit(text []byte) (fitted []byte, doc int, hasDecorators bool, err error) {
	f, lang := d.file, d.file.main.lang
	text = toLF(text[lex.TextStart(text):])
	text = bytes.TrimRight(text[blankLinesAfter(text, 0):], " \t\r\n")
	from, to := text[:lex.SkipBlanks(text, 0)], f.indentAt(d.Start)
	if lang.family != lex.FamilyMarkdown {
		if !lang.isIndentedAfterFirstLine(text, to) {
			text = lang.Reindent(text, string(from), string(to))
		}
		text = text[lex.SkipBlanks(text, 0):]
	}
	text = bytes.ReplaceAll(text, []byte("\n"), []byte(f.newline()))

	var parsed File
	if err := parsed.Parse(lang, text); err != nil {
		return nil, 0, false, err
	}
	if lang.family == lex.FamilyMarkdown {
		return text, 0, false, nil
	}
	s := finder{stream: parsed.main}
	doc = min(s.Start(lex.Padding), parsed.side.Start(lex.Padding))
	hasDecorators = s.afterDecorators(lex.Padding, s.Limit()) > lex.Padding
	if last := s.Limit() - 1; d.listed && s.Kind(last) == ',' {
		text = slices.Delete(text, s.Start(last), s.End(last))
	}
	// Inside "const (...)" the keyword is already there.
	if d.keyword != "" && s.Is(lex.Padding, d.keyword) && s.Kind(lex.Padding+1) == lex.Name {
		text = slices.Delete(text, s.Start(lex.Padding), s.Start(lex.Padding+1))
	}
	return text, doc, hasDecorators, nil
}

// isIndentedAfterFirstLine reports whether text was copied from the middle of
// a line, so that only its first line lacks the indent.
func (l *Language) isIndentedAfterFirstLine(text, indent []byte) bool {
	last := text[bytes.LastIndexByte(text, '\n')+1:]
	if len(indent) == 0 || len(last) == len(text) || lex.IsBlank(text[0]) {
		return false
	}
	if l.family == lex.FamilyPython {
		second := text[lex.LineEnd(text, 0)+1:]
		rest, ok := bytes.CutPrefix(second, indent)
		return ok && (text[0] == '@' || text[0] == '#') && (lex.HasPrefix(rest, "def ") || lex.HasPrefix(rest, "async ") || lex.HasPrefix(rest, "@") || lex.HasPrefix(rest, "#"))
	}
	rest, ok := bytes.CutPrefix(last, indent)
	return ok && bytes.IndexByte([]byte("})]"), lex.ByteAt(rest, 0)) >= 0
}

// Reindent returns text with the indent from replaced by to on each line. Blank
// lines and the lines of a string stay as they are, and a line that has less
// than from loses what it has. A nil Language knows no strings.
func (l *Language) Reindent(text []byte, from, to string) []byte {
	var f File
	knowsStrings := f.Parse(l, text) == nil
	out := make([]byte, 0, len(text))
	at := 0
	for line := range bytes.Lines(text) {
		indent := lex.SkipBlanks(line, 0)
		isBlankLine := indent == len(line) || line[indent] == '\n'
		isDirective := knowsStrings && l.has(lex.Macros) && line[0] == '#'
		if isBlankLine || isDirective || knowsStrings && at > 0 && f.RegionAt(at-1) == String {
			out = append(out, line...)
		} else {
			out = append(append(out, to...), line[min(indent, len(from)):]...)
		}
		at += len(line)
	}
	return out
}

// indentAt returns the blanks that start the line which holds an offset.
func (f *File) indentAt(offset int) []byte {
	src := f.main.Src
	start := lex.TextStart(src)
	if line := f.Line(offset); line > 1 {
		start = int(f.newlines[line-2]) + 1
	}
	return bytes.TrimRight(src[start:lex.SkipBlanks(src, start)], "\r\f")
}

// endsLine reports whether only blanks follow an offset on its line.
func (d *Definition) endsLine(offset int) bool {
	src := d.file.main.Src
	at := lex.SkipBlanks(src, offset)
	return at == len(src) || src[at] == '\n'
}

// commaEnd returns the end of the comma after a member of an object, or End.
func (d *Definition) commaEnd() int {
	s := &d.file.main
	if i := s.TokenAfter(d.End); d.listed && s.Kind(i) == ',' {
		return s.End(i)
	}
	return d.End
}

// OuterEnd returns End, moved past what trails the definition and is about it:
// a comma, a comment that ends its last line, and in Python the comments that
// end its block.
func (d *Definition) OuterEnd() int {
	f, src := d.file, d.file.main.Src
	end := d.commaEnd()
	for _, comment := range f.tokens.Comments[f.commentAfter(end):] {
		start := int(comment.Start)
		gap := src[end:start]
		if len(bytes.TrimSpace(gap)) > 0 || !d.endsLine(int(comment.End)) {
			break
		}
		isInBlock := f.main.lang.family == lex.FamilyPython && len(f.indentAt(start)) > len(f.indentAt(d.Start))
		if bytes.IndexByte(gap, '\n') >= 0 && !isInBlock {
			break
		}
		end = int(comment.End)
	}
	return end
}

// codeEnd returns the end of the last token of text, and whether a line comment
// ends the text.
func (f *File) codeEnd(text []byte) (int, bool) {
	var parsed File
	if parsed.Parse(f.main.lang, text) != nil {
		return len(text), false
	}
	end := parsed.main.End(parsed.main.Limit() - 1)
	n := len(parsed.tokens.Comments)
	return end, n > 0 && int(parsed.tokens.Comments[n-1].Start) >= end && !lex.HasPrefix(text[parsed.tokens.Comments[n-1].Start:], "/*")
}

func (f *File) endsInLineComment(text []byte) bool {
	_, is := f.codeEnd(text)
	return is
}

func (f *File) withComma(text []byte) []byte {
	end, _ := f.codeEnd(text)
	return slices.Insert(text, end, ',')
}

// blankLinesBefore returns the start of the blank lines above the line that starts at start.
func blankLinesBefore(src []byte, start int) int {
	for start > lex.TextStart(src) {
		above, isBlankLine := lex.IndentBefore(src, start-1)
		if !isBlankLine {
			break
		}
		start = above
	}
	return start
}

// blankLinesAfter returns the end of the blank lines that start at start.
func blankLinesAfter(src []byte, start int) int {
	for {
		end := lex.SkipBlanks(src, start)
		if lex.ByteAt(src, end) != '\n' {
			return start
		}
		start = end + 1
	}
}
