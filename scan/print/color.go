package print

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Colors holds the style of each part of the output.
type Colors struct {
	path, line, column, match, highlight style
}

// DefaultColors returns magenta paths, green line numbers and bold red matches.
func DefaultColors() Colors {
	return Colors{
		path:  style{fg: color{name: '5'}},
		line:  style{fg: color{name: '2'}},
		match: style{fg: color{name: '1'}, bold: true},
	}
}

// Set applies a spec of the form PART:fg:COLOR, PART:bg:COLOR, PART:style:STYLE
// or PART:none.
func (c *Colors) Set(spec string) (err error) {
	fields := strings.Split(strings.ToLower(spec), ":")
	s := c.part(fields[0])
	switch {
	case len(fields) < 2 || len(fields) > 3 || len(fields) == 2 && fields[1] != "none":
		return fmt.Errorf("%q is not of the form PART:fg|bg|style:VALUE or PART:none", spec)
	case s == nil:
		return fmt.Errorf("unknown part %q: choose path, line, column, match or highlight", fields[0])
	case fields[1] == "none":
		*s = style{}
	case fields[1] == "fg":
		s.fg, err = parseColor(fields[2])
	case fields[1] == "bg":
		s.bg, err = parseColor(fields[2])
	case fields[1] == "style":
		err = s.setEffect(fields[2])
	default:
		err = fmt.Errorf("unknown attribute %q: choose fg, bg, style or none", fields[1])
	}
	return err
}

func (c *Colors) part(name string) *style {
	switch name {
	case "path":
		return &c.path
	case "line":
		return &c.line
	case "column":
		return &c.column
	case "match":
		return &c.match
	case "highlight":
		return &c.highlight
	}
	return nil
}

type style struct {
	fg, bg                           color
	bold, intense, underline, italic bool
}

func (s *style) setEffect(value string) error {
	name, off := strings.CutPrefix(value, "no")
	switch name {
	case "bold":
		s.bold = !off
	case "intense":
		s.intense = !off
	case "underline":
		s.underline = !off
	case "italic":
		s.italic = !off
	default:
		return fmt.Errorf("unknown style %q: choose bold, intense, underline or italic, or one of them after \"no\"", value)
	}
	return nil
}

// A color is one of the eight with names, an extended one, or none.
type color struct {
	name     byte   // the ANSI digit
	extended string // "5;N" or "2;R;G;B"
}

func parseColor(value string) (color, error) {
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	if i := slices.Index(names, value); i >= 0 {
		return color{name: byte('0' + i)}, nil
	}
	bad := fmt.Errorf("unknown color %q: choose %s, a number up to 255, or R,G,B", value, strings.Join(names, ", "))
	levels := strings.Split(value, ",")
	var c color
	switch len(levels) {
	case 1:
		c.extended = "5"
	case 3:
		c.extended = "2"
	default:
		return color{}, bad
	}
	for _, level := range levels {
		base := 10
		if hex, ok := strings.CutPrefix(level, "0x"); ok {
			level, base = hex, 16
		}
		n, err := strconv.ParseUint(level, base, 8)
		if err != nil {
			return color{}, bad
		}
		c.extended += ";" + strconv.FormatUint(n, 10)
	}
	return c, nil
}

// escape returns the sequence that selects c in a layer: "3" is the text and
// "4" its background.
func (c color) escape(layer string, intense bool) string {
	switch {
	case c.extended != "":
		return "\x1b[" + layer + "8;" + c.extended + "m"
	case c.name == 0:
		return ""
	case intense:
		return "\x1b[" + layer + "8;5;" + strconv.Itoa(int(c.name-'0')+8) + "m"
	}
	return "\x1b[" + layer + string(c.name) + "m"
}

const resetColor = "\x1b[0m"

func (s style) escape() string {
	seq := resetColor
	if s.bold {
		seq += "\x1b[1m"
	}
	if s.italic {
		seq += "\x1b[3m"
	}
	if s.underline {
		seq += "\x1b[4m"
	}
	return seq + s.fg.escape("3", s.intense) + s.bg.escape("4", s.intense)
}

// ink holds the escape sequences of some Colors. The zero value prints none.
type ink struct {
	path, line, column, match, highlight, reset string
	paintsMatches                               bool
}

func (c *Colors) ink() ink {
	k := ink{
		path: c.path.escape(), line: c.line.escape(), column: c.column.escape(),
		match: c.match.escape(), reset: resetColor, paintsMatches: c.match != style{},
	}
	if c.highlight != (style{}) {
		k.highlight = c.highlight.escape()
	}
	return k
}
