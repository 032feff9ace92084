package tools

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"fsu/internal/params"
	"fsu/internal/tools/tool"
)

var writeReference = flag.Bool("write-reference", false, "rewrite docs/tools.md")

const referenceIntro = `# Tool reference

<!-- Generated from the tool table by "go generate ./internal/tools". Do not edit. -->

These are the tools of ` + "`fsu-mcp`" + `, as its help tool describes them. Those that start with ubi\_ are served under ` + "`--tools ubi` or `--tools all`" + `. [mcp.md](mcp.md) has the set-up and the rules that all tools share.

A parameter in italics is accepted but left out of the schema, to keep the list of tools short.
`

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/tools.md"
	var want strings.Builder
	want.WriteString(referenceIntro)
	all := append(new(Session).ultraTools(), ubiTools()...)
	links := make([]string, len(all))
	for i, tool := range all {
		links[i] = fmt.Sprintf("[%s](#%[1]s)", tool.Name)
	}
	fmt.Fprintf(&want, "\n%s\n", strings.Join(links, " · "))
	for _, tool := range all {
		writeToolReference(&want, tool)
	}
	if *writeReference {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want.String() {
		t.Errorf("docs/tools.md is out of date: run go generate ./internal/tools (%v)", err)
	}
}

func writeToolReference(out *strings.Builder, tool *tool.Tool) {
	fmt.Fprintf(out, "\n## %s\n\n%s\n", tool.Name, markdown(tool.Summary))
	if tool.Help != "" {
		fmt.Fprintf(out, "\n%s\n", markdown(strings.TrimSpace(tool.Help)))
	}
	out.WriteString("\n| Parameter | Type | Meaning |\n|---|---|---|\n")
	writeParamRows(out, tool.Params(), "")
	out.WriteString("\n```js\n")
	for _, example := range tool.Examples {
		fmt.Fprintf(out, "// %s\n%s(%s)\n", example.Does, tool.Name, example.Args)
	}
	out.WriteString("```\n")
}

func writeParamRows(out *strings.Builder, list params.List, prefix string) {
	for i := range list {
		p := &list[i]
		name := "`" + prefix + p.Name + "`"
		if p.Rare && prefix == "" {
			name = "*" + name + "*"
		}
		fmt.Fprintf(out, "| %s | %s | %s |\n", name, p.Type(), strings.ReplaceAll(markdown(p.Meaning()), "|", `\|`))
		if p.Name != "edits_json" { // Its fields are edit_file's, a section above.
			writeParamRows(out, p.Fields(), prefix+p.Name+".")
		}
	}
}

// markdown escapes what would vanish from plain text, and leaves code spans alone.
func markdown(text string) string {
	spans := strings.Split(text, "`")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "$", `\$`, "~", `\~`).Replace(spans[i])
	}
	return strings.Join(spans, "`")
}
