package tools

import "fsu/scan"

// scan runs a search. Every search that a tool makes goes through here.
func (c *call) scan(req scan.Request, sink scan.Sink) (scan.Summary, error) {
	return scan.Search(c.ctx, req, sink)
}

// indexStatus returns the state of the index for server_info: ready, building
// or off, and any detail after that.
func (s *Session) indexStatus() string { return "off" }
