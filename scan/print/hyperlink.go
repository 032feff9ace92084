package print

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Hyperlink turns paths into links that a terminal can open (OSC 8).
// The zero value makes none.
type Hyperlink struct {
	// Host and WSLPrefix fill in {host} and {wslprefix}.
	Host, WSLPrefix string
	parts           []linkPart
}

// A linkPart is literal text followed by the name of a variable, if any.
type linkPart struct{ text, variable string }

const closeLink = "\x1b]8;;\x1b\\"

// ParseHyperlink reads the name of a known format, or a URL with the variables
// {path}, {line}, {column}, {host} and {wslprefix}.
func ParseHyperlink(format string) (Hyperlink, error) {
	format = expandLinkAlias(format)
	var h Hyperlink
	for rest := format; rest != ""; {
		i := strings.IndexAny(rest, "{}")
		if i < 0 {
			h.parts = append(h.parts, linkPart{text: rest})
			break
		}
		if i+1 < len(rest) && rest[i+1] == rest[i] {
			h.parts, rest = append(h.parts, linkPart{text: rest[:i+1]}), rest[i+2:]
			continue
		}
		name, after, closed := strings.Cut(rest[i+1:], "}")
		if rest[i] == '}' || !closed {
			return Hyperlink{}, fmt.Errorf("unmatched %q: double it for the character itself", rest[i])
		}
		if !slices.Contains([]string{"path", "line", "column", "host", "wslprefix"}, name) {
			return Hyperlink{}, fmt.Errorf("unknown variable %q: choose path, line, column, host or wslprefix", name)
		}
		h.parts, rest = append(h.parts, linkPart{rest[:i], name}), after
	}
	return h, h.check()
}

func expandLinkAlias(name string) string {
	switch name {
	case "none":
		return ""
	case "default":
		if filepath.Separator == '\\' {
			return "file://{path}"
		}
		return "file://{host}{path}"
	case "file":
		return "file://{host}{path}"
	case "kitty":
		return "file://{host}{path}#{line}"
	case "grep+":
		return "grep+://{path}:{line}"
	case "macvim":
		return "mvim://open?url=file://{path}&line={line}&column={column}"
	case "textmate":
		return "txmt://open?url=file://{path}&line={line}&column={column}"
	case "cursor", "vscode", "vscode-insiders", "vscodium":
		return name + "://file{path}:{line}:{column}"
	}
	return name
}

func (h *Hyperlink) check() error {
	if len(h.parts) == 0 {
		return nil
	}
	scheme, _, hasColon := strings.Cut(h.parts[0].text, ":")
	switch {
	case !h.Uses("path"):
		return errors.New("the format is not a known name and has no {path}")
	case h.Uses("column") && !h.Uses("line"):
		return errors.New("{column} needs {line}")
	case !hasColon || scheme == "" || strings.ContainsFunc(scheme, func(r rune) bool { return !isAlnumOr(r, "+-.") }):
		return errors.New("the format must start with a URL scheme such as file, and a colon")
	}
	return nil
}

// Uses reports whether the format has the named variable.
func (h *Hyperlink) Uses(variable string) bool {
	return slices.ContainsFunc(h.parts, func(p linkPart) bool { return p.variable == variable })
}

// target returns the value of {path} for a file, or "" if it gets no link.
func (h *Hyperlink) target(path string, terminal bool) string {
	if len(h.parts) == 0 {
		return ""
	}
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	// Bytes beyond ASCII stay, as editors expect, unless a terminal could take
	// some of them for control characters.
	harmless := !terminal || len(AppendEscaped(nil, path)) == len(path)
	var url strings.Builder
	for _, r := range []byte("/" + strings.TrimPrefix(filepath.ToSlash(path), "/")) {
		if isAlnumOr(rune(r), "/:-._~") || r >= 0x80 && harmless {
			url.WriteByte(r)
		} else {
			fmt.Fprintf(&url, "%%%02X", r)
		}
	}
	return url.String()
}

func isAlnumOr(r rune, others string) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(others, r)
}

// appendOpen appends the sequence that starts a link; closeLink ends it.
func (h *Hyperlink) appendOpen(buf []byte, target string, line, column int64) []byte {
	buf = append(buf, "\x1b]8;;"...)
	for _, part := range h.parts {
		buf = append(buf, part.text...)
		switch part.variable {
		case "path":
			buf = append(buf, target...)
		case "line":
			buf = strconv.AppendInt(buf, line, 10)
		case "column":
			buf = strconv.AppendInt(buf, column, 10)
		case "host":
			buf = append(buf, h.Host...)
		case "wslprefix":
			buf = append(buf, h.WSLPrefix...)
		}
	}
	return append(buf, "\x1b\\"...)
}
