package tools

import (
	"fmt"
	"strings"

	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/version"
	"fsu/internal/workspace"
)

type helpParams struct {
	Tool string `param:"tool" alias:"name" help:"The tool to explain. Leave it out for the list of tools and advice on using them"`
}

func (s *Session) helpTool() *tool.Tool {
	return tool.Define(tool.Tool{
		Name:    "help",
		Summary: "How to use these tools well; with tool, all its parameters (rare ones too) and examples.",
		Effect:  tool.Reads,
		Examples: []tool.Example{
			{Does: "List the tools", Args: `{}`, Want: "help:"},
			{Does: "Explain one", Args: `{"tool":"search_files"}`, Want: "include_paths"},
		},
	}, s.help)
}

func (s *Session) help(_ *tool.Call, p *helpParams) (tool.Reply, error) {
	if p.Tool == "" {
		return tool.Reply{Text: s.overview()}, nil
	}
	t := s.find(p.Tool)
	if t == nil {
		return tool.Reply{}, s.notFound(p.Tool)
	}
	return tool.Reply{Text: t.Manual()}, nil
}

func (s *Session) overview() string {
	heading := fmt.Sprintf("fsu %s has %s.\n%s", version.Version, phrase.Count(len(s.tools), "tool"), describeRoots(s.workspace.Load()))
	return strings.Join([]string{heading, s.catalog(), workflowGuide, safetyGuide, tipsGuide}, "\n\n")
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
