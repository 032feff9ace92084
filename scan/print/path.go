package print

import (
	"os"
	"unicode"
	"unicode/utf8"
)

const hexDigits = "0123456789abcdef"

// AppendEscaped appends s with its control characters and invalid bytes spelled
// as \xNN, so that a terminal shows them rather than obeys them.
func AppendEscaped(buf []byte, s string) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsControl(r) || r == utf8.RuneError && size == 1 {
			for _, c := range []byte(s[:size]) {
				buf = append(buf, '\\', 'x', hexDigits[c>>4], hexDigits[c&15])
			}
		} else {
			buf = append(buf, s[:size]...)
		}
		s = s[size:]
	}
	return buf
}

// appendPath appends path as the user asked to see it, colour included.
func (b *base) appendPath(buf []byte, path string) []byte {
	buf = append(buf, b.ink.path...)
	if sep := b.cfg.PathSeparator; sep != "" {
		start := 0
		for i := range len(path) {
			if os.IsPathSeparator(path[i]) {
				buf = append(b.appendName(buf, path[start:i]), sep...)
				start = i + 1
			}
		}
		path = path[start:]
	}
	return append(b.appendName(buf, path), b.ink.reset...)
}

func (b *base) appendName(buf []byte, name string) []byte {
	if b.cfg.EscapePaths {
		return AppendEscaped(buf, name)
	}
	return append(buf, name...)
}

// linkedPath prints a path that stands alone, as a link to its file.
func (b *base) linkedPath(path string) {
	target := b.cfg.Hyperlink.target(path, b.cfg.EscapePaths)
	if target == "" {
		b.buf = b.appendPath(b.buf, path)
		return
	}
	b.buf = b.cfg.Hyperlink.appendOpen(b.buf, target, 1, 1)
	b.buf = append(b.appendPath(b.buf, path), closeLink...)
}

// pathLine prints a path as a line of its own.
func (b *base) pathLine(path string) {
	b.linkedPath(path)
	if b.cfg.NullAfterPath {
		b.byte(0)
	} else {
		b.str(b.term)
	}
	b.lineDone()
}
