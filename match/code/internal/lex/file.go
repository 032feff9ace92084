// Package lex turns source text into tokens, in one pass, with the brackets
// paired and the comments and preprocessor lines set apart. It never fails, and
// its time is in proportion to the text.
package lex

// A File is a tokenized text. The zero value is ready for Read, and keeps its
// buffers from one text to the next.
type File struct {
	Comments []Extent // of bytes
	Defines  []Extent // of the tokens of each #define, in the side stream

	main, side lexer
	arms       []arm
}

// An Extent is the offsets or indexes from Start up to End.
type Extent struct{ Start, End int32 }

// A Fault is the first thing in a text that is not closed, or that closes nothing.
type Fault struct {
	Offset int
	What   string // empty if there is none
}

// Read tokenizes src from offset start. It returns the code, and the side stream that
// holds the preprocessor lines. Both are good until the next Read. Markdown has no tokens.
func (f *File) Read(syntax Syntax, src []byte, start int) (main, side Stream, fault Fault) {
	f.Comments, f.Defines, f.arms = f.Comments[:0], f.Defines[:0], f.arms[:0]
	f.main.reset(syntax, src, &f.Comments)
	f.side.reset(syntax, src, &f.Comments)
	if syntax.Family != FamilyMarkdown {
		f.tokenize(start)
	}
	f.main.finish()
	f.side.finish()
	return f.main.Stream, f.side.Stream, f.main.fault
}
