package main

import (
	"regexp"
	"strings"

	"fsu/match"
)

// compile gives patterns the meaning that they have in package regexp.
func compile(patterns ...string) *match.Pattern {
	return must(match.Compile(patterns, match.Options{Multiline: true}))
}

func compileRegexp(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?m)" + strings.Join(patterns, "|"))
}

func countMatches(m *match.Matcher, text []byte) (n int) {
	for range m.All(text) {
		n++
	}
	return n
}

func replaceAll(m *match.Matcher, template *match.Template, text []byte) []byte {
	out, copied := make([]byte, 0, len(text)), 0
	for found := range m.All(text) {
		out, copied = template.Append(append(out, text[copied:found.Start]...), m, text, found), found.End
	}
	return append(out, text[copied:]...)
}

func (l *library) matching() {
	for _, c := range []struct {
		name string
		text []byte
		expr string
	}{
		{"Go", l.code, `(?i)deadline`}, {"Go", l.code, `^func \((\w+) \*?(\w+)\)`}, {"Go", l.code, `([a-z]+)\.([A-Z][a-z]+)`},
		{"minified", l.minified, `function\(([a-z,]*)\)`}, {"prose", l.prose, `(?i)(жизнь|λόγος) (\pL+)`},
		{"log", l.log, `"user":"(u\d+7)"`}, {"log", l.log, `ERROR(.*)timeout`}, {"bits", l.bits, `1([01]{20})0$`},
	} {
		l.matchText(c.name, c.expr, c.text)
	}
	l.matchLists()
}

// matchText finds all matches from a cold start, and expands their groups if they have any.
func (l *library) matchText(name, expr string, text []byte) {
	re := compileRegexp(expr)
	if re.NumSubexp() == 0 {
		l.raceCalls("match: find all `"+expr+"` in "+name, "regexp",
			func() int { return countMatches(compile(expr).Matcher(), text) }, func() int { return len(re.FindAllIndex(text, -1)) })
		return
	}
	l.raceCalls("match: expand `"+expr+"` in "+name, "regexp", func() []byte {
		p := compile(expr)
		return replaceAll(p.Matcher(), p.Template("<$1>"), text)
	}, func() []byte { return re.ReplaceAll(text, []byte("<$1>")) })
}

func (l *library) matchLists() {
	var pairs []string
	for _, word := range l.words {
		pairs = append(pairs, word, "_")
	}
	l.raceCalls("match: compile and replace 10,000 words in "+sizeOf(l.code), "strings.Replacer",
		func() string {
			return string(replaceAll(compile(l.words...).Matcher(), match.LiteralTemplate("_"), l.code))
		},
		func() string { return strings.NewReplacer(pairs...).Replace(string(l.code)) })
	exprs, text := strings.Fields(string(formatEach(l.words[:1000], `%s\(\w+`, `\b%s\s*=`, `\.%s\b`))), firstLines(l.code, 4000)
	l.raceCalls("match: compile and find 1,000 regexes in "+sizeOf(text), "regexp",
		func() int { return countMatches(compile(exprs...).Matcher(), text) }, func() int { return len(compileRegexp(exprs...).FindAllIndex(text, -1)) })
}
