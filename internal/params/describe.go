package params

import (
	"fmt"
	"strings"
)

// Type names the kind of value that p takes, for people.
func (p *Param) Type() string { return typeName(p.typ) }

// Meaning returns all that the tags say of p apart from its name and type.
func (p *Param) Meaning() string {
	var parts []string
	add := func(text string) {
		if text != "" {
			parts = append(parts, strings.TrimSuffix(text, ".")+".")
		}
	}
	if p.Required {
		add("Required")
	}
	add(p.Doc)
	add(p.Help)
	if p.Enum != nil {
		add("One of " + strings.Join(p.Enum, ", "))
	}
	if p.Default != "" {
		add("Default " + p.Default)
	}
	if p.max != nil {
		add(fmt.Sprintf("At most %.0f", *p.max))
	}
	if p.Aliases != nil {
		add("Also spelled " + strings.Join(p.Aliases, ", "))
	}
	return strings.Join(parts, " ")
}

// Help returns a line for each parameter, with those of nested objects indented.
func (l List) Help() string {
	var out strings.Builder
	l.help(&out, "")
	return out.String()
}

func (l List) help(out *strings.Builder, indent string) {
	for i := range l {
		p := &l[i]
		fmt.Fprintf(out, "%s- %s (%s)", indent, p.Name, p.Type())
		if meaning := p.Meaning(); meaning != "" {
			out.WriteString(": " + meaning)
		}
		out.WriteByte('\n')
		p.Fields().help(out, indent+"  ")
	}
}
