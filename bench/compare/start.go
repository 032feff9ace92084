package main

import (
	"encoding/json"
	"time"

	"github.com/dustin/go-humanize"
)

func (b *bench) handshake() error {
	var tools json.RawMessage
	took, err := medians(3*b.runs, func() (took time.Duration, err error) {
		start := time.Now()
		err = b.mcp("--read-only", b.tree).withMCP(func(s *server) error {
			took = time.Since(start)
			return s.request("tools/list", object{}, &tools)
		})
		return took, err
	})
	if err != nil {
		return err
	}
	printRow("start to the answer to `initialize`", millis(took[0]), "", "", "under 30 ms", took[0] < 30*time.Millisecond)
	printSize("`tools/list`", uint64(len(tools)), "", 14*humanize.KByte)
	return nil
}
