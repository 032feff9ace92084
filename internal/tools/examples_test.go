package tools

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"fsu/internal/tools/tool"
)

// exampleTree is the project that the examples in help work on.
var exampleTree = files{
	".gitignore":     "build/\n",
	"README.md":      "# Shop\n\nA small shop.\n",
	"config.json":    "{\n  \"port\": 8080,\n  \"debug\": false\n}\n",
	"notes.txt":      "one\ntwo\nthree\nfour\nfive\n",
	"main.go":        "package main\n\nimport \"shop/cart\"\n\nfunc main() {\n\tprintln(cart.Total(nil))\n}\n",
	"cart/cart.go":   "package cart\n\n// Total adds up the prices.\nfunc Total(prices []int) int {\n\tsum := 0\n\tfor i := range prices {\n\t\tsum += prices[i]\n\t}\n\treturn sum\n}\n",
	"cart/tax.go":    "package cart\n\nconst taxRate = 20\n\nfunc withTax(n int) int { return n + n*taxRate/100 }\n",
	"web/app.js":     "// Greets the user.\nfunction greet(userName) {\n  return 'Hello, ' + userName;\n}\n",
	"build/shop.log": "Total: 3\n",
}

// exampleSetup prepares what a tool's examples need beyond the tree. The tool's
// own test file adds to it in an init function.
var exampleSetup = map[string]func(*harness){}

func TestExamples(t *testing.T) {
	for _, tool := range append(new(Session).ultraTools(), ubiTools()...) {
		if len(tool.Examples) == 0 {
			t.Errorf("%s has no example", tool.Name)
		}
		for _, example := range tool.Examples {
			t.Run(tool.Name+"/"+example.Does, func(t *testing.T) {
				if !json.Valid([]byte(example.Args)) || example.Want == "" {
					t.Fatal("an example needs standard JSON and a Want")
				}
				h := newHarness(t, exampleTree)
				if setup := exampleSetup[tool.Name]; setup != nil {
					setup(h)
				}
				for _, earlier := range example.After {
					name, args, _ := strings.Cut(earlier, " ")
					h.ok(name, args)
				}
				before := h.snapshot()
				h.ok(tool.Name, example.Args, example.Want)
				h.checkEffect(tool, example.Args, before)
			})
		}
	}
}

// checkEffect holds a call that has just run to what its tool's annotations
// promise, since clients run some tools unasked because of them.
func (h *harness) checkEffect(t *tool.Tool, args string, before files) {
	h.t.Helper()
	switch t.Effect {
	case tool.Reads:
		h.wantTree(before)
	case tool.Adds:
		want := h.snapshot()
		maps.Copy(want, before)
		h.wantTree(want)
	case tool.Changes:
	}
	if t.Idempotent {
		after := h.snapshot()
		h.call(t.Name, args)
		h.wantTree(after)
	}
}
