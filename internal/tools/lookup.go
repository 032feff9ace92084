package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"fsu/internal/params"
	"fsu/internal/tools/tool"
)

// foreignNames maps the names that other file servers use, which agents try
// out of habit, to the tool that does the job here.
var foreignNames = map[string]string{
	"read_text_file": "read_file", "read_multiple_files": "read_file", "mcp_read": "read_file", "view": "read_file", "read": "read_file",
	"write": "write_file", "create_file": "write_file", "mcp_write": "write_file", "replace": "write_file",
	"edit": "edit_file", "recovery_edit": "edit_file", "mcp_edit": "edit_file",
	"search": "search_files", "mcp_search": "search_files", "globtool": "search_files", "greptool": "search_files", "grep": "search_files", "glob": "search_files",
	"directory_tree": "list_directory", "mcp_list": "list_directory", "ls": "list_directory",
}

func (s *Session) find(name string) *tool.Tool {
	if i := slices.IndexFunc(s.tools, func(t *tool.Tool) bool { return t.Name == name }); i >= 0 {
		return s.tools[i]
	}
	return nil
}

// Changes reports whether a call may change something that other calls can see.
func (s *Session) Changes(request Request) bool {
	t := s.find(request.Tool)
	if t == nil || t.Effect == tool.Reads {
		return false
	}
	// Calls queue up while this runs, so it does not look into a large one.
	const large = 64 << 10
	if len(request.Args) > large {
		return true
	}
	// Should the two parsers differ on odd text, the journal's lock still holds.
	args := gjson.GetMany(request.Args, "action", "dry_run", "preview")
	return !slices.Contains(t.ReadingActions, args[0].Str) && args[1].Type != gjson.True && args[2].Type != gjson.True
}

// notFound returns the error for an unknown tool, with the name to use instead.
func (s *Session) notFound(name string) error {
	names := make([]string, len(s.tools))
	for i, tool := range s.tools {
		names[i] = tool.Name
	}
	meant := foreignNames[strings.ToLower(name)]
	if s.find(meant) == nil {
		meant = params.Nearest(name, names)
	}
	if meant != "" {
		return fmt.Errorf("Tool not found: %.60q. Use %s.", name, meant) //nolint:staticcheck // Agents are told to expect this phrase.
	}
	return fmt.Errorf("Tool not found: %.60q. The tools are %s.", name, strings.Join(names, ", ")) //nolint:staticcheck // As above.
}
