package tool

import (
	"fmt"
	"strings"
)

// Manual returns all that there is to say about t.
func (t *Tool) Manual() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n", t.Name, t.Summary)
	if t.Help != "" {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(t.Help))
	}
	fmt.Fprintf(&out, "\nParameters:\n%s\nExamples:\n%s", t.Params().Help(), t.ExampleList())
	return out.String()
}

// ExampleList returns a line for each of t's examples.
func (t *Tool) ExampleList() string {
	var out strings.Builder
	for _, example := range t.Examples {
		fmt.Fprintf(&out, "- %s: %s(%s)\n", example.Does, t.Name, example.Args)
	}
	return out.String()
}
