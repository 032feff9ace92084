package main

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }
func (g generator) oneIn(n int) bool           { return g.IntN(n) == 0 }

func (g generator) line() string {
	words := g.IntN(5)
	if g.oneIn(25) {
		words = 60
	}
	line := g.pick("", "", "", "  ", "\t")
	for range words {
		line += g.pick("foo", "foo", "Foo", "FOO", "bar", "baz", "foobar", "foo_bar", "a", "ab", "x", "42",
			"a.b", "(x)", `"q\`, "é", "É", "e\u0301", "straße", "日本", "-v", "$1")
		line += g.pick(" ", " ", " ", "", ",")
	}
	if !g.oneIn(4) {
		line = strings.TrimRight(line, " ")
	}
	return line
}

// forms says which of the rarer forms of file a tree may hold.
type forms struct {
	utf8Mark, unterminated bool
	// binary covers UTF-16 too, which is binary under -E none.
	binary bool
	// large files take several reads, and are shared among workers.
	large bool
}

// content returns text in one of the forms in which people save it.
func (g generator) content(forms forms) []byte {
	ending := g.pick("\n", "\n", "\n", "\r\n")
	var text string
	for range g.IntN(12) {
		text += g.line() + ending
	}
	if forms.large && g.oneIn(4) {
		text = strings.Repeat(text, 300_000/(len(text)+1))
	}
	if forms.unterminated && g.oneIn(3) {
		text += g.line()
	}
	switch form := g.IntN(12); {
	case form == 0 && forms.utf8Mark:
		return []byte("\ufeff" + text)
	case form == 1 && forms.binary:
		return encodeUTF16(binary.LittleEndian, text)
	case form == 2 && forms.binary:
		return encodeUTF16(binary.BigEndian, text)
	case form == 3:
		return []byte(strings.ReplaceAll(text, "é", "\xe9"))
	case form == 4 && forms.binary:
		return []byte("binary " + text + "\x00" + g.line() + "\x00" + g.line() + ending)
	}
	return []byte(text)
}

func encodeUTF16(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func (g generator) tree(t *testing.T) parityTree {
	t.Helper()
	tree := parityTree{dir: t.TempDir(), home: t.TempDir(), forms: forms{utf8Mark: g.oneIn(2), unterminated: g.oneIn(2), binary: g.oneIn(2)}}
	tree.forms.large = !tree.forms.binary && g.oneIn(6)
	write := func(path string, data []byte) {
		path = filepath.Join(tree.dir, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, data, 0o644))
		stamp := time.Unix(1e9+g.Int64N(1e8), 0)
		must(t, os.Chtimes(path, stamp, stamp))
	}
	dirs := []string{"", "", "src/", "src/", "src/deep/", "src.d/", "build/", ".config/", "a b/"}
	names := []string{"a.go", "b.c", "b.h", "B.TXT", "c.txt", "notes", "x.log", ".hidden", "é.md", "src+", "-n", "Makefile"}
	if runtime.GOOS == "linux" {
		names = append(names, "tab\t:name", "new\nline", "bad\xff.c", "q\"\\.txt")
	}
	for i := range 4 + g.IntN(8) {
		path := g.pick(dirs...) + g.pick(names...)
		if i == 0 {
			path = "src/a.go"
		}
		write(path, g.content(tree.forms))
		tree.files = append(tree.files, "./"+path)
	}
	for range g.IntN(4) {
		var rules string
		for range 1 + g.IntN(3) {
			rules += g.pick("*.log", "build/", "/notes", "!x.log", "*.txt", "!.hidden", "deep", "b.*", "!b.c", "**/deep/*.go", "# note") + "\n"
		}
		write(g.pick(".gitignore", ".gitignore", "src/.gitignore", ".ignore", "src/.rgignore", ".git/info/exclude"), []byte(rules))
	}
	write(".extra", []byte("*.c\n"))
	write(".patterns", []byte("foo\r\nba[rz]\n"))
	if !g.oneIn(3) {
		write(".git/HEAD", []byte("ref: refs/heads/main\n"))
	}
	for _, link := range [][2]string{{"link.go", "src/a.go"}, {"linked", "src"}, {"broken", "nowhere"}, {"src/loop", ".."}} {
		if g.oneIn(4) && runtime.GOOS != "windows" {
			must(t, os.Symlink(link[1], filepath.Join(tree.dir, link[0])))
		}
	}
	return tree
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (g generator) pattern() string {
	atom := func() string {
		return g.pick("foo", "foo", "Foo", "bar", "ba[rz]", "a", "x", "é", "a.b", `\w+`, `\d+`, `\s`, `\s+`, ".", ".*", "o*", "x?",
			"^", "$", `\b`, `\B`, `(fo+)`, `(?P<w>\w)`, "(a|b)", "[^a]", `\p{Lu}`, `\W`, `(?i:foo)`, `\(x\)`, "日", " ")
	}
	switch g.IntN(12) {
	case 0:
		return g.pick("", "^$", `\n`, `o\n`, `\n\n`, `foo.*\n.*bar`, `(?s)foo.*?bar`, `\r?\n\s*foo`, "(", `\<foo\>`, `(?-u:\xE9)`, `\Afoo`, `\w\z`)
	case 1, 2:
		return atom() + "|" + atom()
	case 3, 4, 5:
		return atom() + atom()
	}
	return g.pick("foo", atom())
}

func (g generator) perlPattern() string {
	return g.pick(`foo(?= )`, `(?<=foo)\w+`, `(?<![a-z])ba.`, `^(?!.*foo).+`, `(\w+) \1`, `(o)\g{-1}`, `foo\K\w+`, `\w++a`, `(?>fo|foo)b`,
		`\Qa.b\E`, `\h+x`, `[[:<:]]foo[[:>:]]`, `\p{L&}\o{157}`, `(?=.*bar)(?=.*foo)\w`, `foo\R`, `o(?=\n\w)`)
}

// parityOptions holds groups of options that are drawn equally often. An
// option's value follows its first "=".
var parityOptions = [][]string{
	{"-i", "-S", "-s", "-F", "--no-fixed-strings", "-w", "-x", "--no-unicode", "--unicode", "-e=baz", "-f=.patterns", "--engine=auto", "-P", "-P"},
	{"-v", "-v", "--no-invert-match", "-m=1", "-m=2", "--stop-on-nonmatch"},
	{"-U", "-U", "-U", "--multiline-dotall", "--no-multiline", "--crlf", "--crlf", "--no-crlf", "--null-data"},
	{"-A=1", "-B=1", "-C=1", "-C=2", "-A=0", "-B=3", "--passthru", "--context-separator=\\t~", "--no-context-separator"},
	{"-n", "-n", "-N", "-H", "-I", "--heading", "--no-heading", "--column", "--no-column", "-b", "-0", "--vimgrep"},
	{"-o", "-o", "-r=X", "-r=", "-r=[$0|$1|${w}]", "--trim", "-M=12", "-M=30", "--max-columns-preview"},
	{"-c", "--count-matches", "-l", "--files-without-match", "--json", "--json", "--no-json", "-q", "--stats", "--include-zero", "--files"},
	{
		"-p", "--color=always", "--color=always", "--color=never", "--colors=match:none", "--colors=highlight:bg:0x10,2,3",
		"--colors=line:style:intense", "--colors=column:fg:200", "--hyperlink-format=vscode", "--hyperlink-format=default",
		"--field-match-separator=||", "--field-context-separator=", "--path-separator=\\x5c", "--line-buffered",
	},
	{
		"-a", "--binary", "--no-text", "-E=koi8-r", "-E=none", "-E=utf-8", "-E=utf-16le", "--no-encoding", "-j=1", "-j=3",
		"--sortr=path", "--sort=modified", "--sortr=modified", "--no-messages", "-z",
	},
	{
		"-u", "-uu", "--hidden", "--no-hidden", "-L", "--no-ignore", "--ignore", "--no-ignore-dot", "--no-ignore-vcs",
		"--no-ignore-parent", "--no-ignore-exclude", "--no-require-git", "--ignore-file=.extra", "--no-ignore-files",
		"--ignore-file-case-insensitive", "--one-file-system",
	},
	{
		"-g=*.go", "-g=!*.txt", "-g=src/**", "-g=!src", "-g=*.{c,h}", "--iglob=*.txt", "--glob-case-insensitive", "-t=c", "-T=go",
		"-t=all", "--type-add=c:notes", "--type-clear=go", "-d=0", "-d=1", "-d=2", "--max-filesize=100",
	},
}

func (g generator) command(tree parityTree) parityCase {
	for {
		if c := g.anyCommand(tree); !tree.deliberatelyDiffers(c) {
			return c
		}
	}
}

func (g generator) anyCommand(tree parityTree) (c parityCase) {
	for range g.IntN(12) {
		option := g.pick(parityOptions[g.IntN(len(parityOptions))]...)
		c.options = append(c.options, strings.SplitN(option, "=", 2))
	}
	c.operands = []string{"-e", g.pattern()}
	if c.has("-P") && g.oneIn(2) {
		c.operands[1] = g.perlPattern()
	}
	switch g.IntN(10) {
	case 0:
		c.stdin = append(g.content(tree.forms), ""...)
	case 1, 2:
		c.operands = append(c.operands, g.pick(tree.files...))
	case 3:
		c.operands = append(c.operands, g.pick(".", "./", "src", "src/", "./src/../src", tree.dir))
	case 4:
		c.operands = append(c.operands, g.pick(tree.files...), g.pick("src", "missing", g.pick(tree.files...)))
	}
	return c
}

// deliberatelyDiffers reports whether c may meet a difference that docs/cli.md lists.
func (tree parityTree) deliberatelyDiffers(c parityCase) bool {
	pattern := c.operands[1]
	context := c.has("-A", "-B", "-C", "--passthru")
	color := c.has("-p", "--color")
	findsEachMatch := color || c.has("-o", "-r", "--column", "--vimgrep", "--json", "--stats", "--count-matches", "-U")
	unterminated := tree.forms.unterminated || c.has("--null-data", "-E")
	return slices.Contains([]bool{
		unterminated && findsEachMatch && matchesEmptyAtEnd(pattern),
		tree.forms.utf8Mark && c.has("-E"),
		tree.forms.binary && context,
		c.has("--stats") && color,
		c.has("-U") && c.has("-m") && c.has("-r"),
		c.has("-v") && c.has("--stop-on-nonmatch"),
		c.has("-m") && context && c.has("-v", "--stop-on-nonmatch", "-c", "--count-matches", "--stats", "-q", "-P"),
		c.has("-U") && c.has("-m") && strings.Contains(pattern, "^"),
		c.has("--crlf") && (strings.Contains(pattern, `\z`) || c.has("--stop-on-nonmatch", "--passthru", "-m")),
		c.has("-P") && (c.has("--crlf") || c.has("-S") && strings.Contains(pattern, `\p`) || strings.Contains(pattern, "(?-u")),
		c.has("-P") && c.has("--null-data") && findsEachMatch && strings.Contains(pattern, "(?"),
		c.has("-U") && c.has("-v") && (context || c.has("-m")),
		findsEachMatch && strings.Contains(pattern, `\A`),
		c.has("-m") && context && strings.Contains(pattern, `\z`),
		c.has("--hyperlink-format") && c.has("--path-separator"),
		c.has("-L") && c.has("--sort", "--sortr"), // a link and its target tie
		c.has("--engine", "-P") && c.has("--no-unicode") && strings.Contains(pattern, `\p`),
		c.has("--engine") && strings.Contains(pattern, `\n`),
	}, true)
}

func matchesEmptyAtEnd(pattern string) bool {
	re, err := regexp.Compile(`(?:` + pattern + `)\z`)
	return err == nil && (re.MatchString("") || strings.Contains(pattern, `\b`))
}
