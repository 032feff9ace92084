// Package params turns the loose JSON arguments that agents send into typed
// Go values. A parameter list is a struct; its schema, its validation and its
// documentation all come from the tags of its fields:
//
//	type readParams struct {
//		Path  string  `param:"path,required" doc:"File to read"`
//		Mode  string  `param:"mode" enum:"all,head,tail" default:"all"`
//		Limit int     `param:"limit,rare" alias:"max_lines" default:"100" min:"1"`
//		Text  *string `param:"new_text" alias:"new_str,new_string"`
//	}
//
// The param tag holds the name and then any of these options:
//
//	required  it is an error to leave the parameter unset
//	rare      accepted and documented, but left out of the schema
//	json      a list or object that the schema publishes as a string
//	comma     a list of strings that may be written "a,b"; published as a string
//
// The doc tag goes into the schema, so it is short; the help tag adds to it in
// the documentation only. Enumerations ignore case. The fields of an embedded
// struct count as the outer struct's own.
//
// A field is a string, bool, int, int64, float64, [Object] or struct, a
// pointer to one of these, or a slice of them. Null always means unset. For a
// plain field so do "" and 0, and an unset field takes its default. A pointer
// tells set from unset: a *string keeps "" and a *int keeps 0.
//
// Numbers and booleans may arrive as strings, lists and objects as JSON in a
// string (see [Parse]), and a list of one as its element. Text for a string
// field is never parsed. A name beats its aliases, except that dry_run and
// preview are always synonyms, and either being true wins. A key may be in
// camel case, or be what a client's built-in tool calls it. Where no field
// claims them, a few keys that change nothing are dropped; any other unknown key
// is an error.
package params

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An Object is a JSON object whose shape depends on another parameter. Its
// values are those of [Parse]. Pass it to [Decode] once the shape is known.
type Object map[string]any

var objectType = reflect.TypeFor[Object]()

// A List is the parameters that one struct type declares.
type List []Param

// A Param is one parameter.
type Param struct {
	Name    string
	Aliases []string
	// Doc is the short description, and Help what the documentation adds.
	Doc, Help string
	Enum      []string
	Default   string
	Required  bool
	Rare      bool

	asJSON, comma bool
	min, max      *float64
	typ           reflect.Type
	index         []int
}

var lists sync.Map // reflect.Type to List

// Of returns the parameters of the struct type T. It panics on a bad tag.
func Of[T any]() List { return listOf(reflect.TypeFor[T]()) }

func listOf(t reflect.Type) List {
	if list, ok := lists.Load(t); ok {
		return list.(List)
	}
	var list List
	for _, field := range reflect.VisibleFields(t) {
		if _, ok := field.Tag.Lookup("param"); ok {
			list = append(list, newParam(field))
		}
	}
	lists.Store(t, list)
	return list
}

func newParam(field reflect.StructField) Param {
	tag := field.Tag
	options := strings.Split(tag.Get("param"), ",")
	p := Param{
		Name:    options[0],
		Aliases: splitTag(tag.Get("alias")),
		Doc:     tag.Get("doc"),
		Help:    tag.Get("help"),
		Enum:    splitTag(tag.Get("enum")),
		Default: tag.Get("default"),
		min:     bound(tag.Get("min")),
		max:     bound(tag.Get("max")),
		typ:     field.Type,
		index:   field.Index,
	}
	for _, option := range options[1:] {
		switch option {
		case "required":
			p.Required = true
		case "rare":
			p.Rare = true
		case "json":
			p.asJSON = true
		case "comma":
			p.comma = true
		default:
			panic(fmt.Sprintf("params: field %s has unknown option %q", field.Name, option))
		}
	}
	if other, ok := dryRunSynonyms[p.Name]; ok && !slices.Contains(p.Aliases, other) {
		p.Aliases = append(p.Aliases, other)
	}
	return p
}

var dryRunSynonyms = map[string]string{"dry_run": "preview", "preview": "dry_run"}

func splitTag(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, ",")
}

func bound(tag string) *float64 {
	if tag == "" {
		return nil
	}
	n, err := strconv.ParseFloat(tag, 64)
	if err != nil {
		panic("params: bad bound: " + err.Error())
	}
	return &n
}

// Names returns the names of the parameters, without their aliases.
func (l List) Names() []string {
	names := make([]string, len(l))
	for i := range l {
		names[i] = l[i].Name
	}
	return names
}

// find returns the parameter that has key as its name or an alias, or nil.
func (l List) find(key string) *Param {
	for i := range l {
		if l[i].isCalled(key) {
			return &l[i]
		}
	}
	return nil
}

func (l List) claims(key string) bool { return l.find(key) != nil }

func (p *Param) isCalled(key string) bool { return p.Name == key || slices.Contains(p.Aliases, key) }

// Fields returns the parameters of an object, or of each object in a list.
func (p *Param) Fields() List {
	t := p.typ
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	return listOf(t)
}
