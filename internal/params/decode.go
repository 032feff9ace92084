package params

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// maxProblems bounds an error's length when every item of a long list is wrong.
const maxProblems = 10

// An Error lists what is wrong with a set of arguments.
type Error struct {
	Problems []string
	// More counts the problems left out of the list.
	More int
}

func (e *Error) Error() string {
	text := strings.Join(e.Problems, "\n")
	if e.More > 0 {
		text += fmt.Sprintf("\nand %d more problems", e.More)
	}
	return text
}

// Decode fills the struct that dst points to from value: nil, an [Object], a
// result of [Parse], or JSON in a string. It reports every problem at once, as
// an [*Error]. In messages, names are prefixed with at, which may be empty.
func Decode(value, dst any, at string) error {
	var d decoder
	if value == nil {
		value = Object{}
	}
	d.object(reflect.ValueOf(dst).Elem(), value, at)
	if len(d.Problems) > 0 {
		return &d.Error
	}
	return nil
}

type decoder struct{ Error }

func (d *decoder) failf(at, format string, args ...any) {
	if len(d.Problems) == maxProblems {
		d.More++
		return
	}
	if at != "" {
		at += ": "
	}
	d.Problems = append(d.Problems, at+fmt.Sprintf(format, args...))
}

func join(at, name string) string {
	if at == "" {
		return name
	}
	return at + "." + name
}

// asObject returns value as an object, parsing it if it is a string.
func (d *decoder) asObject(value any, at string) (Object, bool) {
	if text, ok := value.(string); ok && strings.HasPrefix(strings.TrimSpace(text), "{") {
		var err error
		if value, err = Parse(text); err != nil {
			d.failf(at, "%v", err)
			return nil, false
		}
	}
	switch object := value.(type) {
	case Object:
		return object, true
	case map[string]any:
		return object, true
	}
	d.failf(at, "want a JSON object, got %s", describe(value))
	return nil, false
}

func (d *decoder) object(dst reflect.Value, value any, at string) {
	object, ok := d.asObject(value, at)
	if !ok {
		return
	}
	list := listOf(dst.Type())
	object = d.respell(list, object, at)
	meant := d.unknownKeys(list, object, at)
	for i := range list {
		p := &list[i]
		field := dst.FieldByIndex(p.index)
		key, value := p.pick(object)
		switch {
		case value != nil:
			d.value(field, p, value, join(at, key))
		case p.Required && slices.ContainsFunc(meant, p.isCalled):
		case p.Required && object[p.Name] == "":
			d.failf(at, "%s is required, and may not be empty", p.Name)
		case p.Required:
			d.failf(at, "%s is required", p.Name)
		case p.Default != "":
			d.value(field, p, p.Default, join(at, p.Name))
		}
	}
}

// unknownKeys reports the keys that list lacks, and returns the names that it suggested.
func (d *decoder) unknownKeys(list List, object Object, at string) (meant []string) {
	var unknown []string
	for key := range object {
		if !list.claims(key) {
			unknown = append(unknown, key)
		}
	}
	if unknown == nil {
		return nil
	}
	slices.Sort(unknown)
	names := list.Names()
	spellings := slices.Clone(names)
	for i := range list {
		spellings = append(spellings, list[i].Aliases...)
	}
	listed := min(len(unknown), maxProblems)
	d.More += len(unknown) - listed
	var strange []string
	for _, key := range unknown[:listed] {
		if near := Nearest(key, spellings); near != "" {
			meant = append(meant, near)
			d.failf(at, "unknown parameter %s; did you mean %q?", quote(key), near)
		} else {
			strange = append(strange, quote(key))
		}
	}
	if strange != nil {
		d.failf(at, "unknown parameter %s; the parameters are %s", strings.Join(strange, " and "), strings.Join(names, ", "))
	}
	return meant
}

// pick returns the spelling of p that counts in object and its value, which is
// nil if p is unset.
func (p *Param) pick(object Object) (key string, value any) {
	_, isDryRun := dryRunSynonyms[p.Name]
	for _, name := range append([]string{p.Name}, p.Aliases...) {
		candidate := object[name]
		if p.isUnset(candidate) {
			continue
		}
		if !isDryRun {
			// Empty text gives way to text under another spelling: a client that
			// fills in every field must not delete by accident.
			if candidate != "" {
				return name, candidate
			}
		} else if dry, ok := toBool(candidate); dry || !ok {
			return name, candidate
		}
		key, value = name, candidate
	}
	return key, value
}

func (p *Param) isUnset(value any) bool {
	switch kind := p.typ.Kind(); {
	case value == nil:
		return true
	case value == "":
		return kind != reflect.Pointer || p.typ.Elem().Kind() != reflect.String
	case kind == reflect.Int || kind == reflect.Int64 || kind == reflect.Float64:
		n, ok := toNumber(value)
		return ok && n == 0
	case kind == reflect.Slice:
		list, ok := value.([]any)
		return ok && len(list) == 0 && !p.Required
	}
	return false
}

