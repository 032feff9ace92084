package tools

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"fsu/internal/text"
	"fsu/internal/version"
)

type serverInfoParams struct {
	Action    string  `param:"action" enum:"help,stats,artifact"`
	Topic     string  `param:"topic" enum:"overview,workflow,tools,read,write,edit,search,batch,errors,examples,tips,recovery,all"`
	SubAction string  `param:"sub_action,rare" enum:"capture,write,info" default:"info" help:"What to do with the artifact"`
	Content   *string `param:"content,rare" help:"The text to capture"`
	Path      string  `param:"path,rare" help:"Where to write the artifact"`
	DryRun    bool    `param:"dry_run,rare"`
}

func serverInfoTool() *Tool {
	capture := `{"action":"artifact","sub_action":"capture","content":"draft\n"}`
	return define(Tool{
		Name:    "server_info",
		Summary: "Help by topic, server stats, or the artifact: a text held in memory to write later.",
		Help:    "The default action is help. The artifact is one slot that lasts as long as the server: capture fills it, info describes it, and write saves it as write_file would, with a backup.",
		Effect:  Changes,

		ReadingActions: []string{"help", "stats"},
		Examples: []Example{
			{Does: "Read about errors", Args: `{"topic":"errors"}`, Want: "old_text not found"},
			{Does: "See the state of the index and the counters", Args: `{"action":"stats"}`, Want: "\nindex: "},
			{Does: "Hold a text", Args: capture, Want: "6 bytes"},
			{Does: "Save it", Args: `{"action":"artifact","sub_action":"write","path":"draft.txt"}`, Want: "draft.txt", After: []string{"server_info " + capture}},
		},
	}, serverInfo)
}

func serverInfo(c *call, p *serverInfoParams) (Reply, error) {
	switch {
	case p.Action == "stats":
		return Reply{Text: c.stats()}, nil
	case p.Action == "artifact":
		return c.useArtifact(p)
	case p.Content != nil && *p.Content != "" || p.Path != "" || p.SubAction != "info":
		return Reply{}, errors.New(`sub_action, content and path need action:"artifact"`)
	}
	return Reply{Text: c.topic(p.Topic)}, nil
}

// topicTools lists the tools whose manuals make up a topic.
var topicTools = map[string][]string{
	"read":   {"read_file", "list_directory", "get_file_info"},
	"write":  {"write_file", "create_directory", "copy_file", "move_file", "delete_file"},
	"edit":   {"edit_file", "multi_edit", "project_replace"},
	"search": {"search_files"},
	"batch":  {"batch_operations"},
}

func (c *call) topic(name string) string {
	var parts []string
	switch name {
	case "", "overview":
		return c.overview()
	case "workflow":
		parts = []string{workflowGuide, safetyGuide}
	case "tools":
		return c.catalog()
	case "errors":
		return errorsGuide
	case "tips":
		return tipsGuide
	case "recovery":
		return recoveryGuide
	case "examples":
		for _, tool := range c.tools {
			parts = append(parts, strings.TrimSpace(tool.examples()))
		}
	case "all":
		parts = []string{c.overview(), errorsGuide, recoveryGuide, c.topic("examples")}
	}
	for _, toolName := range topicTools[name] {
		if tool := c.find(toolName); tool != nil {
			parts = append(parts, strings.TrimSpace(tool.manual()))
		}
	}
	return strings.Join(parts, "\n\n")
}

func (c *call) stats() string {
	lines := []string{
		fmt.Sprintf("fsu %s (%s, %s/%s), up %s", version.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH, time.Since(c.started).Round(time.Second)),
		describeRoots(c.ws),
		"index: " + c.indexStatus(),
		"heap: " + humanize.IBytes(heapInUse()),
		"auto-occ: " + c.settings.AutoOCC,
		c.backupStats(),
	}
	for _, tool := range c.tools {
		u := c.usage[tool.Name]
		if calls := u.calls.Load(); calls > 0 {
			mean := time.Duration(u.nanoseconds.Load() / calls).Round(10 * time.Microsecond)
			lines = append(lines, fmt.Sprintf("%s: %s, %d failed, %s on average", tool.Name, count(calls, "call"), u.failures.Load(), mean))
		}
	}
	return strings.Join(lines, "\n")
}

func (c *call) backupStats() string {
	var entries int
	var size int64
	latest := "none"
	for entry, err := range c.journal.Entries(c.ws) {
		if err != nil {
			return "backups: cannot be listed: " + err.Error()
		}
		if entries, size = entries+1, size+entry.Size; entries == 1 {
			latest = fmt.Sprintf("%s (%s, %s)", entry.ID, entry.Operation, ago(entry.Time))
		}
	}
	return fmt.Sprintf("backups: %d, holding %s, kept for %.4g days; latest: %s",
		entries, humanize.IBytes(uint64(size)), c.settings.BackupMaxAge.Hours()/24, latest)
}

func heapInUse() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (c *call) useArtifact(p *serverInfoParams) (Reply, error) {
	held := c.artifact.Load()
	switch {
	case p.SubAction == "capture" && (p.Content == nil || *p.Content == ""):
		return Reply{}, errors.New("capture needs content")
	case p.SubAction == "capture" && p.DryRun:
		return textReply("Dry run: would capture %s.", describeArtifact(*p.Content)), nil
	case p.SubAction == "capture":
		c.artifact.Store(p.Content)
		return textReply("Captured %s.", describeArtifact(*p.Content)), nil
	case p.SubAction == "info" && held == nil:
		return textReply("No artifact is held."), nil
	case p.SubAction == "info":
		return textReply("The artifact has %s.", describeArtifact(*held)), nil
	case held == nil:
		return Reply{}, errors.New(`no artifact is held; use sub_action:"capture" first`)
	case p.Path == "":
		return Reply{}, errors.New("write needs path")
	}
	written, err := writeFile(c, &writeFileParams{Path: p.Path, Content: held, DryRun: p.DryRun})
	return Reply{Text: written.Text}, err
}

func describeArtifact(content string) string {
	return count(len(content), "byte") + " in " + count(text.CountLines([]byte(content)), "line")
}
