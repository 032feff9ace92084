package main

import (
	"bytes"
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

func isMatch(m *match.Matcher, text []byte) bool {
	_, ok := m.Find(text, 0)
	return ok
}

func countMatches(m *match.Matcher, text []byte) (n int) {
	for range m.All(text) {
		n++
	}
	return n
}

func countIndexes(text, literal []byte) (n int) {
	for i := bytes.Index(text, literal); i >= 0; i = bytes.Index(text, literal) {
		text, n = text[i+len(literal):], n+1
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
	line := []byte(`	if err := conn.SetDeadline(time.Now().Add(30 * time.Second)); err != nil { // see 10.0.0.17`)
	for _, expr := range []string{`Deadline`, `(?i)deadline`, `TODO|FIXME|XXX`, `^\s*if (\w+) :=`, `(\w+)\.(Set\w+)\(`, `(\d+)\.(\d+)\.\d+\.\d+`} {
		l.matchLine(expr, line)
	}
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
	for _, c := range []struct {
		name    string
		text    []byte
		literal string
	}{{"Go", l.code, "Deadline"}, {"Go", l.code, "err"}, {"Go", l.code, "{"}, {"minified", l.minified, "prototype"}, {"prose", l.prose, "жизнь"}, {"a line", line, "Second"}} {
		m, literal := compile(match.Quote(c.literal)).Matcher(), []byte(c.literal)
		l.raceCalls("match: find all `"+c.literal+"` in "+c.name, "bytes",
			func() int { return countMatches(m, c.text) }, func() int { return countIndexes(c.text, literal) })
	}
	l.matchLists()
}

// matchLine races the calls whose cost is mostly fixed.
func (l *library) matchLine(expr string, line []byte) {
	work := func(call string) string { return "match: " + call + " `" + expr + "` in a line" }
	m, re := compile(expr).Matcher(), compileRegexp(expr)
	l.raceCalls(work("compile and find"), "regexp",
		func() bool { return isMatch(compile(expr).Matcher(), line) }, func() bool { return compileRegexp(expr).FindIndex(line) != nil })
	l.raceCalls(work("test for"), "regexp", func() bool { return isMatch(m, line) }, func() bool { return re.Match(line) })
	if re.NumSubexp() == 0 {
		return
	}
	l.raceCalls(work("capture"), "regexp", func() match.Span {
		found, _ := m.Find(line, 0)
		return m.Captures(line, found)[1]
	}, func() match.Span {
		groups := re.FindSubmatchIndex(line)
		return match.Span{Start: groups[2], End: groups[3]}
	})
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
	for _, size := range []int{10_000, 2_000_000} {
		text := string(firstLines(l.code, size))
		l.raceCalls("match: compile and replace 10,000 words in "+sizeOf(text), "strings.Replacer",
			func() string {
				return string(replaceAll(compile(l.words...).Matcher(), match.LiteralTemplate("_"), []byte(text)))
			},
			func() string { return strings.NewReplacer(pairs...).Replace(text) })
	}
	exprs, text := strings.Fields(string(formatEach(l.words[:1000], `%s\(\w+`, `\b%s\s*=`, `\.%s\b`))), firstLines(l.code, 4000)
	l.raceCalls("match: compile and find 1,000 regexes in "+sizeOf(text), "regexp",
		func() int { return countMatches(compile(exprs...).Matcher(), text) }, func() int { return len(compileRegexp(exprs...).FindAllIndex(text, -1)) })
}
