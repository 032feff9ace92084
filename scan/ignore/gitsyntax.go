package ignore

import (
	"iter"
	"strings"
)

// configEntries yields the settings in a git configuration file, named
// section.subsection.key with only the subsection keeping its case. A key with
// no value is "true". It stops at the first malformed line.
func configEntries(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		s := strings.ReplaceAll(strings.TrimPrefix(text, utf8BOM), "\r\n", "\n")
		section := ""
		for {
			switch s = strings.TrimLeft(s, " \t\r\n"); {
			case s == "":
				return
			case s[0] == '#' || s[0] == ';':
				_, s, _ = strings.Cut(s, "\n")
			case s[0] == '[':
				section, s = configSection(s[1:])
			default:
				var key string
				key, s = configWord(s)
				if key == "" {
					return
				}
				value := "true"
				if rest, ok := strings.CutPrefix(s, "="); ok {
					value, s = configValue(rest)
				}
				if !yield(section+"."+key, value) {
					return
				}
			}
		}
	}
}

// configWord reads a section's or key's name and the blanks after it.
func configWord(s string) (word, rest string) {
	rest = strings.TrimLeftFunc(s, func(r rune) bool {
		return r == '-' || r == '.' || '0' <= r && r <= '9' || otherCase(r) != r
	})
	return strings.ToLower(s[:len(s)-len(rest)]), strings.TrimLeft(rest, " \t")
}

// configSection reads a header from after its "[".
func configSection(s string) (section, rest string) {
	section, s = configWord(s)
	if strings.HasPrefix(s, `"`) {
		name, i := []byte(section+"."), 1
		for ; i < len(s)-1 && s[i] != '"'; i++ {
			if s[i] == '\\' {
				i++
			}
			name = append(name, s[i])
		}
		section, s = string(name), s[min(i+1, len(s)):]
	}
	if rest, ok := strings.CutPrefix(s, "]"); ok {
		return section, rest
	}
	return "", ""
}

// configValue reads a value from after its "=".
func configValue(s string) (value, rest string) {
	var out []byte
	quoted := false
	kept := 0 // the length of out without unquoted blanks at its end
	for s != "" && s[0] != '\n' && (quoted || s[0] != '#' && s[0] != ';') {
		c := s[0]
		s = s[1:]
		switch {
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && s != "":
			if i := strings.IndexByte(`ntb"\`, s[0]); i >= 0 {
				out = append(out, "\n\t\b\"\\"[i])
			}
			s = s[1:]
		default:
			out = append(out, c)
		}
		kept = len(out)
	}
	return string(out[:kept]), s
}
