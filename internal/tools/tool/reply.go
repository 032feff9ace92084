package tool

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"fsu/internal/core"
	"fsu/internal/phrase"
)

// WithNote adds a line to the text of a reply, which may be a JSON object, and
// to the Message or Note of its structured content.
func (r Reply) WithNote(key, note string) Reply {
	if note == "" {
		return r
	}
	if body, isJSON := strings.CutSuffix(r.Text, "}"); isJSON && strings.HasPrefix(body, `{"`) {
		r.Text = body + "," + phrase.JSON(key) + ":" + phrase.JSON(note) + "}"
	} else {
		r.Text += "\n" + note
	}
	if value := reflect.Indirect(reflect.ValueOf(r.Structured)); value.Kind() == reflect.Struct {
		noted := reflect.New(value.Type()).Elem()
		noted.Set(value)
		for _, name := range []string{"Message", "Note"} {
			if field := noted.FieldByName(name); field.Kind() == reflect.String {
				field.SetString(strings.TrimPrefix(field.String()+"\n"+note, "\n"))
				break
			}
		}
		r.Structured = noted.Interface()
	}
	return r
}

// ListLines returns a headline and as many lines as fit, the first foremost.
func (c *Call) ListLines(headline string, lines []string) string {
	out := c.NewPage()
	out.Add(Clip(headline, out.Limit))
	for i, line := range lines {
		if !out.Add("\n" + line) {
			return fmt.Sprintf("%s\n[%d of %d entries shown.]", out.String(), i, len(lines))
		}
	}
	return out.String()
}

// A Reply is the result of a call.
type Reply struct {
	Text string
	// Structured is a value of the tool's Output type. Some clients show only
	// it and some only the text, so each must be complete.
	Structured any
	IsError    bool
}

// TextReply returns a reply of formatted text.
func TextReply(format string, args ...any) Reply {
	return Reply{Text: fmt.Sprintf(format, args...)}
}

// JSONReply returns a reply whose text is value as compact JSON.
func JSONReply(value any) (Reply, error) { return Reply{Text: phrase.JSON(value)}, nil }

// A ReportError is a failure whose text is the whole reply: one that itself
// says what was written, or that must be JSON.
type ReportError string

func (e ReportError) Error() string { return string(e) }

// A Page collects text up to a limit. Handlers fill one with as many items as
// fit, then say what was left out and which call continues.
type Page struct {
	strings.Builder
	Limit int
	lines int
	full  bool
}

// FooterRoom is what a page leaves of the budget for totals and the next call.
const FooterRoom = 1 << 10

// NewPage returns a page that leaves room for a footer within the reply budget.
func (c *Call) NewPage() *Page { return &Page{Limit: c.Budget() - FooterRoom} }

// Add appends text if it fits and everything before it did.
func (p *Page) Add(text string) bool {
	p.lines += strings.Count(text, "\n")
	p.full = p.full || p.Len()+len(text) > p.Limit || p.lines > core.PageLines
	if !p.full {
		p.WriteString(text)
	}
	return !p.full
}

// ValidText replaces what is not UTF-8, as JSON would, but says that it did.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return "[Bytes that are not UTF-8 are shown as \uFFFD.]\n" + strings.ToValidUTF8(text, "\uFFFD")
}

// Clip cuts text to limit bytes and says so. It is the last resort for a reply
// whose handler had no better way to shorten it.
func Clip(text string, limit int) string {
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
