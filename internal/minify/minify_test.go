package minify

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

// programs print something that a careless minifier would change.
var programs = []string{
	"let a = 1, b = 2; console.log(a + +b, a - -b, a++ + ++b)",
	"function f(s) { return /x\\/\\/ y/.test(s) } console.log(f('x// y'))",
	"let a = 1\nlet b = a\n++b\nfunction g() { return\n5 }\nconsole.log(a, b, g())",
	"console.log(`a // b\n  /* c */ ${ 1 + 1 }`, String.raw`\\n  x`, 'é\u2028😀')",
	"function f() { function f() {} return f.name } console.log(f())",
	"const g = 1; { const g = () => {}; class A {} console.log(g.name, A.name) } // g2",
	"{ function hoisted() { return 1 } } console.log(hoisted(), hoisted.name)",
	"function f(first, second) { return eval('first + second') } console.log(f(1, 2), f.length)",
	"function f() { 'use strict'; return this } console.log(f(), typeof require, process.env.NODE_ENV)",
	"/* @__PURE__ */ console.log('effect')",
}

func runNode(t *testing.T, code string) string {
	t.Helper()
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip(err)
	}
	file := filepath.Join(t.TempDir(), "main.js")
	if err := os.WriteFile(file, []byte(code), 0o644); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(node, file).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestBehavesTheSameUnderNode(t *testing.T) {
	// One run of node for each set of options: each program is its own function.
	run := func(convert func(string) string) string {
		var all strings.Builder
		for _, program := range programs {
			all.WriteString(";(function(){" + convert(program) + "\n})()\n")
		}
		return runNode(t, all.String())
	}
	want := run(func(program string) string { return program })
	for _, o := range []Options{{}, {Mangle: true}, {Wrap: true}} {
		got := run(func(program string) string {
			code, err := JS(t.Context(), []byte(program), o)
			if err != nil {
				t.Fatal(err)
			}
			return string(code)
		})
		if got != want {
			t.Errorf("%+v printed\n%s\nwant\n%s", o, got, want)
		}
	}
}

func TestOutput(t *testing.T) {
	got, err := JS(t.Context(), []byte("#!/usr/bin/env node\n/*! MIT */\n// Adds.\nfunction add2(first, second) {\n  return first + second;\n}\n"), Options{})
	if want := "#!/usr/bin/env node\n/*! MIT */function add2(first,second){return first+second}\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"ok()\nlet é = 'open":                       "line 2, column 14",
		"/* open":                                   "line 1",
		strings.Repeat("!", 1<<20) + "1":            "nests too deeply",
		strings.Repeat(";\n", maxInProcess) + "a b": "line 16385, column 3",
		strings.Repeat(" ", MaxSize+1):              "more than 32 MiB",
		strings.Repeat("(", maxInProcess-1) + "1":   "line 1",
	} {
		if _, err := JS(t.Context(), []byte(source), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", source, err, want)
		}
	}
}

func TestSmallSourcesCannotOverflowTheStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(childStack))
	for _, level := range [][2]string{{"!"}, {"a="}, {"[", "]"}, {"{", "}"}} {
		depth := (maxInProcess - 1) / len(level[0]+level[1])
		source := strings.Repeat(level[0], depth) + "a" + strings.Repeat(level[1], depth)
		if _, err := JS(t.Context(), []byte(source), Options{}); err != nil {
			t.Errorf("%q: %v", level, err)
		}
	}
}
