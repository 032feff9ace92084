package tools

import (
	"errors"
	"strings"

	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

type serverInfoParams struct {
	Action    string  `param:"action" enum:"help,stats,artifact"`
	Topic     string  `param:"topic" enum:"overview,workflow,tools,read,write,edit,search,batch,errors,examples,tips,recovery,all"`
	SubAction string  `param:"sub_action" enum:"capture,write,info" default:"info" help:"What to do with the artifact"`
	Content   *string `param:"content" help:"The text to capture"`
	Path      string  `param:"path" help:"Where to write the artifact"`
	DryRun    bool    `param:"dry_run,rare"`
}

func (s *Session) serverInfoTool() *tool.Tool {
	capture := `{"action":"artifact","sub_action":"capture","content":"draft\n"}`
	return tool.DefineChange(tool.Tool{
		Name:    "server_info",
		Summary: "Help by topic, server stats, or the artifact: a text held in memory to write later.",
		Help:    "The default action is help. The artifact is one slot that lasts as long as the server: capture fills it, info describes it, and write saves it as write_file would, with a backup.",
		Effect:  tool.Changes,

		ReadingActions: []string{"help", "stats"},
		Examples: []tool.Example{
			{Does: "Read about errors", Args: `{"topic":"errors"}`, Want: "old_text not found"},
			{Does: "See the state of the index and the counters", Args: `{"action":"stats"}`, Want: "\nindex: "},
			{Does: "Hold a text", Args: capture, Want: "6 bytes"},
			{Does: "Save it", Args: `{"action":"artifact","sub_action":"write","path":"draft.txt"}`, Want: "draft.txt", After: []string{"server_info " + capture}},
		},
	}, s.serverInfo)
}

func (s *Session) serverInfo(c *tool.ChangeCall, p *serverInfoParams) (tool.Reply, error) {
	switch {
	case p.Action == "stats":
		return tool.Reply{Text: s.stats(c)}, nil
	case p.Action == "artifact":
		return s.useArtifact(c, p)
	case p.Content != nil && *p.Content != "" || p.Path != "" || p.SubAction != "info":
		return tool.Reply{}, errors.New(`sub_action, content and path need action:"artifact"`)
	}
	return tool.Reply{Text: s.topic(p.Topic)}, nil
}

// topicTools lists the tools whose manuals make up a topic.
var topicTools = map[string][]string{
	"read":   {"read_file", "list_directory", "get_file_info"},
	"write":  {"write_file", "create_directory", "copy_file", "move_file", "delete_file"},
	"edit":   {"edit_file", "multi_edit", "project_replace"},
	"search": {"search_files"},
	"batch":  {"batch_operations"},
}

func (s *Session) topic(name string) string {
	var parts []string
	switch name {
	case "", "overview":
		return s.overview()
	case "workflow":
		parts = []string{workflowGuide, safetyGuide}
	case "tools":
		return s.catalog()
	case "errors":
		return errorsGuide
	case "tips":
		return tipsGuide
	case "recovery":
		return recoveryGuide
	case "examples":
		for _, tool := range s.tools {
			parts = append(parts, strings.TrimSpace(tool.ExampleList()))
		}
	case "all":
		parts = []string{s.overview(), errorsGuide, recoveryGuide, s.topic("examples")}
	}
	for _, toolName := range topicTools[name] {
		if tool := s.find(toolName); tool != nil {
			parts = append(parts, strings.TrimSpace(tool.Manual()))
		}
	}
	return strings.Join(parts, "\n\n")
}

func (s *Session) useArtifact(c *tool.ChangeCall, p *serverInfoParams) (tool.Reply, error) {
	held := s.artifact.Load()
	switch {
	case p.SubAction == "capture" && (p.Content == nil || *p.Content == ""):
		return tool.Reply{}, errors.New("capture needs content")
	case p.SubAction == "capture" && p.DryRun:
		return tool.TextReply("Dry run: would capture %s.", describeArtifact(*p.Content)), nil
	case p.SubAction == "capture":
		s.artifact.Store(p.Content)
		return tool.TextReply("Captured %s.", describeArtifact(*p.Content)), nil
	case p.SubAction == "info" && held == nil:
		return tool.TextReply("No artifact is held."), nil
	case p.SubAction == "info":
		return tool.TextReply("The artifact has %s.", describeArtifact(*held)), nil
	case held == nil:
		return tool.Reply{}, errors.New(`no artifact is held; use sub_action:"capture" first`)
	case p.Path == "":
		return tool.Reply{}, errors.New("write needs path")
	}
	written, err := write.File(c, &write.FileParams{Path: p.Path, Content: held, DryRun: p.DryRun})
	return tool.Reply{Text: written.Text}, err
}

func describeArtifact(content string) string {
	return phrase.Count(len(content), "byte") + " in " + phrase.Count(text.CountLines([]byte(content)), "line")
}
