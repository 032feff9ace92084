// Package replace finds and replaces text across trees of files.
//
// A search picks the files, and an [edit.Rule] turns their matches into spans, as
// it does for an edit of one file. [Preview] describes the change.
// [Stage] streams it into a [Transaction] while the search is still running, and
// succeeds only if every file could be read and every expectation holds.
//
// Bytes outside the matches are copied. Line endings, a byte order mark, UTF-16
// and bytes that are not UTF-8 survive. Binary files, version control stores and
// other work trees are left alone: see [Spared]. Memory
// holds a block for each worker and an identity for each changed file.
package replace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/scan"
)

// ErrLeaveOut is returned by [Request.Open] for a file that must stay as it is.
var ErrLeaveOut = errors.New("left out of the replace")

// A Request describes one replace.
type Request struct {
	Rule *Rule
	// Search says where to look. Its pattern and options are set from Rule,
	// except for MaxCount. Streams and converted files cannot be replaced.
	Search scan.Request
	// Charset is the encoding of files with no byte order mark. Nil means UTF-8.
	// A file that is valid UTF-8, and more than ASCII, is UTF-8 whatever this says.
	Charset encoding.Encoding
	// Open opens a regular file that the search reported, and defaults to
	// [os.Open]. The name of the result is the name that a Transaction is given.
	Open func(path string) (*os.File, error)
	// Detaches, if set, reports whether a change to the named hard link will give it
	// a copy of its own. The file's other links then need changes of their own.
	Detaches func(name string) bool
	// Visit, if set, is called for each changed file, one at a time and in path order.
	// An error from it ends the replace.
	Visit func(*Change) error
	Expect
}

// Expect holds conditions on a whole replace. A zero field sets none.
type Expect struct {
	// Count is the number of replacements.
	Count *int64
	// MaxFiles is the most files that may change.
	MaxFiles int64
	// Plan is the Result.Plan of an earlier preview.
	Plan edit.Hash
}

// A Transaction changes many files at once, or none of them.
type Transaction interface {
	// Stage sets aside what fill writes as the new contents of the named file,
	// to be put in place at the commit if the file still has the hash old. It is
	// called from several goroutines. fill makes small writes.
	Stage(name string, old edit.Hash, fill func(io.Writer) error) error
}

// A Change is what a replace does to one file. It is valid only during Request.Visit.
type Change struct {
	// Path is the file as the search reported it, and Name as it was opened.
	Path, Name   string
	Size         int64
	Replacements int64
	// Old is the hash of the file before the change.
	Old edit.Hash
	// MovesLines says that some replacement adds or removes lines.
	MovesLines bool

	unchanged int64
	plan      edit.Hash
	source    *rewriter
}

// WritePatch writes the change as a patch of the file's own bytes, which git
// apply takes. name is the path that the patch gives the file. Each write is of
// whole lines.
func (c *Change) WritePatch(w io.Writer, name string) error {
	return diff.WritePatch(w, name, func(visit func([]byte, []edit.Span) error) error {
		return c.source.replay(c.Old, c.source.rule.needsWhole(), func(b *block) error { return visit(b.raw, b.spans) })
	})
}

// Diff describes the first few replacements, at most limit, for a reader. The
// result is valid as long as c is.
func (c *Change) Diff(limit int) (d *diff.Diff, err error) {
	err = c.source.replay(c.Old, true, func(b *block) error {
		d = diff.New(b.text, b.textSpans[:min(limit, len(b.textSpans))])
		return nil
	})
	return d, err
}

// Text returns the whole file, as UTF-8 if it is in another encoding, and the spans
// that change it. They are valid until another method of c is called.
func (c *Change) Text() (old []byte, spans []edit.Span, err error) {
	err = c.source.replay(c.Old, true, func(b *block) error {
		old, spans = b.text, b.textSpans
		return nil
	})
	return old, spans, err
}

// A Result holds the totals of a replace.
type Result struct {
	Files, Replacements int64
	// Unchanged counts the matches that already read as their replacement. They
	// are not among the Replacements.
	Unchanged int64
	// Plan identifies the change: the same files, with the same contents,
	// changed in the same way.
	Plan edit.Hash
	// Search counts what was searched and what was left out.
	Search scan.Summary
	// Spared counts what else was left out.
	Spared Spared
	// Warnings holds the faults found in ignore files, and the entries that
	// went away before they could be searched.
	Warnings []error
}

// Preview works out the change and makes none. It fails wherever [Stage] would,
// short of writing. With an *IncompleteError or an *ExpectError, the result is
// whole apart from the files that the error names.
func Preview(ctx context.Context, req Request) (Result, error) { return run(ctx, &req, nil) }

// Stage adds the change to tx. The caller then commits tx or, after an error,
// abandons it.
func Stage(ctx context.Context, req Request, tx Transaction) (Result, error) {
	return run(ctx, &req, tx)
}

// maxProblems is how many problems an IncompleteError keeps: a screenful.
const maxProblems = 20

// An IncompleteError reports files or directories that could not be read or
// changed. Going on without them would leave the replace half done.
type IncompleteError struct {
	// Problems holds the first few, in path order, out of Total.
	Problems []error
	Total    int64
}

func (e *IncompleteError) Error() string {
	text := fmt.Sprintf("part of the scope cannot be read or changed:\n%v", errors.Join(e.Problems...))
	if more := e.Total - int64(len(e.Problems)); more > 0 {
		text += fmt.Sprintf("\nand %d more", more)
	}
	return text
}

func (e *IncompleteError) Unwrap() []error { return e.Problems }

// An ExpectError reports that a replace is not what its request expects.
type ExpectError struct {
	// Unmet holds the one condition that failed.
	Unmet  Expect
	Result Result
}

func (e *ExpectError) Error() string {
	switch {
	case e.Unmet.Count != nil:
		return fmt.Sprintf("the number of replacements is %d, not the expected %d", e.Result.Replacements, *e.Unmet.Count)
	case e.Unmet.MaxFiles > 0:
		return fmt.Sprintf("%d files would change, which is over the limit of %d", e.Result.Files, e.Unmet.MaxFiles)
	}
	return "this is not the change that was previewed: the files or the arguments differ"
}

func (e Expect) check(r Result) error {
	switch {
	case e.Count != nil && *e.Count != r.Replacements:
		return &ExpectError{Expect{Count: e.Count}, r}
	case e.MaxFiles > 0 && r.Files > e.MaxFiles:
		return &ExpectError{Expect{MaxFiles: e.MaxFiles}, r}
	case !e.Plan.IsZero() && e.Plan != r.Plan:
		return &ExpectError{Expect{Plan: e.Plan}, r}
	}
	return nil
}

// exceeded reports whether check is bound to fail, however the totals grow.
func (e Expect) exceeded(r *Result) bool {
	return e.Count != nil && r.Replacements > *e.Count || e.MaxFiles > 0 && r.Files > e.MaxFiles
}
