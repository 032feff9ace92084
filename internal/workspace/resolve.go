package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"fsu/internal/sys"
)

// maxLinks bounds the symlinks followed in one path, as Linux does.
const maxLinks = 40

// maxPathLen is what Windows allows, and more than any other system does.
const maxPathLen = 32 << 10

var errPathLen = fmt.Errorf("the path is longer than %d KiB", maxPathLen>>10)

const separator = string(filepath.Separator)

// Resolve turns a caller's name into a real path that may be used for access.
// The path need not exist. A symlink in the last place is followed.
func (w *Workspace) Resolve(name string, access Access) (string, error) {
	return w.resolve(name, access, true)
}

// ResolveEntry is Resolve for moving, deleting or describing the directory
// entry itself: a symlink in the last place is not followed.
func (w *Workspace) ResolveEntry(name string, access Access) (string, error) {
	return w.resolve(name, access, false)
}

func (w *Workspace) resolve(name string, access Access, follow bool) (string, error) {
	spelled, err := w.Absolute(name)
	if err != nil {
		return "", err
	}
	if !w.unconfined {
		spelled = inSavedForm(spelled)
	}
	path, err := resolveWith(w.readLink, spelled, follow)
	// Refusals come first and show only what the caller wrote, so that they
	// tell nothing of what lies outside.
	reason := w.refusal(path, access)
	if clean := filepath.Clean(spelled); reason == nil && clean != path {
		if w.deny.match(clean) {
			reason = ErrDenied
		} else if access != Read && InGitDir(clean) {
			reason = ErrGit
		}
	}
	if reason != nil {
		return "", w.refuse(quoteUnprintable(name), reason)
	}
	if err != nil {
		return "", w.Explain(path, err)
	}
	return path, nil
}

// WithLinks returns a workspace that resolves names in a tree other than the
// one on disk. readLink returns "" for a path that is missing or no symlink.
func (w *Workspace) WithLinks(readLink func(path string) (string, error)) *Workspace {
	view := *w
	view.readLink = readLink
	return &view
}

// Absolute converts a caller's name to an absolute native path, without
// following symlinks or checking access.
func (w *Workspace) Absolute(name string) (string, error) {
	if name == "" {
		return "", &Error{Err: ErrEmpty}
	}
	if len(name) > maxPathLen {
		return "", &Error{Path: fmt.Sprintf("%.60q...", name), Err: errPathLen}
	}
	path, err := w.native(name)
	if err == nil && runtime.GOOS == "windows" {
		path = filepath.FromSlash(path)
		err = checkWindowsNames(path[len(filepath.VolumeName(path)):])
	}
	switch {
	case err != nil:
		return "", &Error{Path: quoteUnprintable(name), Err: err}
	case filepath.IsAbs(path):
		// Merely looking at a network path makes Windows log in to that host.
		if volume := filepath.VolumeName(path); len(volume) > len("C:") && !w.onVolume(volume) {
			return "", w.refuse(quoteUnprintable(name), ErrOutside)
		}
		return path, nil
	case w.base == "":
		return "", w.refuse(quoteUnprintable(name), ErrOutside)
	case os.IsPathSeparator(path[0]):
		return filepath.VolumeName(w.base) + path, nil
	}
	// Not filepath.Join: ".." after a symlink leaves the link's target.
	return w.base + separator + path, nil
}

func (w *Workspace) onVolume(volume string) bool {
	for _, r := range w.roots {
		if strings.EqualFold(filepath.VolumeName(r.Path), volume) {
			return true
		}
	}
	return w.unconfined
}

// Real returns the real path of a native name, which need not exist. It does
// not check access.
func Real(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return resolve(abs, true)
}

// resolve follows the symlinks in an absolute path, dangling ones included.
// Unlike filepath.EvalSymlinks it accepts a missing tail, and on failure it
// still returns the path as far as it was resolved, with the rest appended.
func resolve(abs string, follow bool) (string, error) {
	return resolveWith(nil, abs, follow)
}

// resolveWith is resolve in the tree that readLink describes, or on disk if that is nil.
func resolveWith(readLink func(string) (string, error), abs string, follow bool) (string, error) {
	if readLink == nil {
		// Most paths exist and hold no symlink, which a single lookup can confirm.
		if filepath.Clean(abs) == abs && follow {
			if info, err := sys.LstatReal(abs); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
				return onDisk(abs), nil
			}
		}
		readLink = linkTarget
	}
	done, todo := splitTop(abs)
	var failure error
	for links := 0; todo != ""; {
		var name string
		name, todo, _ = strings.Cut(todo, separator)
		todo = strings.TrimLeft(todo, separator)
		if failure != nil || todo == "" && !follow {
			done = filepath.Join(done, name, todo)
			break
		}
		next := filepath.Join(done, name)
		target, err := readLink(next)
		switch {
		case target == "":
			done, failure = next, err
		case links == maxLinks:
			done, failure = next, errors.New("too many levels of symbolic links")
		default:
			links++
			if filepath.IsAbs(target) {
				done, target = splitTop(target)
			}
			todo = target + separator + todo
		}
	}
	if !follow && done != filepath.Dir(done) {
		return filepath.Join(onDisk(filepath.Dir(done)), filepath.Base(done)), failure
	}
	return onDisk(done), failure
}

// splitTop splits an absolute path into the top of its volume and the rest.
func splitTop(abs string) (top, rest string) {
	abs = filepath.FromSlash(abs)
	volume := filepath.VolumeName(abs)
	return volume + separator, abs[len(volume):]
}

// linkTarget returns "" if path is missing or is not a symlink.
func linkTarget(path string) (string, error) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return os.Readlink(path)
	}
	if IsMissing(err) {
		return "", nil
	}
	return "", err
}

// IsMissing reports whether err says that nothing is at a path, which is also
// the case when something above it is not a directory.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// onDisk gives the part of path that exists the spelling that it has on disk.
func onDisk(path string) string {
	if spelled, ok := sys.DiskSpelling(path); ok {
		return spelled
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(onDisk(parent), filepath.Base(path))
	}
	return path
}
