// Package print holds the sinks that write a search's results in ripgrep's
// formats: lines, counts, paths and JSON Lines.
//
// Each printer appends to one reused buffer and allocates nothing for a line.
// Its drafts let the workers of a search share the formatting of whole files.
package print

import (
	"io"
	"time"

	"fsu/scan"
)

// A Format is what a printer reports.
type Format uint8

const (
	// Lines prints the selected lines and their context.
	Lines Format = iota
	// JSON prints the same as JSON Lines, followed by totals.
	JSON
	// Count prints the number of selected lines in each file.
	Count
	// CountMatches prints the number of matches in each file.
	CountMatches
	// FilesWithMatches prints the paths of the files that match.
	FilesWithMatches
	// FilesWithoutMatch prints the paths of the files that do not.
	FilesWithoutMatch
	// Files prints the path of every file. It suits a search with no pattern.
	Files
)

// A Terminator is what ends a line, in the files and in the output.
type Terminator uint8

// The line terminators.
const (
	LF Terminator = iota
	CRLF
	NUL
)

func (t Terminator) String() string { return [...]string{"\n", "\r\n", "\x00"}[t] }

// last returns the byte at which a line ends.
func (t Terminator) last() byte {
	if t == NUL {
		return 0
	}
	return '\n'
}

// Buffering says when output is written.
type Buffering uint8

const (
	// WhenIdle writes when the buffer is full or the search has to wait.
	WhenIdle Buffering = iota
	// EachLine writes every line at once.
	EachLine
	// WhenFull writes only when the buffer is full.
	WhenFull
)

// Separators are the text between the parts of the Lines format.
type Separators struct {
	// Match and Context follow the fields that precede a line of that kind.
	Match, Context string
	// Gap is the line between runs of context, unless NoGap is set.
	Gap   string
	NoGap bool
}

// A Config says how results are printed. Start from DefaultConfig.
type Config struct {
	Format Format
	// Quiet prints no results and, unless totals are wanted, ends the search
	// at the first.
	Quiet bool
	// Stats prints totals at the end.
	Stats bool

	// WithPath prints the path with each line or count, and Heading prints it
	// once above the file's lines instead.
	WithPath, Heading bool
	// LineNumber, Column and ByteOffset add those fields to each line.
	LineNumber, Column, ByteOffset bool
	// OnlyMatching prints each match alone; PerMatch repeats its line for each.
	OnlyMatching, PerMatch bool
	// Trim drops the white space that starts a line.
	Trim bool
	// MaxColumns, if positive, replaces a line of more bytes than that with a
	// note, or with its start under Preview.
	MaxColumns int
	Preview    bool
	// IncludeZero prints counts of zero too.
	IncludeZero bool

	// Multiline says that the pattern can match a line terminator.
	Multiline  bool
	Terminator Terminator
	Separators Separators
	// NullAfterPath follows each path with a NUL.
	NullAfterPath bool
	// PathSeparator, if set, replaces the separators in paths.
	PathSeparator string
	// EscapePaths spells out the control characters in paths, for a terminal.
	EscapePaths bool

	// Colors, if set, turns on colour, and with it Hyperlink.
	Colors    *Colors
	Hyperlink Hyperlink
	Buffering Buffering

	// OnProblem, if set, receives what the search could not read.
	OnProblem func(error)
}

// DefaultConfig returns the settings for plain lines with their paths.
func DefaultConfig() Config {
	return Config{WithPath: true, Separators: Separators{Match: ":", Context: "-", Gap: "--"}}
}

// A Printer is a sink that writes results.
type Printer interface {
	scan.Drafter
	// Finish prints the totals, if wanted, and writes what is still buffered.
	Finish(sum scan.Summary, elapsed time.Duration) error
	// Found reports whether the search found what the format looks for.
	Found() bool
}

// New returns a printer that writes to w. It reads the rest of the search's
// options from opts, and asks there for just the details that it will print.
func New(w io.Writer, cfg Config, opts *scan.Options) Printer {
	b := base{cfg: cfg, output: newOutput(w, cfg.Buffering), term: cfg.Terminator.String()}
	b.binary, b.namedBinary = opts.Binary, opts.NamedBinary
	b.replacing = opts.Replaces()
	b.hasContext = !opts.Passthru && (opts.Before > 0 || opts.After > 0)
	if cfg.Colors != nil {
		b.ink = cfg.Colors.ink()
	} else {
		b.cfg.Hyperlink = Hyperlink{}
	}
	asked := *opts
	p := b.printer(opts)
	p.common().blank = func() printer { return b.printer(new(asked)) }
	return p
}

type printer interface {
	Printer
	common() *base
}

// printer returns one that starts as a copy of b.
func (b base) printer(opts *scan.Options) printer {
	switch {
	case b.cfg.Format == JSON:
		return newJSON(b, opts)
	case b.cfg.Format == Lines && opts.Outline:
		return newOutlines(b, opts)
	case b.cfg.Format == Lines && !b.cfg.Quiet:
		return newLines(b, opts)
	default:
		return newSummary(b, opts)
	}
}

// base is what all printers share.
type base struct {
	output
	cfg                 Config
	ink                 ink
	term                string
	binary, namedBinary scan.Binary
	replacing           bool
	// hasContext is set if runs of lines are set apart by the gap separator.
	hasContext bool
	// opensFile is set if the output starts with the lines of a file.
	opensFile bool
	// blank returns a printer like this one, before its first result.
	blank  func() printer
	found  bool
	totals stats
}

func (b *base) common() *base { return b }

func (b *base) Found() bool { return b.found }

func (b *base) Problem(err error) error {
	// Results that came first should show first where both streams meet.
	werr := b.Flush()
	if b.cfg.OnProblem != nil {
		b.cfg.OnProblem(err)
	}
	return werr
}

func (b *base) Finish(sum scan.Summary, elapsed time.Duration) error {
	if b.cfg.Stats && b.cfg.Format != Files {
		b.totals.close(sum, elapsed)
		b.buf = b.totals.appendText(b.buf)
	}
	return b.write()
}

// cutShort reports whether the search of f was abandoned at a NUL.
func (b *base) cutShort(f *scan.File) bool {
	policy := b.policy(f)
	return f.BinaryAt >= 0 && (policy == scan.BinaryStop || policy == scan.BinarySkip)
}

func (b *base) policy(f *scan.File) scan.Binary {
	if f.Named {
		return b.namedBinary
	}
	return b.binary
}

// separateFile precedes the lines of a file.
func (b *base) separateFile() {
	switch {
	case b.count() == 0:
		b.opensFile = true
	case b.cfg.Heading:
		b.endLine()
	case b.hasContext:
		b.gap()
	}
}

func (b *base) gap() {
	if !b.cfg.Separators.NoGap {
		b.str(b.cfg.Separators.Gap)
		b.endLine()
	}
}

// endLine ends a line of output.
func (b *base) endLine() {
	b.str(b.term)
	b.lineDone()
}
