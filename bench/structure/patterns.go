package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"fsu/match/code"
)

var scriptPatterns = []string{
	"$A.push($B)", "Object.keys($A)", "require($A)", "$A === undefined", "new Error($$$A)", "$A.map($F)", "typeof $A", "$A && $A.$B", "useState($$$A)",
}

var patterns = map[string][]string{
	"C":          {"kfree($A)", "memcpy($A, $B, $C)", "dev_err($D, $$$A)", "return -$A;", "$A == NULL", "if (!$A) return $B;", "$A->flags & $B"},
	"C++":        {"std::move($A)", "BOOST_ASSERT($A)", "$A.size()", "return *$A;", "$A != $B.end()"},
	"Go":         {"len($A)", "append($A, $$$B)", "fmt.Errorf($$$A)", "$A != nil", "$A = append($A, $B)", "$A.Close()", "if err != nil { $$$A }"},
	"Python":     {"len($A)", "isinstance($A, $B)", "$A.append($B)", "$A is None", "self.assertEqual($A, $B)", "raise ValueError($$$A)"},
	"Rust":       {"Some($A)", "$A.unwrap()", "$A.len() == $B", "Box::new($A)", "$A.map($F)", "return Err($A)"},
	"Java":       {"$A.equals($B)", "$A == null", "new IllegalArgumentException($$$A)", "Math.max($A, $B)", "$A.append($B)"},
	"C#":         {"nameof($A)", "$A == null", "new ArgumentNullException($$$A)", "$A.Add($$$B)"},
	"JavaScript": scriptPatterns, "TypeScript": scriptPatterns, "TSX": scriptPatterns,
}

// astGrepRule spells a pattern so that ast-grep reads it as an expression or a
// statement. On its own, it takes some calls for declarations or conversions.
func astGrepRule(kind, pattern string) (string, error) {
	var rule any = pattern
	isCall := pattern[len(pattern)-1] == ')' && !slices.Contains([]string{"$A != $B.end()", "$A = append($A, $B)"}, pattern)
	switch {
	case kind == "Go" && isCall:
		rule = map[string]string{"context": "func f() { x = " + pattern + " }", "selector": "call_expression"}
	case (kind == "C" || kind == "C++") && isCall:
		rule = map[string]string{"context": "void f() { x = " + pattern + "; }", "selector": "call_expression"}
	}
	language := map[string]string{"C++": "cpp", "C#": "csharp"}[kind]
	if language == "" {
		language = kind
	}
	text, err := json.Marshal(map[string]any{"id": "pattern", "language": language, "rule": map[string]any{"pattern": rule}})
	return string(text), err
}

type place struct {
	path       string
	start, end int
}

func measurePatterns(c corpus) error {
	if patterns[c.kind] == nil {
		return nil
	}
	sources, err := c.sample()
	if err != nil {
		return err
	}
	var theirs, ours, shared int
	var theirTime, ourTime float64
	for _, pattern := range patterns[c.kind] {
		rule, err := astGrepRule(c.kind, pattern)
		if err != nil {
			return err
		}
		args := append([]string{"ast-grep", "scan", "--json=stream", "--inline-rules", rule}, pathsOf(sources)...)
		out, err := cachedOutput(sources, args...)
		if err != nil {
			return err
		}
		hits, err := parseAstGrep(out)
		if err != nil {
			return err
		}
		found, seconds, err := search(pattern, sources)
		if err != nil {
			return err
		}
		if pattern == patterns[c.kind][0] {
			// "run" is the command that skips files which lack a literal.
			ourTime = seconds
			if _, theirTime, err = run(sources, append([]string{"ast-grep", "run", "-p", pattern}, pathsOf(sources)...)...); err != nil {
				return err
			}
		}
		theirs, ours = theirs+len(hits), ours+len(found)
		for _, hit := range hits {
			p := place{hit.File, hit.Range.ByteOffset.Start, hit.Range.ByteOffset.End}
			if found[p] {
				shared++
				delete(found, p)
			} else {
				notePlace("missed", pattern, p, sources)
			}
		}
		for p := range found {
			notePlace("extra", pattern, p, sources)
		}
	}
	fmt.Printf("%-10s %d hits of ast-grep: found %s, and %d more; %s %.0f times as fast\n",
		c.kind, theirs, percent(shared, theirs), ours-shared, patterns[c.kind][0], theirTime/ourTime)
	return nil
}

// search does what a search with no index does: it reads every file, and parses
// those that hold the pattern's literals.
func search(pattern string, sources []source) (map[place]bool, float64, error) {
	p, err := code.Compile(pattern)
	if err != nil {
		return nil, 0, err
	}
	literals := p.Literals()
	found := map[place]bool{}
	var f code.File
	seconds, err := fastest(sources, func(s source) error {
		text, err := os.ReadFile(s.path)
		if err != nil || slices.ContainsFunc(literals, func(l string) bool { return !bytes.Contains(text, []byte(l)) }) {
			return err
		}
		parseErr := f.Parse(s.lang, text)
		matches, err := p.Find(&f)
		for _, m := range matches {
			found[place{s.path, m.Start, m.End}] = true
		}
		return errors.Join(parseErr, err)
	})
	return found, seconds, err
}

func notePlace(what, pattern string, p place, sources []source) {
	text := sources[slices.IndexFunc(sources, func(s source) bool { return s.path == p.path })].text
	note(what, p.path, 1+bytes.Count(text[:p.start], []byte("\n")), pattern,
		fmt.Sprintf("| %q %.80q %q", text[max(0, p.start-20):p.start], text[p.start:p.end], text[p.end:min(len(text), p.end+8)]))
}
