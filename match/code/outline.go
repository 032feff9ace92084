package code

import (
	"bytes"
	"fmt"
	"strconv"
)

// An Entry describes a Definition, and outlives its File.
type Entry struct {
	Kind Kind
	// Name is the plain name, and Qualified the same after those of what holds it.
	Name, Qualified string
	Signature       string
	Prototype       bool
	// These are as in Definition.
	DocLine, StartLine, Line, EndLine int
	NameStart, Depth                  int
}

// Entry returns a description of d that is good after the next Parse.
func (d *Definition) Entry() Entry {
	return Entry{
		Kind: d.Kind, Name: d.Name, Qualified: d.QualifiedName(), Signature: d.Signature(), Prototype: d.Prototype,
		DocLine: d.DocLine, StartLine: d.StartLine, Line: d.Line, EndLine: d.EndLine, NameStart: d.NameStart, Depth: d.Depth,
	}
}

const (
	// outlineShare is how many times as long as its outline a text should be.
	outlineShare = 8
	// shortOutline is a length that is not worth shortening.
	shortOutline = 512
)

// Outline returns the text's definitions, one to a line: the range of lines, then
// the signature, indented by a space for each definition that holds it.
//
// To stay within an eighth of the text, it gives less detail in steps. Each run of
// constants, variables, fields and macros becomes a list of names, and then a
// count; last, signatures give way to names. No function or type is left out, so
// the outline of a text that holds little else can be longer.
func (f *File) Outline() string {
	defs := f.Definitions()
	var out []byte
	for detail := range outlineDetails {
		out = appendOutline(out[:0], defs, detail)
		if len(out) <= max(len(f.main.Src)/outlineShare, shortOutline) {
			break
		}
	}
	return string(out)
}

// An outlineDetail is one of the steps by which an outline is shortened.
type outlineDetail int

const (
	allSignatures outlineDetail = iota
	valuesNamed
	valuesCounted
	namesOnly
	outlineDetails
)

func appendOutline(out []byte, defs []Definition, detail outlineDetail) []byte {
	for len(defs) > 0 {
		d, run := &defs[0], defs[:1]
		if detail > allSignatures {
			run = defs[:max(1, leadingValues(defs))]
		}
		defs = defs[len(run):]
		out = append(out, bytes.Repeat([]byte(" "), d.Depth)...)
		out = strconv.AppendInt(out, int64(d.StartLine), 10)
		if last := run[len(run)-1].EndLine; last > d.StartLine {
			out = strconv.AppendInt(append(out, '-'), int64(last), 10)
		}
		out = append(out, ' ')
		switch {
		case len(run) > 1 && detail > valuesNamed:
			out = appendCounts(out, run)
		case len(run) > 1:
			out = append(out, d.Name...)
			for i := range run[1:] {
				out = append(append(out, ", "...), run[1+i].Name...)
			}
		case detail == namesOnly || detail > allSignatures && d.isValue():
			out = d.appendShortName(out)
		default:
			out = append(out, d.Signature()...)
		}
		out = append(out, '\n')
	}
	return out
}

func (d *Definition) isValue() bool { return d.Kind >= Macro && d.Kind <= Field }

// leadingValues counts the values at the start of defs that have one parent and no children.
func leadingValues(defs []Definition) int {
	for i := range defs {
		d := &defs[i]
		if !d.isValue() || d.Parent != defs[0].Parent || i+1 < len(defs) && defs[i+1].Parent == d {
			return i
		}
	}
	return len(defs)
}

// appendCounts appends text such as "(2 macros, 1 variable)".
func appendCounts(out []byte, run []Definition) []byte {
	var counts [len(kindNames)]int
	for i := range run {
		counts[run[i].Kind]++
	}
	separator := "("
	for kind, n := range counts {
		if n == 0 {
			continue
		}
		out, separator = fmt.Appendf(out, "%s%d %s", separator, n, Kind(kind)), ", "
		if n > 1 {
			out = append(out, 's')
		}
	}
	return append(out, ')')
}

func (d *Definition) appendShortName(out []byte) []byte {
	name := d.Name
	if d.owner != "" {
		name = d.owner + "." + name
	}
	switch {
	case d.Kind == Function || d.Kind == Method:
		return append(append(out, name...), "()"...)
	case d.Kind == Heading || d.isValue():
		return append(out, name...)
	}
	return fmt.Appendf(out, "%s %s", d.Kind, name)
}
