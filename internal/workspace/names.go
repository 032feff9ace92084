package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"fsu/internal/sys"
	"fsu/internal/text/lookalike"
)

// Display formats a real path for a reply: relative when it lies in the only
// allowed directory, and in Go's quoted form when it holds characters that
// cannot be shown. Resolve accepts whatever Display returns.
func (w *Workspace) Display(path string) string {
	shown := path
	if Within(path, w.base) && w.single() {
		shown = strings.TrimLeft(filepath.ToSlash(path[len(w.base):]), "/")
		if shown == "" {
			return "."
		}
		if native, err := w.native(shown); err != nil || native != shown {
			shown = "./" + shown
		}
	}
	return quoteUnprintable(shown)
}

// single reports whether every allowed directory lies within the first.
func (w *Workspace) single() bool {
	return !slices.ContainsFunc(w.roots, func(r Root) bool { return !Within(r.Path, w.base) })
}

func quoteUnprintable(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, isInvisible) {
		return strconv.Quote(name)
	}
	return name
}

// isInvisible reports whether r could hide or disguise part of a name. The
// joiners are let through, as emoji and several scripts need them.
func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return r != 0x200c && r != 0x200d && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// native undoes Display's quoting and converts foreign spellings.
func (w *Workspace) native(name string) (string, error) {
	if w.unconfined {
		return name, nil
	}
	if strings.HasPrefix(name, `"`) {
		if plain, err := strconv.Unquote(name); err == nil && quoteUnprintable(plain) == name {
			name = plain
		}
	}
	return w.host.Native(name)
}

// CheckNewName reports whether a file or directory may be given the name, which
// is one component. Existing files are usable whatever they are called.
func CheckNewName(name string) error {
	if i := strings.IndexFunc(name, isInvisible); i >= 0 {
		r, _ := utf8.DecodeRuneInString(name[i:])
		return fmt.Errorf("a new name cannot hold the invisible character %U; in JSON, write a backslash as two", r)
	}
	return nil
}

// checkWindowsNames refuses components that Windows would take for a device, a
// stream or another file.
func checkWindowsNames(path string) error {
	for name := range strings.FieldsFuncSeq(path, isSlash) {
		stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
		switch {
		case name == "." || name == "..":
		case strings.ContainsAny(name, `<>:"|?*`):
			return errors.New(`on Windows a name cannot hold any of <>:"|?*`)
		case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
			return errors.New("on Windows a name cannot end with a dot or a space")
		case isDeviceName(strings.TrimRight(stem, " ")):
			return fmt.Errorf("%s is the name of a device on Windows", stem)
		}
	}
	return nil
}

func isDeviceName(stem string) bool {
	if strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT") {
		r, size := utf8.DecodeRuneInString(stem[3:])
		return len(stem) == 3+size && strings.ContainsRune("0123456789¹²³", r)
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// suggestSpelling names a readable path that differs from path only by case or by
// characters that look alike, if there is one.
func (w *Workspace) suggestSpelling(path string) string {
	found := w.findSimilar(path)
	if found == "" || found == path || !w.Allows(found, Read) {
		return ""
	}
	suggestion := "did you mean " + w.Display(found) + "?"
	if difference := lookalike.Difference([]byte(found), []byte(path)); difference != "" {
		suggestion += " It has " + difference
	}
	return suggestion
}

func (w *Workspace) findSimilar(path string) string {
	if !w.Allows(path, Read) {
		return ""
	}
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	parent := filepath.Dir(path)
	if parent == path {
		return ""
	}
	parent = w.findSimilar(parent)
	if parent == "" || !w.Allows(parent, Read) {
		return ""
	}
	dir, _, err := sys.OpenReal(parent)
	if err != nil {
		return ""
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // A partial list only weakens a suggestion.
	slices.Sort(names)
	want := lookalike.Plain([]byte(filepath.Base(path)))
	for _, name := range names {
		if strings.EqualFold(name, filepath.Base(path)) || bytes.EqualFold(lookalike.Plain([]byte(name)), want) {
			return filepath.Join(parent, name)
		}
	}
	return ""
}
