package match

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A searchCase gives the matches of a pattern as ripgrep 15 prints them with -o,
// joined by |.
type searchCase struct{ flags, pattern, text, want string }

var searchCases = []searchCase{
	{"", `\w+`, "naïve 世界 a_1—é\u0301", "naïve|世界|a_1|é\u0301"},
	{"", `\d+\s\D`, "x ٣4\u00a0y", "٣4\u00a0y"},
	{"", `\bмир\b`, "мирный мир, замир", "мир"},
	{"", `\B.\B`, "a éße b", "ß"},
	{"", `\<\w|\w\>`, "élan vital", "é|n|v|l"},
	{"", `\b{start}a|b\b{end}`, "aa bb", "a|b"},
	{"", `\b{start-half}-\b{end-half}`, "a- - -b", "-"},
	{"", `(?-u:\b)a`, "éa ba", "a"},
	{"", `\bb`, "a\xffb", "b"},
	{"", `a\B`, "a\xffb", ""},
	{"", `a.b`, "a\xffb aéb", "aéb"},
	{"", `a[^x]b`, "a\xc3b", ""},
	{"", `(?-u)a.b`, "a\xffb aéb", "a\xffb"},
	{"", `(?-u:\xC3)(?-u:[\x80-\xFF])\w`, "éя", "éя"},
	{"", `\xE9\u00E9\x{E9}\U000000E9`, "éééé", "éééé"},
	{"", `(?x) a \  b [ c d ] + \# e{ 1, 2 }`, "a bdc#ee", "a bdc#ee"},
	{"", `(?U)a+|b+?`, "aabb", "a|a|bb"},
	{"", `a(?i)b|c`, "AB aB C", "aB|C"},
	{"", `(?i:k)s`, "\u212As kS", "\u212As"},
	{"", `[a-z&&[^aeiou]]+`, "strange", "str|ng"},
	{"", `[\w--\d]+`, "ab12é", "ab|é"},
	{"", `[a-c~~b-d]`, "abcd", "a|d"},
	{"", `[^a-c--b]`, "abcd", "b|d"},
	{"", `[]a-]+|[-x]`, "]-a x", "]-a|x"},
	{"", `[[:upper:][:^ascii:]]+`, "aBÉéc", "BÉé"},
	{"", `(?i)[^k]`, "kK\u212Aa", "a"},
	{"", `(?i)\p{Lu}+`, "aB1", "aB"},
	{"", `\p{greek}+|\p{sc=Cyrl}|\p{Is_Han}`, "αβ я 世", "αβ|я|世"},
	{"", `\pN\p{gc:Lowercase Letter}\P{L}`, "1a. 1A.", "1a."},
	{"", `\p{Alphabetic}\p{White_Space}\p{Upper}`, "ⅷ Ⓐ", "ⅷ Ⓐ"},
	{"", `\p{Emoji_Presentation}|\p{Extended_Pictographic}`, "a😀©1", "😀|©"},
	{"", `\p{XID_Start}\p{scx=Hira}`, "1ー aー", "aー"},
	{"", `sam|samwise`, "samwise", "sam"},
	{"", `a\s*b`, "a\nb a b", "a b"},
	{"", `\Ab|a\z`, "ba\nba", "b|a|b|a"},
	{"", `\/\-\ `, "/- ", "/- "},
	{"", `a(\r|\n)b|(?:c|\n)+`, "a\rb a\nb c", "a\rb|c"},
	{"-i", `straße|σ`, "STRAẞE STRASSE ςΣ", "STRAẞE|ς|Σ"},
	{"-S", `ab\W`, "AB. ab.", "AB.|ab."},
	{"-S", `[A]b`, "AB Ab", "Ab"},
	{"-S", `\p{Ll}`, "Aa", "a"},
	{"-F", `a.(b`, "a.(b ax(b", "a.(b"},
	{"-w", `foo|foobar`, "foobar éfoo", "foobar"},
	{"-w", `-x`, "a-x -x", "-x"},
	{"-w", `b`, "a\xffb", ""},
	{"-x", `a|ab`, "ab\nabc", "ab"},
	{"--no-unicode -i", `\w+|é`, "aÉ\u212Aé", "a|é"},
	{"--no-unicode -w", `a`, "éa", "a"},
	{"--crlf", `^.+b$`, "ab\r\nabc\r\n", "ab"},
	{"--crlf", `a\s`, "a\r\n", ""},
	{"--null-data", `a\sb|^c`, "a\nb\x00x\nc\x00", "a\nb|c"},
	{"-U", `\Aa|b\z`, "ab\nab", "a|b"},

	{"-P", `(?<=\$)\d+(?!\d|%)`, "$12 $3% 4", "12"},
	{"-P", `\b(\w+) \1\b`, "é é the the then", "é é|the the"},
	{"-P", `(?<q>['"]).*?\k<q>`, `"a'b" 'c'`, `"a'b"|'c'`},
	{"-P", `(?P<a>x)(y)(?P=a)\g{-1}\g1`, "xyxyx", "xyxyx"},
	{"-P -i", `(é)\1`, "éÉ", "éÉ"},
	{"-P", `id=\K\w+`, "id=1 id=é", "1|é"},
	{"-P", `a++a|(?>b*)c`, "aa bc", "bc"},
	{"-P", `^(?=.*b)(?!.*c).+`, "ab\nabc\na", "ab"},
	{"-P", `[[:<:]]\p{L&}\o{142}[[:>:]]`, "xab abc ab", "ab"},
	{"-P", `\Qa.\E+\h\N{2}`, "a.. xy", "a.. xy"},
	{"-P", `a{,2}b{|\<\101(?#note)\e`, "aaab{ <A\x1b", "aab{|<A\x1b"},
	{"-P", `[a&&b[]+`, "a&[", "a&["},
	{"-P", `[[:alpha:]]+\Z`, "ab éc", "éc"},
	{"-P", `(?<=\W)b(?=.)`, "é\xff bé a\xffbc", "b"},
	{"-P", `a\n(?=b)`, "a\nb", ""},
	{"-P", `(<)?\w+(?(1)>|;)`, "<a> b; <c; d>", "<a>|b;|c;"},
	{"-P", `(?<q>')?(?(<q>)a)(?(?=\d)\d\d|b)`, "'a12 b 1", "'a12|b"},
	{"-P", `\Ga,`, "a,a, a,\nba,\na,", "a,|a,|a,"},
	{"-P", `\X`, "e\u0301🇫🇷a", "e\u0301|🇫🇷|a"},
	{"-P -U", `(?<=a\n)b`, "b\na\nb", "b"},
	{"-P -w", `a(?=\W)`, "éa a.", "a"},
	{"-P --no-unicode", `(?<=\xA9).`, "éa", "a"},
}

