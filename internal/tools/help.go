package tools

import (
	"fmt"
	"strings"

	"fsu/internal/version"
)

type helpParams struct {
	Tool string `param:"tool" alias:"name" help:"The tool to explain. Leave it out for the list of tools and advice on using them"`
}

func helpTool() *Tool {
	return define(Tool{
		Name:    "help",
		Summary: "How to use these tools well; with tool, all its parameters (rare ones too) and examples.",
		Effect:  Reads,
		Examples: []Example{
			{Does: "List the tools", Args: `{}`, Want: "help:"},
			{Does: "Explain one", Args: `{"tool":"help"}`, Want: "Parameters"},
		},
	}, help)
}

func help(c *call, p *helpParams) (Reply, error) {
	if p.Tool == "" {
		return Reply{Text: c.overview()}, nil
	}
	tool := c.find(p.Tool)
	if tool == nil {
		return Reply{}, c.notFound(p.Tool)
	}
	return Reply{Text: tool.manual()}, nil
}

func (c *call) overview() string {
	return fmt.Sprintf("fsu %s has %s.\n\n%s", version.Version, count(len(c.tools), "tool"), c.catalog())
}

// catalog lists the tools, a line each.
func (s *Session) catalog() string {
	var out strings.Builder
	for _, tool := range s.tools {
		fmt.Fprintf(&out, "- %s: %s\n", tool.Name, tool.Summary)
	}
	return out.String()
}

// manual returns all that there is to say about t.
func (t *Tool) manual() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n", t.Name, t.Summary)
	if t.Help != "" {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(t.Help))
	}
	fmt.Fprintf(&out, "\nParameters:\n%s\nExamples:\n%s", t.params().Help(), t.examples())
	return out.String()
}

func (t *Tool) examples() string {
	var out strings.Builder
	for _, example := range t.Examples {
		fmt.Fprintf(&out, "- %s: %s(%s)\n", example.Does, t.Name, example.Args)
	}
	return out.String()
}
