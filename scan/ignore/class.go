package ignore

import (
	"errors"
	"fmt"
	"strings"
)

// A class is the set of characters that ? or a bracket expression matches.
type class struct {
	ranges        []charRange
	negated, fold bool
}

type charRange struct{ lo, hi rune }

var (
	anyCharacter     = class{negated: true}
	errUnclosedClass = errors.New("unclosed character class; missing ']'")
)

func (c *class) has(r rune) bool {
	other := r
	if c.fold {
		other = otherCase(r)
	}
	for _, x := range c.ranges {
		if x.lo <= r && r <= x.hi || x.lo <= other && other <= x.hi {
			return !c.negated
		}
	}
	return c.negated
}

// parseClass reads the bracket expression that s starts with, and says how
// long it is.
func parseClass(s string, syn syntax) (*class, int, error) {
	if syn.unclosed || !strings.Contains(s, "]") {
		return nil, 0, errUnclosedClass
	}
	c := &class{fold: syn.fold}
	rest := s[1:]
	if rest != "" && (rest[0] == '!' || rest[0] == '^') {
		c.negated, rest = true, rest[1:]
	}
	for first := true; rest != ""; first = false {
		if rest[0] == ']' && !first {
			return c, len(s) - len(rest) + 1, nil
		}
		var err error
		if name, ok := posixClassName(rest); ok && syn.git {
			rest, err = rest[len("[::]")+len(name):], c.addPosix(name)
		} else {
			rest, err = c.addRange(rest, syn)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return nil, 0, errUnclosedClass
}

// addRange adds the character or range that s starts with, and returns the rest.
func (c *class) addRange(s string, syn syntax) (string, error) {
	lo, s := classCharacter(s, syn)
	hi := lo
	if len(s) > 1 && s[0] == '-' && s[1] != ']' {
		hi, s = classCharacter(s[1:], syn)
	}
	if hi < lo && !syn.git {
		return "", fmt.Errorf("invalid range; '%c' > '%c'", lo, hi)
	}
	// To git, a backwards range still holds its first character.
	c.ranges = append(c.ranges, charRange{lo, max(lo, hi)})
	return s, nil
}

func classCharacter(s string, syn syntax) (r rune, rest string) {
	if syn.git && s[0] == '\\' && len(s) > 1 {
		s = s[1:]
	}
	r, size := decode(s, syn.runes)
	return r, s[size:]
}

// posixClassName returns the name in a leading [:name:].
func posixClassName(s string) (string, bool) {
	s, ok := strings.CutPrefix(s, "[:")
	if !ok {
		return "", false
	}
	const reach = 256 // Looking further from each of many would take quadratic time.
	if s, _, ok = strings.Cut(s[:min(len(s), reach)], "]"); !ok {
		return "", false
	}
	return strings.CutSuffix(s, ":")
}

// posixClasses gives each class as pairs of first and last characters.
var posixClasses = [...]struct{ name, pairs string }{
	{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "  \t\t"},
	{"cntrl", "\x00\x1f\x7f\x7f"}, {"digit", "09"}, {"graph", "!~"},
	{"lower", "az"}, {"print", " ~"}, {"punct", "!/:@[`{~"},
	{"space", "  \t\n\r\r"}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
}

func (c *class) addPosix(name string) error {
	for _, posix := range posixClasses {
		if posix.name != name {
			continue
		}
		for p := posix.pairs; p != ""; p = p[2:] {
			c.ranges = append(c.ranges, charRange{rune(p[0]), rune(p[1])})
		}
		return nil
	}
	return fmt.Errorf("unknown character class %q", name)
}