func (c searchCase) options() Options {
	has := func(flag string) bool { return slices.Contains(strings.Fields(c.flags), flag) }
	opts := Options{
		Literal: has("-F"), Word: has("-w"), WholeLine: has("-x"), Multiline: has("-U"), CRLF: has("--crlf"),
		NullData: has("--null-data"), NoUnicode: has("--no-unicode"), Backtrack: has("-P"),
	}
	if has("-i") {
		opts.Case = CaseInsensitive
	} else if has("-S") {
		opts.Case = CaseSmart
	}
	return opts
}

func TestCases(t *testing.T) {
	for _, c := range searchCases {
		p, text := mustCompile(t, c.options(), c.pattern), []byte(c.text)
		for name, m := range variants(p) {
			var found []string
			for match := range m.All(text) {
				found = append(found, c.text[match.Start:match.End])
			}
			if got := strings.Join(found, "|"); got != c.want {
				t.Errorf("%s %#q (%s) in %q: got %q, want %q", c.flags, c.pattern, name, c.text, got, c.want)
			}
			if !p.SpansLines() && (matchingLines(m, text) != nil) != (found != nil) {
				t.Errorf("%s %#q (%s) in %q: FindLine disagrees with All", c.flags, c.pattern, name, c.text)
			}
		}
		if c.want != "" && !satisfies(p.Required(), text, Span{0, len(text)}) {
			t.Errorf("%s %#q: Required hides %q", c.flags, c.pattern, c.text)
		}
	}
}

func TestCasesAreRipgreps(t *testing.T) {
	version, err := exec.Command("rg", "--version").Output()
	if err != nil || !bytes.HasPrefix(version, []byte("ripgrep 15")) || !bytes.Contains(version, []byte("+pcre2")) {
		t.Skip("needs ripgrep 15 with PCRE2")
	}
	for _, c := range searchCases {
		cmd := exec.Command("rg", append(strings.Fields(c.flags), "--no-config", "-aoe", c.pattern)...)
		cmd.Stdin = strings.NewReader(c.text)
		out, err := cmd.Output()
		if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() > 1 {
			t.Errorf("%s %#q: %s", c.flags, c.pattern, exit.Stderr)
		}
		ending := string(c.options().terminator())
		if c.options().CRLF {
			ending = "\r\n"
		}
		if got := strings.ReplaceAll(strings.TrimSuffix(string(out), ending), ending, "|"); got != c.want {
			t.Errorf("%s %#q in %q: rg finds %q, the table says %q", c.flags, c.pattern, c.text, got, c.want)
		}
	}
}

func TestLoneCRIsText(t *testing.T) {
	const text = "a\rb\r\na\r\n"
	for _, multiline := range []bool{false, true} {
		for pattern, want := range map[string][]Span{`a.*`: {{0, 3}, {5, 6}}, `a.`: {{0, 2}}, `a\sb$`: {{0, 3}}, `[^\r\n]b`: nil} {
			for name, m := range variants(mustCompile(t, Options{CRLF: true, LoneCR: true, Multiline: multiline}, pattern)) {
				if got := slices.Collect(m.All([]byte(text))); !slices.Equal(got, want) {
					t.Errorf("%#q (%s): got %v, want %v", pattern, name, got, want)
				}
			}
		}
	}
	if _, err := Compile([]string{`(,|\n)`}, Options{StrictBreaks: true}); err == nil {
		t.Error("a line break was dropped from a choice")
	}
}

