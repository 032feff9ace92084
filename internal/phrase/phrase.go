// Package phrase spells counts, sizes and JSON for messages.
package phrase

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Size spells a size for people.
func Size(n int64) string { return humanize.IBytes(uint64(n)) }

// Count returns "1 file" or "2 files" for the noun "file".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
