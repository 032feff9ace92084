package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/params"
)

// maxFilled bounds the text that the templates of one step stand for. It is the
// size of the largest message, so a template can say whatever a caller could.
const maxFilled = 64 << 20

// fields lists what {{step.field}} may name.
var fields = []string{"count", "files_count", "files", "risk", "edits"}

func (o *Output) field(name string) []string {
	switch name {
	case "count":
		return []string{strconv.Itoa(o.Count())}
	case "files_count":
		return []string{strconv.Itoa(len(o.Files))}
	case "edits":
		return []string{strconv.Itoa(o.Edits)}
	case "risk":
		return []string{cmp.Or(o.Risk, "LOW")}
	}
	return o.Names()
}

// A lookup returns the value of a field of the step at an index.
type lookup func(step int, field string) []string

// Sample returns the parameters of s with a stand-in for each template, so that
// they can be checked before any step has run.
func (p *Pipeline) Sample(s *Step) params.Object {
	return p.expand(s.Params, func(int, string) []string { return []string{"1"} })
}

// expand returns a copy of object with its templates filled in, at any depth.
func (p *Pipeline) expand(object params.Object, value lookup) params.Object {
	out := make(params.Object, len(object))
	for key, item := range object {
		out[key] = p.expandValue(item, key == "files", value)
	}
	return out
}

// checkFilled refuses a parameter that its templates left empty. It would count
// as unset, and an unset path or filter stands for every file.
func checkFilled(written, expanded params.Object) error {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if isEmpty(expanded[key]) && !isEmpty(written[key]) {
			return fmt.Errorf(`params.%s came out empty, since the step that it names passed on no files. To skip this step then, give it a condition of type "has_matches"`, key)
		}
	}
	return nil
}

func isEmpty(value any) bool {
	if list, ok := value.([]any); ok {
		return !slices.ContainsFunc(list, func(item any) bool { return !isEmpty(item) })
	}
	return value == ""
}

// expandValue fills in one value. In a list of files, a template that stands
// alone gives a list, since a name may hold a comma.
func (p *Pipeline) expandValue(item any, isFiles bool, value lookup) any {
	switch item := item.(type) {
	case params.Object:
		return p.expand(item, value)
	case map[string]any:
		return p.expand(item, value)
	case []any:
		out := make([]any, 0, len(item))
		for _, element := range item {
			expanded := p.expandValue(element, isFiles, value)
			if names, ok := expanded.([]any); ok && isFiles {
				out = append(out, names...)
			} else {
				out = append(out, expanded)
			}
		}
		return out
	case string:
		if step, field, rest, ok := p.cutReference(item); ok && rest == "" && isFiles {
			names := []any{}
			for _, name := range value(step, field) {
				names = append(names, name)
			}
			return names
		}
		return p.expandText(item, value)
	}
	return item
}

// expandText leaves alone the braces that name no step, as in a web template.
func (p *Pipeline) expandText(text string, value lookup) string {
	var out strings.Builder
	for {
		at := strings.Index(text, "{{")
		if at < 0 {
			return out.String() + text
		}
		if step, field, rest, ok := p.cutReference(text[at:]); ok {
			out.WriteString(text[:at] + strings.Join(value(step, field), ","))
			text = rest
		} else {
			out.WriteString(text[:at+1])
			text = text[at+1:]
		}
	}
}

// cutReference parses the {{step.field}} that text starts with, if it does.
func (p *Pipeline) cutReference(text string) (step int, field, rest string, ok bool) {
	body, opened := strings.CutPrefix(text, "{{")
	end := strings.IndexFunc(body, func(r rune) bool { return r != '.' && notInID(r) })
	if !opened || end < 0 {
		return 0, "", "", false
	}
	rest, closed := strings.CutPrefix(body[end:], "}}")
	id, field, _ := strings.Cut(body[:end], ".")
	step, known := p.index[id]
	return step, field, rest, closed && known && slices.Contains(fields, field)
}
