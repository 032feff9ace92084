package replace

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"fsu/match"
	"fsu/scan"
)

var (
	regex     = Options{}
	literal   = Options{Literal: true}
	multiline = Options{Multiline: true}
	passage   = Options{Multiline: true, Literal: true}
)

func utf16LE(s string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(s)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestOnlyTheMatchesChange(t *testing.T) {
	anyCase := Options{Literal: true, Case: match.CaseInsensitive}
	tests := []struct {
		name, in, find, with string
		opts                 Options
		want                 string
	}{
		{"Latin-1", "# gr\xfcn\nmax=4\n", "max=4", "max=5", literal, "# gr\xfcn\nmax=5\n"},
		{"dollars", "kill PID\n", "pid", `$$ ${1} $0\n`, anyCase, "kill $$ ${1} $0\\n\n"},
		{"no second pass", "log log", "log", "catalog", literal, "catalog catalog"},
		{"groups", "a=b\n", `(\w)=(?P<v>\w)`, "${v}=$1$$", regex, "b=a$\n"},
		{"whole word", "a ab a_ a\n", "a", "x", Options{Word: true}, "x ab a_ x\n"},
		{"mark", "\xef\xbb\xbfa\n", "^a", "b", regex, "\xef\xbb\xbfb\n"},
		{"UTF-16", utf16LE("😀 é a\r\nb"), "a", "ü\n", literal, utf16LE("😀 é ü\r\n\r\nb")},
		{"binary", "a\n\x00", "a", "b", literal, "a\n\x00"},
		{"new lines", "p\r\nq\r\np\n", "p", "p\nz", literal, "p\r\nz\r\nq\r\np\nz\n"},
		{"a second CR is text", "a\r\r\nb\r\r\n", `a(\s+)b`, "c${1}d", multiline, "c\r\r\nd\r\r\n"},
		{"a second CR, spelled", "a\r\r\nb\r\r\n", "a\r\r\nb", "c\r\r\nd", passage, "c\r\r\nd\r\r\n"},
		{"LF text", "up\r\ndown\r\n", "up\ndown", "down\nup", passage, "down\r\nup\r\n"},
		{"CRLF text", "up\ndown\n", "up\r\ndown", "down\r\nup", passage, "down\nup\n"},
		{"escaped break", "a\r\nb\r\n", `(.*)\n(.*)\n`, "$2\n$1\n", multiline, "b\r\na\r\n"},
		{"dot before CR", "a\r\nb\r\n", "(.+)", "[$1]", regex, "[a]\r\n[b]\r\n"},
		{"end of line", "a\r\n", "$", ";", regex, "a;\r\n"},
		{"trailing blanks", "a \r\nb\r\n", `\s+$`, "", regex, "a\r\nb\r\n"},
		{"CR removed on purpose", "a\r\nb\r\n", `\r$`, "", regex, "a\nb\n"},
		{"CRLF removed on purpose", "a\r\nb\r\n", "\r\n", "\n", passage, "a\nb\n"},
		{"CR added on purpose", "a\nb\n", "\n", "\r\n", passage, "a\r\nb\r\n"},
	}
	dir := t.TempDir()
	for _, test := range tests {
		if got := replaced(t, dir, test.in, test.find, test.with, test.opts); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestBadRules(t *testing.T) {
	for _, test := range [][3]string{{"", "x", "empty"}, {"(a)", "$1_b", "${1}_b"}, {"a", "$total", "$$"}, {"(", "x", "("}} {
		if _, err := Compile([]string{test[0]}, test[1], regex); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q to %q: got %v, want an error with %q", test[0], test[1], err, test[2])
		}
	}
}

func TestPreserveCase(t *testing.T) {
	const forms = "fooBar FooBar FOO_BAR foo_bar foo-bar Foo_Bar foobar FOOBAR getFooBar"
	const want = "bazQux BazQux BAZ_QUX baz_qux baz-qux Baz_Qux bazqux BAZQUX getBazQux"
	tests := [][4]string{
		{forms, "fooBar", "bazQux", want},
		{forms, "FOO_BAR", "BAZ_QUX", want},
		{forms, "foo_bar", "BazQux", want},
		{"fooBar FOO_BAR FooBar", "fooBar", "one", "one ONE One"},
		{"user User USER user_id userId", "user", "accountHolder", "accountHolder AccountHolder ACCOUNT_HOLDER account_holder_id accountHolderId"},
		{"user User userId", "user", "account_holder", "account_holder AccountHolder accountHolderId"},
		{"getUrl get_url GetURL", "getUrl", "parseURL", "parseURL parse_url ParseURL"},
		{"Hello world, HELLO WORLD", "hello world", "good day", "Good day, GOOD DAY"},
		{"utf8Name UTF8_NAME Utf8Name", "utf8Name", "base64Text", "base64Text BASE64_TEXT Base64Text"},
		{"a_b aB", "a_b", "base64URLs", "base64_urls base64URLs"},
		{"Élan ÉLAN", "élan", "über", "Über ÜBER"},
		{"_fooBar() _FOO_BAR()", `_foo_?bar\(`, "_aB(", "_aB() _A_B()"},
		{"12", "12", "aB", "aB"},
	}
	dir := t.TempDir()
	for _, test := range tests {
		if got := replaced(t, dir, test[0], test[1], test[2], Options{PreserveCase: true}); got != test[3] {
			t.Errorf("%s to %s: got %q, want %q", test[1], test[2], got, test[3])
		}
	}
}

func randomText(rng *rand.Rand, pieces []string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(pieces[rng.IntN(len(pieces))])
	}
	return text.String()
}

// byLine is the oracle: regexp, applied to each line.
func byLine(re *regexp.Regexp, content, replacement string) string {
	var out strings.Builder
	for line := range strings.Lines(content) {
		body, ended := strings.CutSuffix(line, "\n")
		if out.WriteString(re.ReplaceAllString(body, replacement)); ended {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// The same change is made to LF text, and to that text as other editors save it.
func TestAgainstRegexp(t *testing.T) {
	atoms := []string{"a", "b", "é", "a+", "b*", ".", ".*", "[ab]", "[^a]", " ", "(?:a|bb)", "a?"}
	saves := map[string]func(string) string{
		"LF":     func(s string) string { return s },
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"mark":   func(s string) string { return "\xef\xbb\xbf" + s },
		"UTF-16": utf16LE,
	}
	rng, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for range 400 {
		content := "c\n" + randomText(rng, []string{"a", "b", "é", " ", "\n", "ab"}, rng.IntN(30))
		find := randomText(rng, []string{"", "", "^"}, 1) + "(" + randomText(rng, atoms, 1+rng.IntN(2)) + ")" + randomText(rng, atoms, rng.IntN(2)) + randomText(rng, []string{"", "", "$"}, 1)
		with := randomText(rng, []string{"x", "${1}", "${0}", "$$", "\n", "ü"}, rng.IntN(4))
		opts, want := regex, byLine(regexp.MustCompile(find), content, with)
		if rng.IntN(3) == 0 {
			find += `\n` + randomText(rng, atoms[:4], rng.IntN(2))
			opts, want = multiline, regexp.MustCompile("(?m)"+find).ReplaceAllString(content, with)
		}
		for name, save := range saves {
			if got := replaced(t, dir, save(content), find, with, opts); got != save(want) {
				t.Fatalf("%s: %q to %q in %q:\ngot  %q\nwant %q", name, find, with, content, got, save(want))
			}
		}
	}
}

// The search sees a file's own line endings, and must not hide it from the rule.
func TestSearchFindsEveryFileThatWouldChange(t *testing.T) {
	atoms := []string{"a", "b", ".", `\s`, "[^a]", `\n`, `\r`, `\r?\n`, "^", "$", `\A`, `\z`, `\b`, "a*", `(?!\s)`, `(?<=\n)`}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 600 {
		find, content := randomText(rng, atoms, 1+rng.IntN(3)), []byte(randomText(rng, []string{"a", "b", "\r", "\n", "\r\n"}, rng.IntN(6)))
		rule, err := Compile([]string{find}, "x", Options{Multiline: rng.IntN(2) == 0, Word: rng.IntN(8) == 0, Backtrack: strings.Contains(find, "(?")})
		if err != nil {
			t.Fatal(err)
		}
		var found fileCounter
		if err := scan.NewSearcher(rule.Candidates(), scan.Options{Detail: scan.Presence}).Search("", content, &found); err != nil {
			t.Fatal(err)
		}
		if spans, _ := rule.AppendSpans(nil, content); len(spans) > 0 && found.matched == 0 {
			t.Errorf("%q with %+v changes %q, but the search passes over it", find, rule.Pattern().Options(), content)
		}
	}
}

type fileCounter struct{ matched int64 }

func (c *fileCounter) File(f *scan.File) error         { c.matched += f.Lines; return nil }
func (*fileCounter) Line(*scan.File, *scan.Line) error { return nil }
func (*fileCounter) Problem(err error) error           { return err }
func (*fileCounter) Flush() error                      { return nil }
