package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// foldName gives one spelling to all the names that APFS or HFS+ takes for the
// same: it ignores the normal form, and case by Unicode's full folding. Package
// cases would do the folding, but adds work to the start of every program.
func foldName(name string) string {
	var folded strings.Builder
	for _, r := range norm.NFD.String(name) {
		switch {
		case ignoredByHFS(r):
		case r == 'ß' || r == 'ẞ':
			folded.WriteString("ss")
		case strings.ContainsRune(ligatures, r):
			folded.WriteString(strings.ToLower(norm.NFKD.String(string(r))))
		default:
			folded.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	// Composed, an accented letter is one character to a glob's ? and brackets.
	return norm.NFC.String(folded.String())
}

// ligatures fold to the letters that they are made of.
const ligatures = "ŉևẚﬀﬁﬂﬃﬄﬅﬆﬓﬔﬕﬖﬗ"

// ignoredByHFS reports whether HFS+ skips r when it compares names.
func ignoredByHFS(r rune) bool {
	return 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff
}

// inSavedForm gives each missing name in path the normal form in which it exists,
// if there is one. Macs often save é as two characters, and people type it as one.
func inSavedForm(path string) string {
	if norm.NFC.IsNormalString(path) && norm.NFD.IsNormalString(path) {
		return path
	}
	if _, err := os.Lstat(path); !IsMissing(err) {
		return path
	}
	dir, name := filepath.Split(filepath.FromSlash(path))
	if len(dir) <= len(filepath.VolumeName(path)) {
		return path
	}
	dir = inSavedForm(dir[:len(dir)-1]) + separator
	for _, form := range []string{name, norm.NFC.String(name), norm.NFD.String(name)} {
		if _, err := os.Lstat(dir + form); err == nil {
			return dir + form
		}
	}
	return dir + name
}
