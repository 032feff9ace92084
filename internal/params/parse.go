package params

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxDepth bounds recursion. The deepest real arguments, a pipeline's, nest six levels.
	maxDepth = 100
	// maxItems bounds a list or an object, and with it the work that one call can ask for.
	maxItems = 100_000
	// maxValues bounds memory, since a value can take 50 times the room of its
	// text. It allows the longest list nine parameters an item.
	maxValues = 1_000_000
)

var errLongList = fmt.Errorf("a list or object may have at most %d items", maxItems)

// Parse reads JSON as models write it. Beyond the standard it takes raw
// newlines and tabs in strings, single quotes, unquoted keys, trailing commas,
// and Python's True, False and None. It refuses what would need a guess: an
// unknown escape, half a surrogate pair, or a key given twice.
//
// The result is made of map[string]any, []any, string, [json.Number], bool and nil.
func Parse(text string) (any, error) {
	p := parser{text: text}
	value, err := p.value(0)
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if p.pos < len(text) {
		return nil, p.errorf("text follows the value")
	}
	return value, nil
}

type parser struct {
	text        string
	pos, values int
}

func (p *parser) errorf(format string, args ...any) error {
	where := "the end"
	if p.pos < len(p.text) {
		where = fmt.Sprintf("byte %d, before %.24q", p.pos, p.text[p.pos:])
	}
	return fmt.Errorf("invalid JSON at %s: %s", where, fmt.Sprintf(format, args...))
}

// skipSpace returns the next byte that is not space, or 0 at the end.
func (p *parser) skipSpace() byte {
	for ; p.pos < len(p.text); p.pos++ {
		if c := p.text[p.pos]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.skipSpace() != c {
		return false
	}
	p.pos++
	return true
}

func (p *parser) value(depth int) (any, error) {
	if depth > maxDepth {
		return nil, p.errorf("nested more than %d deep", maxDepth)
	}
	p.values++
	if p.values > maxValues {
		return nil, fmt.Errorf("the arguments may hold at most %d values in all; split the call", maxValues)
	}
	switch p.skipSpace() {
	case '{':
		return p.object(depth)
	case '[':
		return p.list(depth)
	case '"', '\'':
		return p.quoted()
	}
	start := p.pos
	switch word := p.word(); {
	case word == "true" || word == "True":
		return true, nil
	case word == "false" || word == "False":
		return false, nil
	case word == "null" || word == "None":
		return nil, nil
	case json.Valid([]byte(word)):
		return json.Number(word), nil
	}
	p.pos = start
	return nil, p.errorf("want a value; text needs quotes")
}

// word reads the characters of a number, a constant or an unquoted key.
func (p *parser) word() string {
	start := p.pos
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '0' || c > '9') && strings.IndexByte("_+-.", c) < 0 {
			break
		}
	}
	return p.text[start:p.pos]
}

// items calls item for each element up to the closing bracket.
func (p *parser) items(closing byte, item func() error) error {
	p.pos++
	for n := 0; !p.take(closing); n++ {
		if n == maxItems {
			return errLongList
		}
		if err := item(); err != nil {
			return err
		}
		if !p.take(',') && p.skipSpace() != closing {
			return p.errorf("want a comma or %c; a quote inside a string needs a backslash", closing)
		}
	}
	return nil
}

func (p *parser) list(depth int) (any, error) {
	list := []any{}
	err := p.items(']', func() error {
		value, err := p.value(depth + 1)
		list = append(list, value)
		return err
	})
	return list, err
}

func (p *parser) object(depth int) (any, error) {
	object := map[string]any{}
	err := p.items('}', func() error {
		key, err := p.key()
		if err != nil {
			return err
		}
		if _, twice := object[key]; twice {
			return p.errorf("the key %s is given twice", quote(key))
		}
		if !p.take(':') {
			return p.errorf("want a colon after the key %s", quote(key))
		}
		object[key], err = p.value(depth + 1)
		return err
	})
	return object, err
}

func (p *parser) key() (string, error) {
	if c := p.skipSpace(); c == '"' || c == '\'' {
		return p.quoted()
	}
	if key := p.word(); key != "" {
		return key, nil
	}
	return "", p.errorf("want a key or }")
}

// quoted reads a string. One with no escape is a part of the text, not a copy.
func (p *parser) quoted() (string, error) {
	end := p.closingQuote()
	if end < 0 {
		return "", p.errorf("the string is not closed")
	}
	p.pos++
	if text := p.text[p.pos:end]; !strings.Contains(text, `\`) {
		p.pos = end + 1
		return text, nil
	}
	var unescaped strings.Builder
	unescaped.Grow(end - p.pos) // No escape is shorter than what it stands for.
	for p.pos < end {
		if rest := p.text[p.pos:end]; rest[0] != '\\' {
			if n := strings.IndexByte(rest, '\\'); n >= 0 {
				rest = rest[:n]
			}
			unescaped.WriteString(rest)
			p.pos += len(rest)
		} else if c := shortEscapes[rest[1]]; c != 0 {
			unescaped.WriteByte(c)
			p.pos += 2
		} else if r, err := p.longEscape(); err == nil {
			unescaped.WriteRune(r)
		} else {
			return "", err
		}
	}
	p.pos++
	return unescaped.String(), nil
}

// closingQuote returns where the string that starts here ends, or -1.
func (p *parser) closingQuote() int {
	for end := p.pos; ; {
		next := strings.IndexByte(p.text[end+1:], p.text[p.pos])
		if next < 0 {
			return -1
		}
		end += 1 + next
		if backslashes := end - len(strings.TrimRight(p.text[:end], `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

// shortEscapes gives the meaning of each letter that may follow a backslash.
var shortEscapes = [256]byte{'"': '"', '\'': '\'', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// longEscape reads an escape that is not a short one.
func (p *parser) longEscape() (rune, error) {
	rest := p.text[p.pos:]
	r, ok := codeUnit(rest)
	if !ok {
		return 0, p.errorf(`unknown escape; write a backslash as \\`)
	}
	if utf16.IsSurrogate(r) {
		low, _ := codeUnit(rest[codeUnitLen:])
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, p.errorf("half of a surrogate pair is not a character")
		}
		p.pos += codeUnitLen
	}
	p.pos += codeUnitLen
	return r, nil
}

const codeUnitLen = len(`\u0000`)

func codeUnit(text string) (rune, bool) {
	if len(text) < codeUnitLen || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:codeUnitLen], 16, 16)
	return rune(n), err == nil
}
