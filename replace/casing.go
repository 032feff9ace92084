package replace

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fsu/match"
	"fsu/scan"
)

// Text is seen as names, such as fooBar or FOO_BAR, with other characters
// between them. A name is one or more words, joined by an underscore, a hyphen
// or a change of case. Each name of a replacement takes the form of the name in
// the same position of the match.

// A casing gives replacements the form of their matches.
type casing struct {
	// compound is set if a pattern has a name of several words. A match of one
	// word, such as foobar, has then been run together on purpose.
	compound bool
}

// A name is a run of words, and the other text that leads up to it.
type name struct {
	lead   string
	words  []string
	joiner string // between the first two words
}

// forms returns an expression that, ignoring case, matches every form of text.
func (c *casing) forms(text string) string {
	var expr strings.Builder
	for _, n := range splitNames(text) {
		expr.WriteString(match.Quote(n.lead))
		// A word holds no character that needs quoting.
		expr.WriteString(strings.Join(n.words, "[_-]?"))
		c.compound = c.compound || len(n.words) > 1
	}
	return expr.String()
}

// Recase gives each replacement in line, which a search for r's pattern with
// r's template reported, the form of its match. It does nothing unless r
// preserves case.
func (r *Rule) Recase(line *scan.Line) {
	if r.casing == nil {
		return
	}
	for i, m := range line.Matches {
		line.Replacements[i] = r.casing.recase(line.Text, m, line.Replacements[i])
	}
}

// recase returns replacement in the form of the match m in hay.
func (c *casing) recase(hay []byte, m match.Span, replacement []byte) []byte {
	old := string(hay[m.Start:m.End])
	if !strings.ContainsFunc(old, isCased) || !utf8.Valid(replacement) {
		return replacement
	}
	before, _ := utf8.DecodeLastRune(hay[:m.Start])
	after, _ := utf8.DecodeRune(hay[m.End:])
	models := splitNames(old)
	if last := len(models) - 1; models[last].words == nil {
		models = models[:last]
	}
	var out []byte
	for i, n := range splitNames(string(replacement)) {
		out = append(out, n.lead...)
		out = c.formOf(models[min(i, len(models)-1)], n, before, after).appendName(out, n)
	}
	return out
}

// A form is one way to write a name.
type form struct {
	upper       bool
	first, rest bool // whether the first word, and the others, take a capital
	joiner      string
}

// formOf returns the form that n should take in place of model. A model of one
// word does not show how to join several, so its neighbours decide, or n itself.
func (c *casing) formOf(model, n name, before, after rune) form {
	letters := strings.Join(model.words, "")
	f := form{first: startsUpper(letters), joiner: model.joiner}
	f.upper = isUpper(letters) && utf8.RuneCountInString(letters) > 1
	switch {
	case len(model.words) > 1:
		f.rest = f.joiner == "" || startsUpper(model.words[1])
	case c.compound:
	case f.upper && before != '-' && after != '-', before == '_' && !f.first, after == '_' && !f.first:
		f.joiner = "_"
	case f.upper:
		f.joiner = "-"
	case f.first || unicode.IsUpper(after):
		f.rest = true
	default:
		f.joiner, f.rest = n.joiner, n.joiner == ""
	}
	return f
}

func (f form) appendName(out []byte, n name) []byte {
	// In parseURL the capitals belong to the word; in PARSE_URL, to the form.
	keepsAcronyms := f.joiner == "" && f.rest && !isUpper(strings.Join(n.words, ""))
	for i, word := range n.words {
		capital := f.first
		if i > 0 {
			out = append(out, f.joiner...)
			capital = f.rest
		}
		switch {
		case f.upper:
			word = strings.ToUpper(word)
		case !capital:
			word = strings.ToLower(word)
		case !keepsAcronyms || !isUpper(strings.TrimSuffix(word, "s")):
			r, size := utf8.DecodeRuneInString(word)
			word = string(unicode.ToTitle(r)) + strings.ToLower(word[size:])
		}
		out = append(out, word...)
	}
	return out
}

// splitNames cuts text into names. The last has no words if text ends in other characters.
func splitNames(text string) []name {
	var names []name
	for text != "" {
		gap := text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return !inWord(r) }))]
		word := firstWord(text[len(gap):])
		text = text[len(gap)+len(word):]
		if len(names) == 0 || word == "" || gap != "" && gap != "_" && gap != "-" {
			names = append(names, name{lead: gap})
		}
		n := &names[len(names)-1]
		if len(n.words) == 1 {
			n.joiner = gap
		}
		if word != "" {
			n.words = append(n.words, word)
		}
	}
	return names
}

// firstWord returns the word that text starts with: foo of fooBar, base64 of
// base64URL, URL of URLParser, and all of URLs.
func firstWord(text string) string {
	afterLower := false
	for i, r := range text {
		if !inWord(r) {
			return text[:i]
		}
		if i > 0 && unicode.IsUpper(r) {
			rest := text[i+utf8.RuneLen(r):]
			tail := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]
			if afterLower || tail != "" && tail != "s" {
				return text[:i]
			}
		}
		afterLower = unicode.IsLower(r) || afterLower && !isCased(r)
	}
	return text
}

func inWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
func isCased(r rune) bool { return inWord(r) && (unicode.IsLower(r) || unicode.IsUpper(r)) }

func isUpper(word string) bool {
	return strings.ContainsFunc(word, unicode.IsUpper) && !strings.ContainsFunc(word, unicode.IsLower)
}

func startsUpper(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r)
}
