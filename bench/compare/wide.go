package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// A wideInput is a place to search, and what to ask of it.
type wideInput struct {
	name string
	// dir is where the commands run, and operands follow their arguments.
	dir      string
	operands []string
	// script runs the command as "$@", if it is set.
	script string
	// Each row is a list of arguments, separated by spaces.
	rows []string
}

func wideInputs(data, goSource, nodeModules string, goFiles []string) []wideInput {
	in := func(name string) string { return filepath.Join(data, name) }
	file := func(name string, rows ...string) wideInput {
		return wideInput{name: name, dir: data, operands: []string{name}, rows: rows}
	}
	return []wideInput{
		{name: "Go", dir: goSource, rows: []string{
			"-c err", "--count-matches err", "-l func", "--files-without-match Deadline", `-o \w+Error\b`, "-v e", "-c -v err",
			"-w err", "-x }", "-i deadline", "-C 3 Deadline", "-C 3 return", `-U \{\n\s+return\snil\n`, `-U (?s)/\*.*?\*/`,
			`-r $2.$1 (\w+)\.(Lock)`, "--json Errorf", "--color always err", "--vimgrep err", "--passthru Deadline",
			"--sort path Deadline", "--sort modified Deadline", "-t asm MOVQ", "-g *_test.go Deadline", "-m 1 err", "-a -c ELF",
			"--ignore-file " + in("rules") + " Deadline", "-c -F -f " + in("words"), `-P \w+(?=\.Lock)`,
		}},
		{name: "5,000 paths", dir: goSource, operands: goFiles[:min(5000, len(goFiles))], rows: []string{"Deadline"}},
		{name: "node_modules", dir: nodeModules, rows: []string{
			"-u function", "-u -l require", `-u -o https?://[\w./-]+`, "-u -i -w promise", "-u --column -M 200 return", "-u --json prototype",
		}},
		{name: "links", dir: in("links"), rows: []string{"-L Deadline"}},
		{name: "flat", dir: in("flat"), rows: []string{"--files", "value_00042", "-l value"}},
		{name: "deep", dir: in("deep"), rows: []string{"--files", "value_00042"}},
		{name: "gzip", dir: in("gzip"), rows: []string{"-z Deadline"}},
		file("code",
			"Deadline", "-n Deadline", "-c err", "-n -i deadline", "-w -n err", "-v -c err", "-o [A-Z]\\w+", "-m 1000 -n Deadline", `-U \{\n\s+return\snil\n`,
			"-E latin1 -n Deadline", "-c -F -f words", "-o -F -w -f words",
			`-c [a-q][^u-z]{13}x`, `-c \w{5}\s\w{5}\s\w{5}`),
		// On all of the code, these take ripgrep minutes.
		file("code-head", "-c -F -i -f words", "-c -f regexes", `-c [a-z].{20}[A-Z]\d`),
		{name: "code on stdin", dir: data, script: `exec "$@" <code`, rows: []string{"-n Deadline", "-c err"}},
		{name: "code in a pipe", dir: data, script: `cat code | "$@"`, rows: []string{"-n Deadline", "-n err"}},
		file("bits", "-c 1[01]{20}0$", "-o 1[01]{16}00000000"),
		file("prose", "-n жизнь", "-i -n жизнь", "-w -c и", "-n 世界", "-i -c λόγος|жизнь|мир", `-o \p{Greek}{9}`, `-c \w{12}`, `-c \b\p{Lu}\w+\s\p{Lu}`),
		file("prose-utf16", "-n жизнь", "-i -c λόγος"),
		file("prose-sjis", "-E shift_jis -n 世界"),
		file("log", "-c ERROR", "ERROR", `-o "user":"\w+7"`, `-o \d+\.\d+\.\d+\.\d+`, "-c ERROR.*timeout", "--color always -i timeout", "-C 1 -n ERROR"),
	}
}

func (b *bench) wide() error {
	goSource, err := goSourceTree()
	if err != nil {
		return err
	}
	goFiles, err := program(goSource, "rg", "--files", "--null", "--sort", "path", "--type", "go").paths()
	if err != nil {
		return err
	}
	node, err := b.nodePeers()
	if err != nil {
		return err
	}
	data, err := b.cached("wide", func(path string) error { return writeWideInputs(path, goSource, goFiles) })
	if err != nil {
		return err
	}
	var errs []error
	for _, input := range wideInputs(data, goSource, filepath.Join(node, "node_modules"), goFiles) {
		for _, row := range input.rows {
			work := input.name + ": `" + strings.ReplaceAll(row, data+string(filepath.Separator), "") + "`"
			if b.only.MatchString(work) {
				errs = append(errs, b.raceWide(work, input, strings.Fields(row)))
			}
		}
	}
	return errors.Join(errs...)
}

func (b *bench) raceWide(work string, input wideInput, args []string) error {
	args = append(args, input.operands...)
	ours, peer := b.grep(input.dir, args...), program(input.dir, "rg", args...)
	if input.script != "" {
		ours, peer = ours.within(input.script), peer.within(input.script)
	}
	checkOurs, checkPeer := ours, peer
	if slices.Contains(args, "--json") {
		// The other messages hold timings.
		const matches = `"$@" | grep '^{"type":"match"'`
		checkOurs, checkPeer = ours.within(matches), peer.within(matches)
	}
	if err := sameAnswer(checkOurs, checkPeer); err != nil {
		return err
	}
	goal := noSlower
	if slices.Contains(args, "-P") {
		goal = noTarget // PCRE2 compiles to machine code
	}
	_, err := race{work, "rg", timed(ours.run), timed(peer.run), goal}.run(b.runs)
	return err
}
