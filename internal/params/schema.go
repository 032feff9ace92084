package params

import (
	"encoding/json"
	"reflect"
	"strings"

	"fsu/internal/phrase"
)

// A schema is the part of JSON Schema that every client takes: one type for
// each property, items on every array, and no anyOf.
type schema struct {
	Type        string      `json:"type"`
	Description string      `json:"description,omitempty"`
	Enum        []string    `json:"enum,omitempty"`
	Default     any         `json:"default,omitempty"`
	Items       *schema     `json:"items,omitempty"`
	Properties  *properties `json:"properties,omitempty"`
	Required    []string    `json:"required,omitempty"`
}

// properties keep the order of the struct, which puts the important ones first.
type properties []property

type property struct {
	name   string
	schema *schema
}

func (ps properties) MarshalJSON() ([]byte, error) {
	members := make([]string, len(ps))
	for i, p := range ps {
		members[i] = phrase.JSON(p.name) + ":" + phrase.JSON(p.schema)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (s *schema) add(name string, field *schema, required bool) {
	*s.Properties = append(*s.Properties, property{name, field})
	if required {
		s.Required = append(s.Required, name)
	}
}

// Schema returns the JSON Schema of the parameters that are not rare. It
// allows other properties, since aliases and rare parameters are valid too.
func (l List) Schema() json.RawMessage { return []byte(phrase.JSON(l.schema())) }

func (l List) schema() *schema {
	s := &schema{Type: "object", Properties: &properties{}}
	for i := range l {
		if p := &l[i]; !p.Rare {
			s.add(p.Name, p.schema(), p.Required)
		}
	}
	return s
}

func (p *Param) schema() *schema {
	s := &schema{Type: "string"}
	if !p.asJSON && !p.comma {
		s = typeSchema(p.typ, func(t reflect.Type) *schema { return listOf(t).schema() })
	}
	s.Description = p.Doc
	if s.Items != nil {
		s.Items.Enum = p.Enum
	} else if !p.comma {
		s.Enum = p.Enum
	}
	switch {
	case p.Default == "":
	case s.Type == "string":
		s.Default = p.Default
	default:
		s.Default = json.RawMessage(p.Default)
	}
	return s
}

func typeSchema(t reflect.Type, ofStruct func(reflect.Type) *schema) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return typeSchema(t.Elem(), ofStruct)
	case reflect.Struct:
		return ofStruct(t)
	case reflect.Slice:
		return &schema{Type: "array", Items: typeSchema(t.Elem(), ofStruct)}
	}
	return &schema{Type: typeName(t)}
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Slice:
		return "list of " + typeName(t.Elem()) + "s"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float64:
		return "number"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	return "integer"
}

// OutputSchema returns the JSON Schema of what encoding/json makes of the
// struct result. A field tagged omitempty or omitzero is optional, and one
// tagged schema:"-" is left out to save room.
func OutputSchema(result any) json.RawMessage {
	return []byte(phrase.JSON(typeSchema(reflect.TypeOf(result), outputSchema)))
}

func outputSchema(t reflect.Type) *schema {
	s := &schema{Type: "object", Properties: &properties{}}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" && field.Tag.Get("schema") != "-" {
			s.add(name, typeSchema(field.Type, outputSchema), !strings.Contains(options, "omit"))
		}
	}
	return s
}
