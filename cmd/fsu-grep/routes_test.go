package main

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"fsu/edit"
	"fsu/internal/testenv"
	"fsu/internal/tools"
	"fsu/internal/tools/tool"
	"fsu/match"
)

// savedForms are the ways in which editors save a text, by file name.
var savedForms = map[string]func(string) string{
	"lf":   func(s string) string { return s },
	"crlf": strings.NewReplacer("\n", "\r\n").Replace,
	"cr":   strings.NewReplacer("\n", "\r").Replace,
	"bom":  func(s string) string { return "\uFEFF" + s },
	"utf16": func(s string) string {
		out := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(s, "\n", "\r\n"))) {
			out = append(out, byte(unit), byte(unit>>8))
		}
		return string(out)
	},
}

type replacement struct {
	find, with         string
	literal, multiline bool
}

// byRegexp returns what package regexp makes of a text whose lines end in LF.
func (r replacement) byRegexp(text string) string {
	if r.literal {
		return strings.ReplaceAll(text, r.find, r.with)
	}
	re := regexp.MustCompile("(?m)" + r.find)
	texts := strings.Split(text, "\n")
	if r.multiline || strings.Contains(r.find, `\n`) || strings.Contains(r.find, `\A`) {
		texts = []string{text}
	}
	for i := range texts {
		texts[i] = re.ReplaceAllString(texts[i], r.with)
	}
	return strings.Join(texts, "\n")
}

// send makes the replacement in the named files of dir, by one route. It ignores
// failures, since finding nothing is one, and the files show any other.
func (r replacement) send(t *testing.T, session *tools.Session, route, dir string, names []string) {
	type object = map[string]any
	call := func(tool string, args object) {
		encoded, _ := json.Marshal(args)
		session.Call(t.Context(), tools.Request{Tool: tool, Args: string(encoded)})
	}
	mode, step := "regex", object{"action": "regex_transform", "params": object{"patterns": []object{{"pattern": r.find, "replacement": r.with, "multiline": r.multiline}}}}
	args := []string{"--write", "-e", r.find, "-r", r.with, dir}
	if r.literal {
		mode, args = "search_replace", append(args, "-F")
		step = object{"action": "multi_edit", "params": object{"edits": []object{{"mode": mode, "pattern": r.find, "replacement": r.with}}}}
	}
	if r.multiline {
		args = append(args, "-U")
	}
	switch route {
	case "write":
		_ = exec.Command("fsu-grep", args...).Run()
	case "project_replace":
		call(route, object{"path": dir, "find": r.find, "replace": r.with, "literal": r.literal, "multiline": r.multiline})
	}
	for _, name := range names {
		switch path := filepath.Join(dir, name); route {
		case "edit_file":
			call(route, object{"path": path, "mode": mode, "pattern": r.find, "replacement": r.with, "multiline": r.multiline})
		case "pipeline":
			step["params"].(object)["path"] = path
			call("batch_operations", object{"pipeline_json": object{"steps": []object{step}}})
		}
	}
}

// checkSearch demands that search_files finds a match in text, with LF and with CRLF,
// exactly when an edit does.
func (r replacement) checkSearch(t *testing.T, session *tools.Session, dir, text string) {
	rule, err := edit.Compile([]string{r.find}, "", match.Options{Literal: r.literal, Multiline: r.multiline})
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{"lf", "crlf"} {
		path, saved := filepath.Join(dir, "searched"), []byte(savedForms[form](text))
		if err := os.WriteFile(path, saved, 0o644); err != nil {
			t.Fatal(err)
		}
		spans, _ := rule.AppendSpans(nil, saved)
		args, _ := json.Marshal(map[string]any{"path": path, "pattern": r.find, "literal": r.literal, "multiline": r.multiline})
		reply := session.Call(t.Context(), tools.Request{Tool: "search_files", Args: string(args)})
		if strings.HasPrefix(reply.Text, "No matches") != (len(spans) == 0) {
			t.Errorf("%#v on %q: an edit finds %d matches, but a search says %q", r, saved, len(spans), reply.Text)
		}
	}
}

func TestEveryRouteGivesTheSameBytes(t *testing.T) {
	root := t.TempDir()
	settings := tool.DefaultSettings()
	settings.Dirs, settings.StateDir, settings.CacheDir, settings.AutoOCC = []string{root}, t.TempDir(), t.TempDir(), "off"
	testenv.OwnHome(t)
	t.Setenv("FSU_STATE_DIR", t.TempDir())
	t.Setenv("FSU_CACHE_DIR", settings.CacheDir)
	session, err := tools.NewSession(settings)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int, pieces ...string) (text string) {
		for range n {
			text += pieces[rng.IntN(len(pieces))]
		}
		return text
	}
	// regexp is no oracle for these, so the routes are held to one another.
	cases := []replacement{
		{find: `(a) ?(b)`, with: `\2 \1`}, {find: `\A|\z`, with: "#"}, {find: `^\z`, with: "#"}, {find: `\s*\r$`}, {find: `[\r\n]+`, with: " "},
		{find: "\r", literal: true}, {find: "\n", with: "\r\n", literal: true}, {find: "\r\n", with: "\n", literal: true},
	}
	unchecked := len(cases)
	cases = append(cases, replacement{find: `\s+$`}, replacement{find: `a.b`, with: "x"}, replacement{find: `a. `, with: "x"},
		replacement{find: `a \s\sa`, multiline: true}, replacement{find: `\Ab`})
	for range 14 {
		atoms := []string{"a", "b+", "é", ".", ".*", "[^a]", `\s`, `\s*`, `\n`, "(?:a|bb)", "a?"}
		r := replacement{
			find: random(1, "", "", "^") + "(" + random(1+rng.IntN(2), atoms...) + ")" + random(1, "", "$", "a", "b"),
			with: random(rng.IntN(4), "x", "${1}", "$$", "\n", "é"), multiline: rng.IntN(4) == 0,
		}
		if rng.IntN(4) == 0 {
			r.find, r.literal = random(1+rng.IntN(2), "a", "b", " ", "\n"), true
		}
		cases = append(cases, r)
	}
	for i, r := range cases {
		// regexp would see an empty line after a final newline.
		text := "a \n\na\nb" + random(rng.IntN(30), "a", "b", "é", " ", "\n") + "ab"
		before := map[string]string{"mixed": "a\rb \r\n" + text + "\r\r\n", "latin1": "a\xfc b \n\xe9\nab\n", "empty": ""}
		want := map[string]string{}
		for name, save := range savedForms {
			before[name] = save(text)
			if i >= unchecked {
				want[name] = save(r.byRegexp(text))
			}
		}
		if i >= unchecked {
			r.checkSearch(t, session, root, text)
		}
		for _, route := range []string{"edit_file", "pipeline", "project_replace", "write"} {
			// The Latin-1 file may make a change fail, so it has a directory of its own.
			for dir, names := range map[string][]string{"text": {"lf", "crlf", "cr", "bom", "utf16", "mixed", "empty"}, "latin1": {"latin1"}} {
				dir = filepath.Join(root, dir)
				_ = os.Mkdir(dir, 0o755)
				for _, name := range names {
					if err := os.WriteFile(filepath.Join(dir, name), []byte(before[name]), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				r.send(t, session, route, dir, names)
				for _, name := range names {
					got, _ := os.ReadFile(filepath.Join(dir, name))
					if _, known := want[name]; !known {
						want[name] = string(got)
					}
					if string(got) != want[name] {
						t.Errorf("%#v by %s on %q:\ngot  %q\nwant %q", r, route, before[name], got, want[name])
					}
				}
			}
		}
	}
}
