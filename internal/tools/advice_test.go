package tools

import (
	"regexp"
	"slices"
	"strings"

	"fsu/internal/tools/tool"
)

// advice matches a name where a reply tells the agent to use it: before a value,
// as in force:true, or after "pass" or "or". Keys in JSON have a quote before the colon.
var advice = regexp.MustCompile(`\b([a-z_]+):(?:true|\d|\\?")|\b(?:[Pp]ass|or) ([a-z]+_[a-z_]+|encoding)\b`)

// checkAdvice fails if a reply of t names a parameter that t's schema leaves out,
// since some clients cannot send one. The harness checks every reply so.
func (h *harness) checkAdvice(t *tool.Tool, args, reply string) {
	h.t.Helper()
	// Help exists to name the rare ones.
	if t.Name == "help" || t.Name == "server_info" && !strings.Contains(args, "artifact") {
		return
	}
	var hidden []string
	for _, p := range t.Params() {
		if p.Rare && strings.Contains(reply, p.Name) {
			hidden = append(hidden, p.Name)
		}
	}
	if hidden == nil {
		return
	}
	for _, m := range advice.FindAllStringSubmatch(reply, -1) {
		if name := m[1] + m[2]; slices.Contains(hidden, name) {
			h.t.Errorf("a reply of %s advises %s, which its schema leaves out:\n%.300s", t.Name, name, reply)
		}
	}
}
