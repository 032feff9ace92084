package tools

import (
	"strings"
	"sync"

	"fsu/internal/journal"
	"fsu/internal/tools/tool"
)

// recoveryNotes holds what recovery has done, until a reply tells the agent.
type recoveryNotes struct {
	mu    sync.Mutex
	lines []string
}

func (n *recoveryNotes) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, line)
}

func (n *recoveryNotes) take() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	note := strings.Join(n.lines, "\n")
	n.lines = nil
	return note
}

// noteRecovery tells the log, and the next reply, of an interrupted change that was settled.
func (s *Session) noteRecovery(r journal.Recovery) {
	s.settings.Log.Warn("settled an interrupted change", "id", r.ID, "operation", r.Operation, "outcome", r.Outcome)
	undo := tool.RestoreCall(r.ID)
	if s.find("backup") == nil {
		undo = "fsu-grep --undo " + r.ID
	}
	s.recoveries.add(r.Describe(undo))
}
