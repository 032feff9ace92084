package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fsu/internal/params"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
)

// usage counts the calls of one tool.
type usage struct {
	calls, failures, nanoseconds atomic.Int64
}

// An auditEntry is one line of the audit log. It holds no text from a file, a
// pattern or a reply, since any of them may be a secret.
type auditEntry struct {
	Time         time.Time `json:"time"`
	Tool         string    `json:"tool"`
	Action       string    `json:"action,omitempty"`
	Paths        []string  `json:"paths,omitempty"`
	MorePaths    int       `json:"more_paths,omitempty"`
	DryRun       bool      `json:"dry_run,omitempty"`
	OK           bool      `json:"ok"`
	Milliseconds float64   `json:"ms"`
	ReplyBytes   int       `json:"reply_bytes"`
}

// record counts a finished call and writes it to the logs.
func (s *Session) record(tool *tool.Tool, args any, reply tool.Reply, took time.Duration) {
	u := s.usage[tool.Name]
	u.calls.Add(1)
	u.nanoseconds.Add(int64(took))
	if reply.IsError {
		u.failures.Add(1)
	}
	s.settings.Log.Debug("call", "tool", tool.Name, "ok", !reply.IsError, "took", took)
	if s.settings.Audit == nil {
		return
	}
	entry := auditEntry{
		Time: time.Now().UTC(), Tool: tool.Name, OK: !reply.IsError,
		Milliseconds: float64(took.Microseconds()) / 1000, ReplyBytes: len(reply.Text),
	}
	entry.collect("", args)
	slices.Sort(entry.Paths)
	entry.Paths = slices.Compact(entry.Paths)
	entry.trim()
	if err := json.NewEncoder(s.settings.Audit).Encode(entry); err != nil {
		s.settings.Log.Error("cannot write the audit log", "error", err)
	}
}

// maxAuditPaths is how many bytes of paths an entry lists, so that one call
// cannot push the earlier ones out of the log.
const maxAuditPaths = 64 << 10

func (e *auditEntry) trim() {
	room := maxAuditPaths
	for i, path := range e.Paths {
		room -= phrase.JSONLength(path)
		if room < 0 {
			e.Paths, e.MorePaths = e.Paths[:i], len(e.Paths)-i
			return
		}
	}
}

// collect notes the paths and the action in the argument called key, at any depth.
func (e *auditEntry) collect(key string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, value := range v {
			e.collect(params.SnakeCase(key), value)
		}
	case []any:
		for _, item := range v {
			e.collect(key, item)
		}
	case string:
		e.collectText(key, v)
	}
	if key == "dry_run" || key == "preview" || key == "validate_only" {
		e.DryRun = e.DryRun || params.IsTrue(value)
	}
}

var (
	// pathKeys hold paths, as do those that end in "path".
	pathKeys = strings.Fields("paths files source destination file_a file_b")
	// nestingKeys hold further arguments, which may come as JSON in a string.
	nestingKeys = strings.Fields("request pipeline rename edits operations options steps params condition")
)

func (e *auditEntry) collectText(key, text string) {
	isPath := strings.HasSuffix(key, "path") || slices.Contains(pathKeys, key)
	if isPath || slices.Contains(nestingKeys, strings.TrimSuffix(key, "_json")) {
		switch nested, _ := params.Parse(text); nested.(type) {
		case map[string]any, []any:
			e.collect(key, nested)
			return
		}
	}
	switch {
	case isPath && text != "":
		e.Paths = append(e.Paths, text)
	case key == "action" && e.Tool != "batch_operations":
		e.Action = fmt.Sprintf("%.40s", text)
	}
}
