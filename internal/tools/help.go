package tools

import (
	"fmt"
	"strings"

	"fsu/internal/version"
	"fsu/internal/workspace"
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
			{Does: "Explain one", Args: `{"tool":"search_files"}`, Want: "include_paths"},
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
	heading := fmt.Sprintf("fsu %s has %s.\n%s", version.Version, count(len(c.tools), "tool"), describeRoots(c.ws))
	return strings.Join([]string{heading, c.catalog(), workflowGuide, safetyGuide, tipsGuide}, "\n\n")
}

func describeRoots(ws *workspace.Workspace) string {
	var dirs []string
	for _, root := range ws.Roots() {
		if root.ReadOnly {
			root.Path += " (read-only)"
		}
		dirs = append(dirs, root.Path)
	}
	if dirs == nil {
		return "No directory is allowed: the user must start fsu-mcp with one."
	}
	return "Directories: " + strings.Join(dirs, ", ")
}

// catalog lists the tools with a sentence each: the client has their whole summaries.
func (s *Session) catalog() string {
	lines := make([]string, len(s.tools))
	for i, tool := range s.tools {
		first, _, _ := strings.Cut(tool.Summary, ". ")
		lines[i] = "- " + tool.Name + ": " + strings.TrimSuffix(first, ".")
	}
	return strings.Join(lines, "\n")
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
