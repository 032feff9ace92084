package grepflags

import (
	"fmt"
	"strings"

	"fsu/internal/text"
)

// unknownFlag suggests the flags that name may be a misspelling of, or else
// those that contain it.
func unknownFlag(name string) error {
	const most = 5
	var near, containing []string
	best := 1 + min(2, len(name)/4)
	for f := range allFlags() {
		for _, known := range f.names() {
			d := text.Distance(name, known)
			if d < best {
				near, best = nil, d
			}
			if d == best {
				near = append(near, "--"+known)
			}
			if len(name) > 2 && known != f.negation && strings.Contains(known, name) {
				containing = append(containing, "--"+known)
			}
		}
	}
	if len(near) == 0 || best > 1 && len(containing) > 0 {
		near = containing
	}
	if len(near) == 0 {
		return fmt.Errorf("unrecognized flag --%s", name)
	}
	return fmt.Errorf("unrecognized flag --%s; did you mean %s?", name, strings.Join(near[:min(len(near), most)], " or "))
}
