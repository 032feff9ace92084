package match

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Error says why a pattern was refused.
type Error struct {
	// Pattern is the pattern at fault.
	Pattern string
	// Offset is the place of the fault in bytes, or -1 if it has no one place.
	Offset int
	// Reason describes the fault.
	Reason string
}

// excerptRunes is how much of a long pattern is shown on each side of a fault.
const excerptRunes = 60

// Error shows the pattern with a caret under the fault.
func (e *Error) Error() string {
	if e.Offset < 0 {
		return e.Reason
	}
	const reach = (excerptRunes + 2) * utf8.UTFMax
	before := printable(e.Pattern[max(0, e.Offset-reach):e.Offset])
	after := printable(e.Pattern[e.Offset:min(len(e.Pattern), e.Offset+reach)])
	if len(before) > excerptRunes {
		before = append([]rune("..."), before[len(before)-excerptRunes:]...)
	}
	if len(after) > excerptRunes {
		after = append(after[:excerptRunes], []rune("...")...)
	}
	return fmt.Sprintf("regex parse error:\n    %s%s\n    %s^\nerror: %s",
		string(before), string(after), strings.Repeat(" ", len(before)), e.Reason)
}

// printable keeps a pattern on one line and its control codes off the terminal.
func printable(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if unicode.IsControl(r) {
			runes[i] = utf8.RuneError
		}
	}
	return runes
}
