package search

import (
	"fmt"
	"strings"

	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/match/code"
	"fsu/scan"
)

type definitionReport struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Signature string `json:"signature"`
}

// showDefinitions returns the likeliest definitions that fit in half of the
// room, and records that the reply gives lines of their files.
func (r reply) showDefinitions() (reports []definitionReport) {
	room := r.room() / 2
	for _, d := range r.Definitions {
		report := r.definitionReport(d)
		room -= len(phrase.JSON(report))
		if room < 0 {
			break
		}
		reports = append(reports, report)
		r.call.ShowedLines(d.Path)
	}
	return reports
}

func (r reply) definitionReport(d scan.Definition) definitionReport {
	return definitionReport{r.call.WS.Display(d.Path), d.StartLine, d.EndLine, tool.KindOf(d.Entry), shortName(&d.Entry), d.Signature}
}

// definitionLines returns what opens the page of a search for a plain name.
func (r reply) definitionLines() string {
	shown := r.showDefinitions()
	var out strings.Builder
	for _, d := range shown {
		fmt.Fprintf(&out, "Defined at %s:%s, %s %s: %s\n", d.File, lineRange(d.Line, d.EndLine), d.Kind, d.Name, d.Signature)
	}
	if more := r.TotalDefinitions - len(shown); more > 0 {
		out.WriteString(phrase.Count(more, "more definition"))
		if r.params.In != "definitions" {
			out.WriteString(`; in:"definitions" with whole_word:true lists all`)
		}
		out.WriteString(".\n")
	}
	return out.String()
}

// label returns the line that names the definition round item i, unless the item
// before is in it too, or the item is its head, which says so itself.
func (r reply) label(i int) string {
	it := r.Items[i]
	d := it.Row().Enclosing
	if d == nil || int64(d.Line) == it.Row().Number {
		return ""
	}
	if i > 0 && r.Items[i-1].File == it.File {
		if before := r.Items[i-1].Row().Enclosing; before != nil && before.NameStart == d.NameStart {
			return ""
		}
	}
	return fmt.Sprintf("[in %s, %s]\n", shortName(d), lineRange(d.StartLine, d.EndLine))
}

// shortName is d's qualified name, on one line. A heading's can be a paragraph.
func shortName(d *code.Entry) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.100s", d.Qualified)), " ")
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
