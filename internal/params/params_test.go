package params

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"fsu/internal/phrase"
)

type change struct {
	Old string  `param:"old_text,required" alias:"old_str"`
	New *string `param:"new_text,required" alias:"new_str,replace"`
}

type common struct {
	DryRun *bool `param:"dry_run"`
}

type sample struct {
	common
	Content *string  `param:"content" doc:"What to write"`
	Paths   []string `param:"paths"`
	Types   []string `param:"types,comma"`
	Limit   int      `param:"limit" default:"10" min:"1" max:"99"`
	Depth   *int     `param:"depth,rare" help:"How far down"`
	Atomic  bool     `param:"atomic" default:"true"`
	Mode    string   `param:"mode" enum:"all,head" default:"all"`
	Edits   []change `param:"edits_json,json"`
	First   *change  `param:"first"`
	Params  Object   `param:"params,rare"`
}

func decode(text string) (sample, error) {
	var got sample
	err := Decode(text, &got, "")
	return got, err
}

func TestDecode(t *testing.T) {
	edits := func(s *sample) { s.Edits = []change{{"a\nb,]", new("")}} }
	for text, adjust := range map[string]func(*sample){
		`{}`: func(*sample) {},
		`{"limit":0,"mode":"","atomic":null,"depth":"","content":null,"paths":[],"dry_run":""}`: func(*sample) {},
		`{"description":"why","force":true,"create_backup":false}`:                              func(*sample) {},

		`{"limit":" 7 ","atomic":"No","mode":"HEAD"}`: func(s *sample) { s.Limit, s.Atomic, s.Mode = 7, false, "head" },
		`{"limit":7.0,"depth":0,"content":""}`:        func(s *sample) { s.Limit, s.Depth, s.Content = 7, new(0), new("") },
		`{"content":"[\"a\",]"}`:                      func(s *sample) { s.Content = new(`["a",]`) },
		`{"content":1.10}`:                            func(s *sample) { s.Content = new("1.10") },

		`{"paths":"[\"a.go\", 'b,c.go',]"}`: func(s *sample) { s.Paths = []string{"a.go", "b,c.go"} },
		`{"paths":"[id].tsx"}`:              func(s *sample) { s.Paths = []string{"[id].tsx"} },
		`{"types":".go, *.{c,h},"}`:         func(s *sample) { s.Types = []string{".go", "*.{c,h}"} },

		`{"edits_json":[{"old_text":"a\nb,]","new_text":""}]}`:    edits,
		`{"edits_json":"[{old_str:\"a\nb,]\", new_str:\"\",},]"}`: edits,
		`{"edits_json":"{old_text:'a\\nb,]',new_text:''}"}`:       edits,

		`{"first":{"old_text":"a","old_str":"b","new_text":"","replace":"c"}}`: func(s *sample) { s.First = &change{"a", new("c")} },
		`{"params":"{n: 1}"}`: func(s *sample) { s.Params = Object{"n": json.Number("1")} },

		`{"dryRun":true,"waitForPrevious":true,"instruction":"why"}`:              func(s *sample) { s.DryRun = new(true) },
		`{"editsJSON":[{"oldString":"a\nb,]","newString":""}]}`:                   edits,
		`{"first":{"old_text":"a","oldText":"a","new_text":"c","new_string":""}}`: func(s *sample) { s.First = &change{"a", new("c")} },
		`{"first":{"old_text":"a","oldText":null,"new_text":"","newText":"c"}}`:   func(s *sample) { s.First = &change{"a", new("c")} },

		`{"dry_run":false}`:                  func(s *sample) { s.DryRun = new(false) },
		`{"dry_run":false,"preview":"true"}`: func(s *sample) { s.DryRun = new(true) },
		`{"dry_run":true,"preview":false}`:   func(s *sample) { s.DryRun = new(true) },
	} {
		want := sample{Limit: 10, Atomic: true, Mode: "all"}
		adjust(&want)
		if got, err := decode(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                              "want a JSON object",
		`{"limti":1}`:                     `unknown parameter "limti"; did you mean "limit"?`,
		`{"DryRun":true}`:                 `did you mean "dry_run"?`,
		`{"dry_run":false,"dryRun":true}`: `"dryRun" stands for dry_run, and their values differ`,
		`{"first":{"old_text":"a","oldString":"b","new_text":""}}`: `first: "oldString" stands for old_text`,
		`{"filePath":"a"}`:                         `unknown parameter "filePath"`,
		`{"file_paths":"a"}`:                       `did you mean "paths"?`,
		`{"colour":1}`:                             "the parameters are dry_run, content,",
		`{"limit":1.5}`:                            "limit: want a whole number",
		`{"limit":-1}`:                             "limit: must be at least 1",
		`{"limit":100}`:                            "limit: must be at most 99",
		`{"limit":"NaN"}`:                          "limit: want a number",
		`{"depth":1e30}`:                           "depth: 1e30 is too large",
		`{"mode":"tail"}`:                          `mode: "tail" is not one of all, head`,
		`{"dry_run":false,"preview":"maybe"}`:      "preview: want true or false",
		`{"content":{"a":1}}`:                      "content: want a string, got an object",
		`{"paths":"[\"a\""}`:                       "paths: invalid JSON at the end",
		`{"paths":[null]}`:                         "paths[0]: want a string, got null",
		`{"edits_json":[{"old_text":"a"}]}`:        "edits_json[0]: new_text is required",
		`{"first":{"oldSrt":"a"}}`:                 `first: unknown parameter "oldSrt"; did you mean "old_str"?`,
		`{"first":{"dry_run":true}}`:               `first: unknown parameter "dry_run"`,
		`{"edits_json":[1,1,1,1,1,1,1,1,1,1,1,1]}`: "and 2 more problems",
	} {
		_, err := decode(text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestParseRefusesToGuess(t *testing.T) {
	for text, want := range map[string]string{
		`"\d+"`:                  "unknown escape",
		`"\ud83d"`:               "surrogate",
		`{a:1,a:2}`:              "given twice",
		`{a:b}`:                  "text needs quotes",
		`["say "hi""]`:           "needs a backslash",
		`[1,,2]`:                 "want a value",
		`{} {}`:                  "text follows",
		`"open`:                  "not closed",
		strings.Repeat("[", 500): "nested more than",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func TestSchema(t *testing.T) {
	const change = `{"type":"object","properties":{"old_text":{"type":"string"},"new_text":{"type":"string"}},"required":["old_text","new_text"]}`
	const want = `{"type":"object","properties":{"dry_run":{"type":"boolean"},"content":{"type":"string","description":"What to write"},` +
		`"paths":{"type":"array","items":{"type":"string"}},"types":{"type":"string"},"limit":{"type":"integer","default":10},` +
		`"atomic":{"type":"boolean","default":true},"mode":{"type":"string","enum":["all","head"],"default":"all"},` +
		`"edits_json":{"type":"string"},"first":` + change + `}}`
	if got := string(Of[sample]().Schema()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if help := Of[sample]().Help(); !strings.Contains(help, "- depth (integer): How far down.\n") || !strings.Contains(help, "\n  - old_text (string): Required. Also spelled old_str.\n") {
		t.Errorf("help lacks a rare or a nested parameter:\n%s", help)
	}
}

func TestOutputSchemaAdmitsItsValue(t *testing.T) {
	type result struct {
		Path  string  `json:"path"`
		Lines []int   `json:"lines,omitempty"`
		Extra float64 `json:"extra" schema:"-"`
	}
	parse := func(data []byte) any {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("result.json", parse(OutputSchema(result{}))); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("result.json")
	for _, value := range []result{{}, {"a", []int{1}, 0.5}} {
		if err := schema.Validate(parse([]byte(phrase.JSON(value)))); err != nil {
			t.Error(err)
		}
	}
	if schema.Validate(parse([]byte(`{"lines":[1]}`))) == nil {
		t.Error("a result with no path is valid")
	}
}

// FuzzParse holds Parse to encoding/json wherever both accept the text, and
// checks that it refuses standard JSON only for the reasons that it documents.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null,"\u00e9\ud83d\ude00\n"]}`, "{a:'x\ny',paths:[True,],}", `{"edits_json":"[{old_text:1}]","limit":"3"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = decode(text)
		got, err := Parse(text)
		if !utf8.ValidString(text) {
			return
		}
		if !json.Valid([]byte(text)) {
			if err != nil {
				return
			}
			text = phrase.JSON(got)
		} else if err != nil {
			if reason := err.Error(); !strings.Contains(reason, "twice") && !strings.Contains(reason, "surrogate") && !strings.Contains(reason, "nested") {
				t.Fatal(err)
			}
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v, %v", got, want, err)
		}
	})
}

func TestListLengthLimit(t *testing.T) {
	var dst struct {
		Paths []string `param:"paths"`
	}
	items := slices.Repeat([]any{"a"}, maxItems+1)
	if err := Decode(Object{"paths": items[1:]}, &dst, ""); err != nil {
		t.Error(err)
	}
	if err := Decode(Object{"paths": items}, &dst, ""); err == nil || !strings.Contains(err.Error(), "at most 100000") {
		t.Errorf("got %v", err)
	}
}

func TestParseStopsAtItsLimits(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]" }
	for text, want := range map[string]string{
		list("0", maxItems):             "",
		list("0", maxItems+1):           "at most 100000 items",
		list(list("0", maxItems-1), 9):  "",
		list(list("0", maxItems-1), 10): "at most 1000000 values",
	} {
		if _, err := Parse(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %q", len(text), err, want)
		}
	}
}
