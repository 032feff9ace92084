package code

import (
	"bytes"

	"fsu/match/code/internal/lex"
)

// addHeadings reports each heading, with the section below it as its body.
func (f *File) addHeadings() {
	src := f.main.Src
	type section struct{ index, level int }
	var open []section
	textEnd := 0 // of the last line that is not blank
	closeFrom := func(level, end int) {
		for len(open) > 0 && open[len(open)-1].level >= level {
			f.defs[open[len(open)-1].index].End = end
			open = open[:len(open)-1]
		}
	}
	var closer []byte // of the code fence, comment or front matter that is open
	var title Definition
	paragraph, beforeParagraph := 0, 0 // its lines so far, and textEnd before them
	for at := lex.TextStart(src); at < len(src); {
		end := lex.LineEnd(src, at)
		start := lex.SkipBlanks(src, at)
		line := bytes.TrimRight(src[start:end], " \t\r")
		isIndented := start-at > 3 || src[at] == '\t'
		marks := 0
		if len(line) > 0 {
			marks = lex.RunLength(line, 0, len(line))
		}
		lines := paragraph
		paragraph = 0
		level, sectionEnd := 0, textEnd
		switch {
		case len(line) == 0:
		case closer != nil:
			if marks == len(line) && bytes.HasPrefix(line, closer) || closer[len(closer)-1] == '>' && bytes.Contains(line, closer) {
				closer = nil
			}
		case marks >= 3 && (line[0] == '~' || line[0] == '`' && bytes.IndexByte(line[marks:], '`') < 0),
			at == lex.TextStart(src) && string(line) == "---":
			closer = line[:marks]
		case lex.HasPrefix(line, "<!--") && !bytes.Contains(line, []byte("-->")):
			closer = []byte("-->")
		case isIndented:
			paragraph = 2 * lines
		case line[0] == '#' && marks <= 6 && lex.IsBlank(lex.ByteAt(line, marks)):
			name := lex.SkipBlanks(line, marks)
			text := line[name:]
			if bare := bytes.TrimRight(text, "#"); len(bare) > 0 && lex.IsBlank(bare[len(bare)-1]) {
				text = bytes.TrimRight(bare, " \t")
			}
			level = marks
			title = Definition{Name: string(text), NameStart: start + name, Start: start, headEnd: start + len(line)}
		case marks == len(line) && (line[0] == '=' || line[0] == '-'):
			if lines == 1 {
				level, sectionEnd = 1+bytes.Count(line[:1], []byte("-")), beforeParagraph
				title.Name = string(src[title.Start:title.headEnd])
			}
		case bytes.IndexByte([]byte("-*+>|<"), line[0]) >= 0 && (lex.IsBlank(lex.ByteAt(line, 1)) || line[0] == '<'):
			paragraph = 2 // a list, quotation or table is not a title
		default:
			paragraph, beforeParagraph = lines+1, textEnd
			title = Definition{NameStart: start, Start: start, headEnd: start + len(line)}
		}
		if level > 0 {
			closeFrom(level, sectionEnd)
			title.Kind, title.decorators, title.unscoped = Heading, title.Start, true
			open = append(open, section{len(f.defs), level})
			f.defs = append(f.defs, title)
		}
		paragraph = min(paragraph, 2)
		if len(line) > 0 {
			textEnd = start + len(line)
		}
		at = end + 1
	}
	closeFrom(1, textEnd)
	if closer != nil {
		f.fault = lex.Fault{Offset: textEnd, What: "a code fence or comment is not closed"}
	}
}
