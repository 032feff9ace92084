package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A wideInput is a place to search, and what to ask of it.
type wideInput struct {
	name string
	// dir is where the commands run, and operands follow their arguments.
	dir      string
	operands []string
	// script runs the command as "$@", if it is set.
	script string
	// small multiplies the runs; cold takes the files out of the page cache before each.
	small, cold bool
	// Each row is a list of arguments, separated by spaces.
	rows []string
}

func wideInputs(data, goSource, nodeModules string, goFiles []string) []wideInput {
	in := func(name string) string { return filepath.Join(data, name) }
	file := func(name string, rows ...string) wideInput {
		return wideInput{name: name, dir: data, operands: []string{name}, rows: rows}
	}
	modes := []string{
		"-c err", "--count-matches err", "-l func", "--files-without-match Deadline", `-o \w+Error\b`, "-v e", "-c -v err",
		"-w err", "-x }", "-i deadline", "-S deadline", "-C 3 Deadline", "-C 3 return", `-U \{\n\s+return\snil\n`, `-U (?s)/\*.*?\*/`,
		`-r $2.$1 (\w+)\.(Lock)`, "--json Errorf", "--json err", "--color always err", "--vimgrep err", "--passthru Deadline",
		"--stats err", "-b -o err", "--heading -n err", "-p err", "-0 -l err", "--trim err", "--crlf err$", "-q func", "-q nowhere_at_all",
		"-M 40 --max-columns-preview err", "--null-data -c err", "--no-unicode -w err", "--stop-on-nonmatch err", "-c --include-zero Deadline",
		"--sort path Deadline", "--sortr path Deadline", "--sort modified Deadline", "-j 1 Deadline", "--line-buffered Deadline",
		"-t go MOVQ", "-g *_test.go Deadline", "--max-depth 2 err", "--max-filesize 20K err", "-uuu Deadline", "-m 1 err", "-a -c ELF",
		"--ignore-file " + in("rules") + " Deadline", "-c -F -f " + in("words"), `-P \w+(?=\.Lock)`,
	}
	return []wideInput{
		{name: "Go", dir: goSource, rows: append([]string{"-t asm MOVQ"}, modes...)},
		{name: "a small package", dir: filepath.Join(goSource, "context"), small: true, rows: modes},
		{name: "a small file", dir: goSource, operands: []string{"context/context.go"}, small: true, rows: []string{
			"Deadline", "-n -i -C 2 deadline", `-o \w+Error\b`, "--json err", "-E latin1 err",
		}},
		{name: "a small pipe", dir: goSource, script: `cat context/context.go | "$@"`, small: true, rows: []string{"Deadline"}},
		{name: "5,000 paths", dir: goSource, operands: goFiles[:min(5000, len(goFiles))], rows: []string{"Deadline"}},
		{name: "node_modules", dir: nodeModules, rows: []string{
			"-u function", "-u -l require", `-u -o https?://[\w./-]+`, "-u -i -w promise", "-u --column -M 200 return", "-u --json prototype",
		}},
		{name: "links", dir: in("links"), rows: []string{"-L Deadline"}},
		{name: "flat", dir: in("flat"), rows: []string{"--files", "value_00042", "-l value"}},
		{name: "deep", dir: in("deep"), rows: []string{"--files", "value_00042"}},
		{name: "gzip", dir: in("gzip"), rows: []string{"-z Deadline", "--pre zcat Deadline"}},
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
		file("prose-1251", "-E windows-1251 -n жизнь"),
		file("prose-sjis", "-E shift_jis -n 世界"),
		file("log", "-c ERROR", "ERROR", `-o "user":"\w+7"`, `-o \d+\.\d+\.\d+\.\d+`, "-c ERROR.*timeout", "--color always -i timeout", "-C 1 -n ERROR"),
		{name: "Go, cold", dir: in("cold/go"), cold: true, rows: []string{"Deadline", "-l func", "-t asm MOVQ"}},
		{name: "a large file, cold", dir: in("cold/large"), operands: []string{"code"}, cold: true, rows: []string{"-n Deadline"}},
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
	data, err := b.wideData()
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
	return errors.Join(append(errs, b.besideSd(data))...)
}

func (b *bench) raceWide(work string, input wideInput, args []string) error {
	args = append(args, input.operands...)
	ours, peer := b.grep(input.dir, args...), program(input.dir, "rg", args...)
	if input.script != "" {
		ours, peer = ours.within(input.script), peer.within(input.script)
	}
	checkOurs, checkPeer := ours, peer
	for flag, filter := range steadied {
		if slices.Contains(args, flag) {
			checkOurs, checkPeer = ours.within(`"$@" `+filter), peer.within(`"$@" `+filter)
		}
	}
	if err := sameAnswer(checkOurs, checkPeer); err != nil {
		return err
	}
	r, runs := race{work, "rg", timed(ours.run), timed(peer.run), noSlower}, b.runs
	if slices.Contains(args, "-P") {
		r.target = noTarget // PCRE2 compiles to machine code
	}
	if input.small {
		runs *= quick / 4
	}
	if input.cold {
		r.ours, r.peer = r.ours.cold(input.dir), r.peer.cold(input.dir)
	}
	_, err := r.run(runs)
	return err
}

// steadied holds, for an argument, what turns the output into lines that are the
// same on each run, and that show all that the row asks for in any order.
var steadied = map[string]string{
	"--json":  `| grep '^{"type":"match"'`,
	"--stats": `| grep -Ev '^[0-9.]+ (seconds|bytes) '`,
	"-0":      `| tr '\0' '\n'`, "--null-data": `| tr '\0' '\n'`,
	"-q":   "&& echo found",
	"path": "| cat -n", // as in --sort path
}

// cold takes the contents of the files below dir out of the page cache before
// each run. Their directories and inodes stay, as only root can drop those.
func (t trial) cold(dir string) trial {
	return func() (time.Duration, error) {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				err = evict(path)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		return t()
	}
}

// besideSd times the ways to replace in one file. Each script prints the same for both sides.
func (b *bench) besideSd(data string) error {
	grep := filepath.Join(b.bin, "fsu-grep")
	for _, size := range []struct {
		file string
		runs int
	}{{"code-head", b.runs * quick / 4}, {"code", b.runs}} {
		path := filepath.Join(b.scratch, size.file)
		run := func(script string) command {
			return shell(b.scratch, script, grep, path, filepath.Join(data, size.file))
		}
		const fresh = `cp "$3" "$2"; sync "$2"; `
		restore := run(fresh).run
		for _, row := range []struct {
			work, peerName, ours, peer, check string
			goal                              target
		}{
			{"--passthru -r", "sd", `"$1" --passthru -r failure err <"$2"`, `sd err failure <"$2"`, "", noSlower},
			{"--diff", "sd | diff -u", `"$1" --diff -r Failure Errorf "$2"`, `sd Errorf Failure <"$2" | diff -u "$2" -`, ` | grep '^+.*Failure'`, noSlower},
			// sd keeps no backup and does not sync.
			{"--write", "sd", `"$1" -q --write -r Failure Errorf "$2"`, `sd Errorf Failure "$2"`, `; cat "$2"`, noTarget},
		} {
			work := size.file + ": `" + row.work + "`"
			if !b.only.MatchString(work) {
				continue
			}
			if err := inOrder(func() error { return sameAnswer(run(fresh+row.ours+row.check), run(fresh+row.peer+row.check)) }, restore); err != nil {
				return err
			}
			r := race{work, row.peerName, timed(run(row.ours).run).then(restore), timed(run(row.peer).run).then(restore), row.goal}
			if _, err := r.run(size.runs); err != nil {
				return err
			}
		}
	}
	return nil
}
