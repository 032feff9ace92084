package scan

import (
	"io"

	"golang.org/x/text/encoding"

	"fsu/internal/text"
	"fsu/match"
	"fsu/scan/index"
	"fsu/scan/walk"
)

// A Request describes one search.
type Request struct {
	// Pattern is what to look for. With none, no file is opened and the sink
	// gets a File call for each file in scope.
	Pattern *match.Pattern
	Scope   walk.Scope
	Options
	// Index, if set, lets the search skip files. It never changes the results.
	Index index.Source
	// Workers is the number of goroutines; zero means one for each processor.
	Workers int
	// Convert, if set, may return a stream to search in place of the file at
	// path, such as its decompressed form, or nil to search the file itself.
	// It is called from several goroutines. An error from the stream's Close
	// is reported as a problem with that file.
	Convert func(path string) (io.ReadCloser, error)
}

// Options say how each file is searched and what the sink hears of it.
type Options struct {
	Detail Detail
	// Invert selects the lines that do not match.
	Invert bool
	// Before and After are the lines of context round each selected line.
	Before, After int
	// Passthru reports every line that is not selected as context.
	Passthru bool
	// MaxCount, if positive, ends a file after that many selected lines and
	// the context that follows them.
	MaxCount int64
	// StopOnNonMatch ends a file at the first unselected line after a selected one.
	StopOnNonMatch bool
	// LineNumbers fills in Line.Number.
	LineNumbers bool
	// Matches fills in Line.Matches and File.Matches.
	Matches bool
	// MaxMatches, if positive, limits Line.Matches to that many of the matches
	// that start on each line, which bounds the memory that a very long one
	// takes. File.Matches still counts them all.
	MaxMatches int
	// Replace, if set, fills in Line.Replacements. It implies Matches.
	Replace *match.Template
	// EveryFile reports the files in which nothing was selected too.
	EveryFile bool
	// Binary applies to the files that a walk finds, NamedBinary to the files
	// and streams that are roots.
	Binary, NamedBinary Binary
	// KeepBOM searches a byte order mark and what follows it as plain bytes.
	// Otherwise the mark is dropped and UTF-16 is searched as UTF-8.
	KeepBOM bool
	// Charset, if set, is the encoding of the files with no byte order mark.
	Charset encoding.Encoding
	// KeepUTF8 exempts from Charset the files that are valid UTF-8 and more than ASCII.
	KeepUTF8 bool
	Structure
}

// Replaces reports whether Line.Replacements is filled in.
func (o *Options) Replaces() bool { return o.Replace != nil || o.Rewrite != nil }

// Detail is how much a search finds out about each file.
type Detail uint8

const (
	// Lines reports each selected line and its context.
	Lines Detail = iota
	// Counts reports only the totals of each file.
	Counts
	// Presence ends each file at its first selected line, and reports no lines.
	Presence
)

// Binary says what a NUL byte in a file means. Each policy depends on the
// file's bytes alone, never on how they were read.
type Binary uint8

const (
	// BinarySkip selects nothing in a file that holds a NUL anywhere.
	BinarySkip Binary = iota
	// BinaryStop ends a file before the line that holds its first NUL, or at
	// its start if that NUL lies within BinaryProbe bytes.
	BinaryStop
	// BinaryHide reports lines as BinaryStop does, then goes on counting
	// without reporting them, taking each NUL for a line end. With the Lines
	// detail it stops at the first such hidden line.
	BinaryHide
	// BinaryShow is BinaryHide, except that it reports every line.
	BinaryShow
	// BinaryAsText gives NUL no meaning.
	BinaryAsText
)

// BinaryProbe is the length of the head of a file in which a NUL makes all of
// it binary. It is the size of ripgrep's first read.
const BinaryProbe = 64 << 10

// ends reports whether a NUL ends the search of its file.
func (b Binary) ends() bool { return b == BinarySkip || b == BinaryStop }

// dropsFile reports whether a first NUL at that offset leaves a file with no result.
func (b Binary) dropsFile(nul int64) bool {
	return b == BinarySkip || b == BinaryStop && nul < BinaryProbe
}

// normalized returns the options with those that have no effect cleared, and
// those that others imply set.
func (o Options) normalized(pattern *match.Pattern) *Options {
	o.Matches = o.Matches || o.Replaces()
	if o.Detail != Lines {
		o.Before, o.After, o.Passthru, o.LineNumbers = 0, 0, false, false
	}
	if o.Passthru {
		o.Before, o.After = 0, 0
	}
	if pattern == nil {
		o.EveryFile = true
	} else if pattern.Terminator() == 0 {
		o.Binary, o.NamedBinary = BinaryAsText, BinaryAsText
	}
	return &o
}

func (o *Options) hasContext() bool { return o.Before > 0 || o.After > 0 || o.Passthru }

// inOrder reports whether a block's result depends on the selections before it.
func (o *Options) inOrder() bool { return o.MaxCount > 0 || o.StopOnNonMatch }

// charset returns the encoding of a file that starts with bom, which is nil if
// it is searched as it is, and what a NUL in its text means.
func (o *Options) charset(bom text.BOM, binary Binary) (encoding.Encoding, Binary) {
	if bom.IsUTF16() && binary == BinarySkip {
		binary = BinaryAsText
	}
	return bom.Charset(o.Charset), binary
}

func (o *Options) binary(named bool) Binary {
	if named {
		return o.NamedBinary
	}
	return o.Binary
}
