package tool

import (
	"slices"

	"fsu/internal/core"
)

// A Call is what the handler of a tool that only reads works with.
type Call struct {
	*core.Reader
	Settings *Settings
	// Tools are those that the session serves.
	Tools []*Tool
	// Progress reports that done out of total units are finished; total is 0 if it
	// is unknown. It may be called often, and from several goroutines.
	Progress func(done, total int64, message string)
	// Reserved is how many bytes of the reply the session needs for its own notes.
	Reserved int
}

// A ChangeCall is what the handler of a tool that changes files works with.
type ChangeCall struct {
	*Call
	Writer *core.Writer
}

// Budget is the most text that the reply may hold, in bytes.
func (c *Call) Budget() int { return c.Settings.MaxResponseSize - c.Reserved }

// Serves reports whether the session has the named tool, so that advice may name it.
func (c *Call) Serves(name string) bool {
	return slices.ContainsFunc(c.Tools, func(t *Tool) bool { return t.Name == name })
}

// Served returns name if the session has that tool, and else its twin in the ubi set.
func (c *Call) Served(name, twin string) string {
	if c.Serves(name) {
		return name
	}
	return twin
}
