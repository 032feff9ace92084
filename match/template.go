package match

import (
	"fmt"
	"strconv"
	"strings"
)

// A Template is replacement text that may refer to the groups of a match. It is
// immutable, and safe for concurrent use.
type Template struct {
	pattern *Pattern
	parts   []templatePart
	// usesGroups is false when only $0 is used, which spares finding captures.
	usesGroups bool
}

// A templatePart is some text, then a reference unless name is empty.
type templatePart struct {
	text  string
	name  string
	group int // negative if the pattern has no such group
}

// LiteralTemplate returns a template that stands for exactly text.
func LiteralTemplate(text string) *Template {
	return &Template{parts: []templatePart{{text: text, group: -1}}}
}

// Template parses replacement text. $1 and ${1} name a group by number, $name
// and ${name} by name, and $$ is a dollar sign. A bare name is the longest run
// of ASCII letters, digits and underscores. Any other $ stands for itself.
func (p *Pattern) Template(text string) *Template {
	t := &Template{pattern: p}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		plain.WriteString(before)
		if !found {
			break
		}
		name, rest := cutReference(after)
		if name == "" {
			plain.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		group := p.resolveGroup(name)
		t.parts = append(t.parts, templatePart{plain.String(), name, group})
		t.usesGroups = t.usesGroups || group > 0
		plain.Reset()
		text = rest
	}
	t.parts = append(t.parts, templatePart{text: plain.String(), group: -1})
	return t
}

// cutReference splits the text after a $ into a name, if any, and the rest.
func cutReference(text string) (name, rest string) {
	body, braced := strings.CutPrefix(text, "{")
	n := 0
	for n < len(body) && isNameByte(body[n]) {
		n++
	}
	if !braced {
		return body[:n], body[n:]
	}
	if rest, closed := strings.CutPrefix(body[n:], "}"); closed {
		return body[:n], rest
	}
	return "", text
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func (p *Pattern) resolveGroup(name string) int {
	n, err := strconv.Atoi(name)
	if err != nil {
		return p.GroupIndex(name)
	}
	if n > p.Groups() {
		return -1
	}
	return n
}

// Check reports the first reference to a group that the pattern lacks. Append
// expands such a reference to nothing, which is rarely what its author meant. It
// also reports \1 where that can only have been meant as a group, as in sed and Python.
func (t *Template) Check() error {
	if len(t.parts) == 1 && t.pattern != nil {
		return t.checkBackslashes()
	}
	for _, part := range t.parts {
		if part.name == "" || part.group >= 0 {
			continue
		}
		problem := fmt.Sprintf("the replacement refers to $%s, but the pattern has no such group", part.name)
		for n := len(part.name) - 1; n > 0; n-- {
			if t.pattern.resolveGroup(part.name[:n]) >= 0 {
				return fmt.Errorf("%s: write ${%s}%s for a group followed by text, or $$ for a dollar sign",
					problem, part.name[:n], part.name[n:])
			}
		}
		return fmt.Errorf("%s: write $$ for a dollar sign", problem)
	}
	return nil
}

// checkBackslashes looks for \1 in a template that has no other reference.
func (t *Template) checkBackslashes() error {
	text := t.parts[0].text
	for i := 1; i < len(text); i++ {
		afterBackslash := text[i-1] == '\\' && (i == 1 || text[i-2] != '\\')
		if digit := text[i]; afterBackslash && '1' <= digit && digit <= '9' && int(digit-'0') <= t.pattern.Groups() {
			return fmt.Errorf(`the replacement has \%c, which is not a group here: write ${%[1]c}. If you mean that very text, make the pattern's groups (?:...)`, digit)
		}
	}
	return nil
}

// Append appends the replacement for a match that m found in hay.
func (t *Template) Append(dst []byte, m *Matcher, hay []byte, match Span) []byte {
	groups := []Span{match}
	if t.usesGroups {
		groups = m.Captures(hay, match)
	}
	for _, part := range t.parts {
		dst = append(dst, part.text...)
		if part.group >= 0 && groups[part.group].Start >= 0 {
			dst = append(dst, hay[groups[part.group].Start:groups[part.group].End]...)
		}
	}
	return dst
}
