package scan

import (
	"errors"

	"fsu/match"
	"fsu/match/code"
)

// A Sink receives the results of a search. Its methods are called one at a
// time, in path order and then line order, though not always from the same
// goroutine. Their arguments are valid only during the call. An error from any
// of them ends the search, and Search returns it unless it is ErrStop; but see
// ErrCountRest.
type Sink interface {
	// Line receives a selected line or a line of context. Only the Path and
	// Named fields of file are final.
	Line(file *File, line *Line) error
	// File follows the lines of a file, with its totals.
	File(file *File) error
	// Problem receives what could not be read; the search goes on. It is an
	// *fs.PathError unless it comes from the ignore rules or is a symlink loop.
	Problem(err error) error
	// Flush says that the next result may be some time away, so that what the
	// sink has buffered should be written.
	Flush() error
}

// A Drafter is a Sink that lets the workers do most of its work, such as
// formatting, which would otherwise be done by one at a time.
type Drafter interface {
	Sink
	// NewDraft returns an empty draft, or nil to have none. It is called from
	// several goroutines.
	NewDraft() Draft
}

// A Draft stands in for its sink for a run of whole files, before their turn.
// If it fails, it is dropped and the sink hears of those files itself.
type Draft interface {
	// Sink hears only of lines and files, and may not keep even their paths.
	Sink
	// Size returns the memory that the draft holds.
	Size() int
	// Commit leaves the sink as if it had heard what the draft has, and empties
	// the draft for reuse. It is called in turn, like the sink's own methods.
	Commit() error
}

// ErrStop is returned by a sink that has heard enough.
var ErrStop = errors.New("search stopped by its sink")

// ErrCountRest is returned by the Line method of a sink that wants no more
// lines. The search goes on, more cheaply, and File gets the same totals as it
// would have. Lines that a [Draft] has already heard are not taken back.
var ErrCountRest = errors.New("the sink wants no more lines")

// A File is one searched file.
type File struct {
	Path string
	// Named is set for a file or stream that the user named as a root.
	Named bool
	// Lines counts the selected lines, hidden ones included.
	Lines int64
	// Hits counts the Line values selected. It is less than Lines only when
	// matches span lines.
	Hits int64
	// Matches counts the matches in the selected lines, if asked for.
	Matches int64
	// Hidden counts the lines selected in the binary part under BinaryHide.
	Hidden int64
	// Bytes is how much text was searched.
	Bytes int64
	// BinaryAt is the offset of the first NUL, or -1 if none was met.
	BinaryAt int64
	// Definitions and Outline are those that Options.Structure asks for, if a
	// line was selected.
	Definitions []Definition
	Outline     string
}

// A Line is one line of a file or, for matches that span lines, the run of
// whole lines that they touch.
type Line struct {
	// Text includes the terminator, if the file has one there.
	Text []byte
	// Number counts from 1; it is 0 unless asked for.
	Number int64
	// Offset is where Text starts in the searched text, which is UTF-8 and has
	// no byte order mark.
	Offset int64
	// Context is set on a line that was not selected.
	Context bool
	// Gap is set if lines were left out since the last one reported of this file.
	Gap bool
	// Matches are those within Text, if asked for. Under Invert it is the
	// context that has them.
	Matches []match.Span
	// Replacements holds Options.Replace, if set, expanded for each match.
	Replacements [][]byte
	// Enclosing is the innermost definition that holds the start of Text, if asked
	// for. A sink may keep it. Successive lines of one definition share the pointer.
	Enclosing *code.Entry
}

// A Summary holds the totals of a search.
type Summary struct {
	// Files counts the files in scope, and Bytes the text in those searched.
	Files, Bytes int64
	// Binary counts the files skipped or cut short for a NUL.
	Binary int64
	// Ignored counts the files and directories that ignore rules left out.
	Ignored int64
	// Worktrees counts the linked work trees that the scope left out.
	Worktrees int64
	// UnknownLanguage counts the files that may match, and that a search by
	// structure could not read.
	UnknownLanguage int64
	// Problems counts the calls of Sink.Problem.
	Problems int64
}