func (d *decoder) value(dst reflect.Value, p *Param, value any, at string) {
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		d.value(dst.Elem(), p, value, at)
	case reflect.String:
		d.text(dst, p, value, at)
	case reflect.Bool:
		b, ok := toBool(value)
		if !ok {
			d.failf(at, "want true or false, got %s", describe(value))
		}
		dst.SetBool(b)
	case reflect.Int, reflect.Int64, reflect.Float64:
		d.number(dst, p, value, at)
	case reflect.Slice:
		d.list(dst, p, value, at)
	case reflect.Struct:
		d.object(dst, value, at)
	default:
		if dst.Type() != objectType {
			panic("params: unsupported field type " + dst.Type().String())
		}
		if object, ok := d.asObject(value, at); ok {
			dst.Set(reflect.ValueOf(maps.Clone(object)))
		}
	}
}

func (d *decoder) text(dst reflect.Value, p *Param, value any, at string) {
	var text string
	switch v := value.(type) {
	case string:
		text = v
	case json.Number:
		text = string(v)
	case bool:
		text = strconv.FormatBool(v)
	default:
		d.failf(at, "want a string, got %s", describe(value))
		return
	}
	if p.Enum != nil {
		i := slices.IndexFunc(p.Enum, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			d.failf(at, "%s is not one of %s", quote(text), strings.Join(p.Enum, ", "))
			return
		}
		text = p.Enum[i]
	}
	dst.SetString(text)
}

// maxExact is the largest whole number that JSON carries without rounding.
const maxExact = 1 << 53

func (d *decoder) number(dst reflect.Value, p *Param, value any, at string) {
	n, ok := toNumber(value)
	switch {
	case !ok:
		d.failf(at, "want a number, got %s", describe(value))
	case p.min != nil && n < *p.min:
		d.failf(at, "must be at least %v, got %s", *p.min, describe(value))
	case p.max != nil && n > *p.max:
		d.failf(at, "must be at most %.0f, got %s", *p.max, describe(value))
	case dst.Kind() == reflect.Float64:
		dst.SetFloat(n)
	case n != math.Trunc(n):
		d.failf(at, "want a whole number, got %s", describe(value))
	case math.Abs(n) > maxExact:
		d.failf(at, "%s is too large", describe(value))
	default:
		dst.SetInt(int64(n))
	}
}

func (d *decoder) list(dst reflect.Value, p *Param, value any, at string) {
	items, err := p.toList(value)
	if len(items) > maxItems {
		err = errLongList
	}
	if err != nil {
		d.failf(at, "%v", err)
		return
	}
	if len(items) == 0 && p.Required {
		d.failf(at, "the list is empty")
	}
	dst.Set(reflect.MakeSlice(dst.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(dst.Index(i), p, item, at+"["+strconv.Itoa(i)+"]")
	}
}

func (p *Param) toList(value any) ([]any, error) {
	text, ok := value.(string)
	if !ok {
		if items, ok := value.([]any); ok {
			return items, nil
		}
		return []any{value}, nil
	}
	if looksLikeList(text, p.typ.Elem().Kind() == reflect.String) {
		parsed, err := Parse(text)
		items, _ := parsed.([]any)
		return items, err
	}
	if p.comma {
		return splitCommas(text), nil
	}
	return []any{text}, nil
}

// looksLikeList tells JSON from a single string that starts with a bracket,
// such as the path [id].tsx or the glob [a-c]*.go.
func looksLikeList(text string, ofStrings bool) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "[")
	if !ok || !ofStrings {
		return ok
	}
	rest = strings.TrimSpace(rest)
	return rest == "]" || strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'")
}

// splitCommas splits at the commas that are outside braces, so that the glob
// *.{c,h} stays whole. It stops at one item too many.
func splitCommas(text string) []any {
	var items []any
	depth, start := 0, 0
	for i := 0; i <= len(text) && len(items) <= maxItems; i++ {
		switch {
		case i == len(text) || text[i] == ',' && depth == 0:
			if item := strings.TrimSpace(text[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		case text[i] == '{':
			depth++
		case text[i] == '}' && depth > 0:
			depth--
		}
	}
	return items
}

// IsTrue reports whether value is one of the spellings of true.
func IsTrue(value any) bool {
	b, _ := toBool(value)
	return b
}

func toBool(value any) (b, ok bool) {
	switch v := value.(type) {
	case bool:
		return v, true
	case json.Number:
		return toBool(string(v))
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "true", "yes", "1":
			return true, true
		case "false", "no", "0":
			return false, true
		}
	}
	return false, false
}

func toNumber(value any) (float64, bool) {
	switch v := value.(type) {
	case json.Number:
		return toNumber(string(v))
	case string:
		n, err := strconv.ParseFloat(strings.TrimSpace(v), 64)
		return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	return 0, false
}

// describe names a value for an error message.
func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return quote(v)
	case json.Number:
		return fmt.Sprintf("%.40s", string(v))
	case []any:
		return "a list"
	case Object, map[string]any:
		return "an object"
	}
	return fmt.Sprint(value)
}

// quote quotes the start of text, which may be a whole file.
func quote(text string) string {
	const limit = 60
	if len(text) > limit {
		return fmt.Sprintf("%.*q…", limit, text)
	}
	return strconv.Quote(text)
}