func TestErrorsPointAtTheFault(t *testing.T) {
	for _, c := range []struct{ flags, before, after, reason string }{
		{"", "a", "(b", "unclosed group"},
		{"", "a", ")b", "unopened group"},
		{"", "é", "[a", "unclosed character class"},
		{"", "[a", "z-a]", "range"},
		{"", "[", `\d-a]`, "range boundary"},
		{"", "a|", "*", "missing expression"},
		{"", "(?i)", "+", "missing expression"},
		{"", "func() ", "{", "unclosed counted repetition"},
		{"", "a", "{,2}", "decimal"},
		{"", "a", "{3,2}", "count range"},
		{"", "a", `\`, "incomplete escape"},
		{"", "a", `\y`, "unrecognized escape"},
		{"", "a", `\x{D800}`, "scalar value"},
		{"", "a", `\p{Elvish}`, "property not found"},
		{"", "(?-u)[", "é]", "Unicode not allowed"},
		{"", "", `\b{middle}`, "word boundary"},
		{"", "(?i", "z)", "unrecognized flag"},
		{"", "(?i-", ")", "expected a flag"},
		{"", "(?<a>x)(?<", "a>y)", "duplicate"},
		{"", "(?<a", " b>x)", "invalid character"},
		{"", "a", "(?=b)", "look-around"},
		{"", "(a)", `\1`, "backreferences"},
		{"", "a", `\n`, "multiline"},
		{"", `(a|\n)(ab|`, `\n)`, "multiline"},
		{"", `(.|`, `\n)`, "multiline"},
		{"-F", "a", "\nb", "multiline"},
		{"--crlf", "a", `[\r\n]`, "multiline"},
		{"--null-data", "a", `\x00`, "multiline"},
		{"", "a{1000}{1000}", "{1000}", "size limit"},
		{"", "a", "{99999999999}", "size limit"},
		{"", strings.Repeat("(", 250), strings.Repeat("(", 1e5), "nested"},
		{"", strings.Repeat("[", 250), strings.Repeat("[", 1e5), "nested"},
		{"-P", "(a)", `\2`, "does not exist"},
		{"-P", "(a", "(?1))", "recursion"},
	} {
		pattern := c.before + c.after
		_, err := Compile([]string{"fine", pattern}, searchCase{flags: c.flags}.options())
		fault, ok := errors.AsType[*Error](err)
		if !ok || fault.Pattern != pattern || fault.Offset != len(c.before) || !strings.Contains(fault.Reason, c.reason) {
			t.Errorf("%s %#.40q: got %v, want %q at offset %d", c.flags, pattern, err, c.reason, len(c.before))
		}
	}
}

func TestBreaksHoldOnlyWhereTheyAreWritten(t *testing.T) {
	// The first has too many spellings, so it is cut inside the word.
	for _, expr := range []string{`\b[a-f]long[g-l]`, `alongg\b$`} {
		checkAgainstRegexp(t, expr, [][]byte{[]byte(strings.Repeat("alongg\n\n", 20))})
	}
}

func describe(need *Need) string {
	var parts []string
	for _, part := range need.Parts {
		parts = append(parts, describe(part))
	}
	switch need.Op {
	case NeedAll:
		return strings.Join(parts, " ")
	case NeedAny:
		return "(" + strings.Join(parts, "|") + ")"
	}
	mark := func(on bool, sign string) string { return map[bool]string{true: sign}[on] }
	return fmt.Sprintf("%s%s%s%s", mark(need.FoldASCII, "~"), mark(need.BreakBefore, "<"), need.Text, mark(need.BreakAfter, ">"))
}

func TestRequiredKeepsLongLiterals(t *testing.T) {
	for pattern, want := range map[string]string{
		`\bfoo_bar\b`:       "<foo_bar>",
		`\bfoo\B`:           "<foo",
		`\s+foo\s*\(`:       "<foo> <(>",
		`\s*foo\s*x`:        "foo x",
		`(^|\W)(a|bc)$`:     "(<a>|<bc>)",
		`\b.foo`:            "foo",
		`(?i)\bif\b|^do`:    "(~<if>|~<do)",
		`^static \w+_irq\(`: "<static > _irq(>",
		`(?i)pm_resume`:     "(~pm_resume|~pm_reſume)",
		`colou?r_(fg|bg)`:   "(color_fg|color_bg|colour_fg|colour_bg)",
		`foo\d+|bar.*baz`:   "(foo|bar baz)",
		`x(ab)+y`:           "xab aby",
		`foo|\w+`:           "",
		`[a&&b]`:            "()",
	} {
		if got := describe(mustCompile(t, Options{}, pattern).Required()); got != want {
			t.Errorf("%#q needs %q, want %q", pattern, got, want)
		}
	}
}
