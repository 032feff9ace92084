package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"fsu/internal/sys"
)

// Access is what a caller means to do with a path.
type Access int

const (
	// Read is reading, listing or searching.
	Read Access = iota
	// Write is creating or changing.
	Write
	// Remove is moving away, replacing or deleting, with all that lies below.
	// The caller must look for denied paths below: see [Workspace.DeniedBelow].
	Remove
)

// The reasons for which a path is refused, wrapped in an [*Error].
var (
	ErrOutside  = errors.New("access denied: outside the allowed directories")
	ErrDenied   = errors.New("access denied: matches a --deny rule")
	ErrPrivate  = errors.New("access denied: fsu keeps its own state there")
	ErrReadOnly = errors.New("access denied: in a read-only directory")
	ErrGit      = errors.New("access denied: git's own files are never changed")
	ErrRoot     = errors.New("access denied: an allowed directory cannot be moved or deleted")
	ErrSpecial  = sys.ErrSpecial
	ErrSwapped  = sys.ErrSwapped
	ErrEmpty    = errors.New("the path is empty")
	ErrNotDir   = errors.New("not a directory")
	ErrIsDir    = errors.New("is a directory")
)

var errGitData = fmt.Errorf("%w, since git may keep copies of denied files there; use the git tool", ErrDenied)

// An Error is a failure at a path, worded for the user.
type Error struct {
	Path string // as it should be shown
	Err  error
	// hint, if set, runs only when the error is shown. The hint for a missing path
	// has to list a directory, and most such errors are never shown.
	hint func() string
}

func (e *Error) Error() string {
	msg := e.Err.Error()
	if e.Path != "" {
		msg = e.Path + ": " + msg
	}
	if e.hint != nil {
		if hint := e.hint(); hint != "" {
			msg += " (" + hint + ")"
		}
	}
	return msg
}

func (e *Error) Unwrap() error { return e.Err }

// Explain turns err, a failure at path, into a message for the user. For a missing path it
// suggests one that differs only by case or by look-alikes. It returns nil for nil.
func (w *Workspace) Explain(path string, err error) error {
	if _, worded := errors.AsType[*Error](err); worded || err == nil {
		return err
	}
	switch e := err.(type) { //nolint:errorlint // Only an outermost wrapper repeats the path.
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	e := &Error{Path: w.Display(path), Err: err}
	if errors.Is(err, fs.ErrNotExist) {
		if err == fs.ErrNotExist { // Use the words that the system has for it.
			e.Err = syscall.ENOENT
		}
		e.hint = func() string { return w.suggestSpelling(path) }
	}
	return e
}

// Check reports whether the real path may be used for access. It looks at the
// disk only for a path in one of git's directories.
func (w *Workspace) Check(path string, access Access) error {
	if reason := w.refusal(path, access); reason != nil {
		return w.refuse(w.Display(path), reason)
	}
	return nil
}

// Allows is like Check, but does not build an error.
func (w *Workspace) Allows(path string, access Access) bool {
	return w.refusal(path, access) == nil
}

func (w *Workspace) refuse(shown string, reason error) error {
	e := &Error{Path: shown, Err: reason}
	if errors.Is(reason, ErrOutside) {
		e.hint = w.listAllowed
	}
	return e
}

func (w *Workspace) listAllowed() string {
	if len(w.roots) == 0 {
		return "none is configured; name one on the command line"
	}
	dirs := make([]string, len(w.roots))
	for i, r := range w.roots {
		dirs[i] = r.Path
	}
	return "allowed: " + strings.Join(dirs, ", ")
}

func (w *Workspace) refusal(path string, access Access) error {
	switch {
	case !w.unconfined && w.RootOf(path) == "":
		return ErrOutside
	case withinAny(path, w.private):
		return ErrPrivate
	case w.deny.match(path):
		return ErrDenied
	case access != Read && w.readOnly(path):
		return ErrReadOnly
	case access != Read && (InGitDir(path) || withinAny(path, w.gitFiles)):
		return ErrGit
	case w.deny.matchGitData(path):
		return errGitData
	case access != Remove:
		return nil
	}
	return w.refusalBelow(path)
}

// refusalBelow looks for anything at or below dir that has to stay where it is.
func (w *Workspace) refusalBelow(dir string) error {
	for _, r := range w.roots {
		if withinFold(r.Path, dir) {
			if r.ReadOnly {
				return fmt.Errorf("holds %s: %w", w.Display(r.Path), ErrReadOnly)
			}
			return ErrRoot
		}
	}
	below := func(path string) bool { return withinFold(path, dir) }
	if slices.ContainsFunc(w.private, below) {
		return ErrPrivate
	}
	if slices.ContainsFunc(w.gitFiles, below) {
		return ErrGit
	}
	return nil
}

// readOnly reports whether the innermost root that holds path is read-only.
func (w *Workspace) readOnly(path string) bool {
	var inner Root
	for _, r := range w.roots {
		holds := Within(path, r.Path) || r.ReadOnly && withinFold(path, r.Path)
		if holds && len(r.Path) > len(inner.Path) {
			inner = r
		}
	}
	return inner.ReadOnly
}

// DeniedBelow returns a predicate for a walk that starts at the readable
// directory dir: it reports whether a real path below dir must be left out.
// It looks at that entry alone, so the walk must not enter a directory that it
// rejects. The predicate is nil when nothing below dir can be denied.
func (w *Workspace) DeniedBelow(dir string) func(path string) bool {
	var private []string
	for _, p := range w.private {
		if withinFold(p, dir) {
			private = append(private, p)
		}
	}
	if len(private) == 0 && w.deny.empty() {
		return nil
	}
	return func(path string) bool {
		return withinAny(path, private) || w.deny.matchEntry(path)
	}
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(path, dir string) bool {
	return endsComponent(path, dir) && path[:len(dir)] == dir
}

// withinFold is Within ignoring case. Restrictions use it, so that they hold
// on file systems that ignore case too.
func withinFold(path, dir string) bool {
	return endsComponent(path, dir) && strings.EqualFold(path[:len(dir)], dir)
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return withinFold(path, dir) })
}

// endsComponent reports whether a component of path ends where dir does.
func endsComponent(path, dir string) bool {
	n := len(dir)
	return n > 0 && len(path) >= n &&
		(len(path) == n || os.IsPathSeparator(path[n]) || os.IsPathSeparator(dir[n-1]))
}
