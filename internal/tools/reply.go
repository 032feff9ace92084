package tools

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A Reply is the result of a call.
type Reply struct {
	Text string
	// Structured is a value of the tool's Output type. Some clients show only
	// it and some only the text, so each must be complete.
	Structured any
	IsError    bool
}

// textReply returns a reply of formatted text.
func textReply(format string, args ...any) Reply {
	return Reply{Text: fmt.Sprintf(format, args...)}
}

// jsonReply returns a reply whose text is value as compact JSON.
func jsonReply(value any) (Reply, error) { return Reply{Text: jsonText(value)}, nil }

// jsonText returns value as compact JSON, with <, > and & left as they are. It
// panics if the value's type has no JSON form.
func jsonText(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// jsonLength is at least the length that jsonText gives to valid UTF-8.
func jsonLength[T string | []byte](text T) int {
	const short, long = len(`\n`) - 1, len(`\u0000`) - 1
	length := len(text) + len(`""`)
	for i := range len(text) {
		switch b := text[i]; {
		case b == '"' || b == '\\' || b == '\n' || b == '\r' || b == '\t':
			length += short
		case b < ' ' || (b == 0xA8 || b == 0xA9) && i > 1 && text[i-2] == 0xE2: // U+2028 and U+2029 are escaped too.
			length += long
		}
	}
	return length
}

// A reportError is a failure whose text is the whole reply: one that itself
// says what was written, or that must be JSON.
type reportError string

func (e reportError) Error() string { return string(e) }

// A page collects text up to a limit. Handlers fill one with as many items as
// fit, then say what was left out and which call continues.
type page struct {
	strings.Builder
	limit int
	full  bool
}

// footerRoom is what a page leaves of the budget for totals and the next call.
const footerRoom = 1 << 10

// newPage returns a page that leaves room for a footer within the reply budget.
func (c *call) newPage() *page { return &page{limit: c.budget() - footerRoom} }

// add appends text if it fits and everything before it did.
func (p *page) add(text string) bool {
	if p.full = p.full || p.Len()+len(text) > p.limit; !p.full {
		p.WriteString(text)
	}
	return !p.full
}

// validText replaces what is not UTF-8, as JSON would, but says that it did.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return "[Bytes that are not UTF-8 are shown as \uFFFD.]\n" + strings.ToValidUTF8(text, "\uFFFD")
}

// clip cuts text to limit bytes and says so. It is the last resort for a reply
// whose handler had no better way to shorten it.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	note := fmt.Sprintf("\n[Cut: the whole reply has %s. Ask for less at a time.]", humanize.IBytes(uint64(len(text))))
	end := max(limit-len(note), 0)
	if line := strings.LastIndexByte(text[:end], '\n'); line > end/2 {
		end = line
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + note
}

// count returns "1 file" or "2 files" for the noun "file".
func count[N int | int64](n N, noun string) string {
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
