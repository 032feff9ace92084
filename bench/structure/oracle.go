package main

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed oracles
var scripts embed.FS

// An expected is a definition according to an oracle. What it does not know is 0.
type expected struct {
	name          string
	line, endLine int
	start, end    int
}

// These names stand for what an oracle cannot judge.
const (
	invalidFile = "!" // it could not parse the file
	opaque      = "?" // it cannot see into these bytes
	anyName     = "*" // it knows the place alone
)

// answers holds an oracle's definitions by path.
type answers map[string][]expected

func askOracle(kind string, sources []source) (answers, error) {
	switch kind {
	case "Go":
		return askGoParser(sources), nil
	case "Python":
		return askScript("python3", "definitions.py", sources)
	case "JavaScript", "TypeScript", "TSX":
		return askScript("node", "definitions.cjs", sources)
	case "Markdown":
		return askScript("node", "headings.cjs", sources)
	case "Java":
		return askScript("java", "Definitions.java", sources)
	case "C", "C++":
		return askCtags(kind, sources)
	case "Rust":
		return askAstGrep(rustRules, sources)
	case "C#":
		return askAstGrep(csharpRules, sources)
	}
	return nil, errors.New("there is no oracle for this language")
}

func cacheDirectory() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "fsu-bench", "structure")
	return dir, os.MkdirAll(dir, 0o755)
}

// cachedOutput runs a command, unless it has been run on the same sources before.
func cachedOutput(sources []source, args ...string) ([]byte, error) {
	dir, err := cacheDirectory()
	if err != nil {
		return nil, err
	}
	key := sha256.New()
	fmt.Fprintln(key, args)
	for _, s := range sources {
		fmt.Fprintln(key, s.path)
		key.Write(s.text)
	}
	cache := filepath.Join(dir, fmt.Sprintf("%x", key.Sum(nil)))
	if out, err := os.ReadFile(cache); err == nil {
		return out, nil
	}
	out, _, err := run(sources, args...)
	if err != nil {
		return nil, err
	}
	return out, os.WriteFile(cache, out, 0o644)
}

// run gives a command the paths on its standard input. It returns the output,
// and the processor time in seconds.
func run(sources []source, args ...string) ([]byte, float64, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = strings.NewReader(strings.Join(pathsOf(sources), "\n") + "\n")
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	foundNothing := args[0] == "ast-grep" && cmd.ProcessState.ExitCode() == 1 && complaints.Len() == 0
	if err != nil && !foundNothing {
		return nil, 0, fmt.Errorf("%s: %w: %s", args[0], err, &complaints)
	}
	return out, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), nil
}

// askScript reads rows of path, name, line, start and end.
func askScript(program, name string, sources []source) (answers, error) {
	script, err := scripts.ReadFile("oracles/" + name)
	if err != nil {
		return nil, err
	}
	dir, err := cacheDirectory()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, fmt.Sprintf("%.4x-%s", sha256.Sum256(script), name))
	if err := os.WriteFile(path, script, 0o644); err != nil {
		return nil, err
	}
	out, err := cachedOutput(sources, program, path)
	found := answers{}
	for row := range strings.Lines(string(out)) {
		path, rest, _ := strings.Cut(row, "\t")
		var e expected
		e.name, rest, _ = strings.Cut(rest, "\t")
		if _, err := fmt.Sscan(rest, &e.line, &e.start, &e.end); err != nil {
			return nil, fmt.Errorf("%s printed %s: %w", name, strconv.Quote(row), err)
		}
		found[path] = append(found[path], e)
	}
	return found, err
}

func askGoParser(sources []source) answers {
	found := answers{}
	for _, s := range sources {
		set := token.NewFileSet()
		file, err := parser.ParseFile(set, s.path, s.text, parser.SkipObjectResolution)
		if err != nil {
			found[s.path] = []expected{{name: invalidFile}}
			continue
		}
		add := func(extent ast.Node, names ...*ast.Ident) {
			offset := set.File(extent.Pos()).Offset
			for _, name := range names {
				line := set.PositionFor(name.Pos(), false).Line
				found[s.path] = append(found[s.path], expected{name: name.Name, line: line, start: offset(extent.Pos()), end: offset(extent.End())})
			}
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				add(decl, decl.Name)
			case *ast.GenDecl:
				addSpecs(decl, add)
			}
		}
	}
	return found
}

func addSpecs(decl *ast.GenDecl, add func(ast.Node, ...*ast.Ident)) {
	for _, spec := range decl.Specs {
		var extent ast.Node = decl
		if decl.Lparen.IsValid() {
			extent = spec
		}
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			add(extent, spec.Names...)
		case *ast.TypeSpec:
			add(extent, spec.Name)
			if shape, ok := spec.Type.(*ast.InterfaceType); ok {
				for _, method := range shape.Methods.List {
					add(method, method.Names...)
				}
			}
		}
	}
}

// attributeMacros are words that Ctags would take for names. It has to be told.
const attributeMacros = "__initdata,__initconst,__read_mostly,__ro_after_init,__packed,__maybe_unused,__aligned+,____cacheline_aligned," +
	"__visible,__acquires+,__releases+,__must_hold+,SEC+,BOOST_NOEXCEPT,BOOST_NOEXCEPT_IF+,BOOST_NOEXCEPT_OR_NOTHROW,BOOST_PREVENT_MACRO_SUBSTITUTION"

func askCtags(kind string, sources []source) (answers, error) {
	out, err := cachedOutput(sources, "ctags", "-L", "-", "-f", "-", "--sort=no", "--output-format=json", "--fields=NFneKst", "--if0=yes",
		"-I", attributeMacros,
		"--extras=-{anonymous}", "--language-force="+kind, "--kinds-C=dfgpstuvx", "--kinds-C++=cdfgnpstuvx")
	found := answers{}
	for row := range bytes.Lines(out) {
		var tag struct {
			Name, Path, Kind, Typeref, Scope, ScopeKind string
			Line, End                                   int
		}
		if err := json.Unmarshal(row, &tag); err != nil {
			return nil, err
		}
		// Ctags takes a statement such as EXPORT_SYMBOL(f); for a prototype with no type.
		isConstructor := strings.HasSuffix(tag.Scope, strings.TrimPrefix(tag.Name, "~")) || strings.HasPrefix(tag.Name, "operator")
		isMacroCall := tag.Kind == "prototype" && tag.Typeref == "" && !isConstructor
		if isMacroCall || tag.ScopeKind == "function" {
			continue
		}
		found[tag.Path] = append(found[tag.Path], expected{name: tag.Name, line: tag.Line, endLine: tag.End})
	}
	return found, err
}

// cppRules find the names that tree-sitter takes for those of definitions. Ctags
// passes over many, such as those after #else, so this is a second opinion.
const cppRules = `
id: definition
language: cpp
rule:
  pattern: $NAME
  any: [{kind: identifier}, {kind: field_identifier}, {kind: type_identifier}, {kind: namespace_identifier}, {kind: operator_name}, {kind: destructor_name}]
  inside:
    any:
      - {kind: function_declarator, has: {field: declarator, pattern: $NAME}}
      - {kind: type_definition, has: {field: declarator, pattern: $NAME}}
      - {kind: init_declarator, has: {field: declarator, pattern: $NAME}}
      - any: [{kind: struct_specifier}, {kind: class_specifier}, {kind: namespace_definition}, {kind: alias_declaration}, {kind: preproc_def}, {kind: preproc_function_def}]
        has: {field: name, pattern: $NAME}
      - {kind: template_type, inside: {any: [{kind: struct_specifier}, {kind: class_specifier}]}}
      - {kind: qualified_identifier, has: {field: name, pattern: $NAME}, inside: {field: declarator, any: [{kind: function_declarator}, {kind: declaration}, {kind: init_declarator}]}}
`

const rustRules = `
id: definition
language: rust
rule:
  any: [{kind: function_item}, {kind: function_signature_item}, {kind: struct_item}, {kind: enum_item}, {kind: union_item},
    {kind: trait_item}, {kind: mod_item}, {kind: type_item}, {kind: associated_type}, {kind: const_item}, {kind: static_item}, {kind: macro_definition}]
  has: {field: name, pattern: $NAME}
---
id: "?"
language: rust
rule: {any: [{kind: macro_invocation}, {kind: macro_rule}]}
---
id: "!"
language: rust
rule: {kind: ERROR}
`

const csharpRules = `
id: definition
language: csharp
rule:
  any:
    - any: [{kind: class_declaration}, {kind: struct_declaration}, {kind: interface_declaration}, {kind: enum_declaration},
        {kind: record_declaration}, {kind: namespace_declaration}, {kind: method_declaration}, {kind: constructor_declaration},
        {kind: destructor_declaration}, {kind: property_declaration}, {kind: event_declaration}, {kind: delegate_declaration}]
      has: {field: name, pattern: $NAME}
    - any: [{kind: field_declaration}, {kind: event_field_declaration}]
      has: {kind: variable_declaration, has: {kind: variable_declarator, has: {field: name, pattern: $NAME}}}
---
id: "?"
language: csharp
rule: {any: [{kind: operator_declaration}, {kind: conversion_operator_declaration}, {kind: indexer_declaration}]}
---
id: "!"
language: csharp
rule: {kind: ERROR}
`

type astGrepHit struct {
	File, RuleID  string
	Range         struct{ ByteOffset struct{ Start, End int } }
	MetaVariables struct {
		Single map[string]struct{ Text string }
	}
}

func parseAstGrep(out []byte) ([]astGrepHit, error) {
	var hits []astGrepHit
	for row := range bytes.Lines(out) {
		var hit astGrepHit
		if err := json.Unmarshal(row, &hit); err != nil {
			return nil, err
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func askAstGrep(rules string, sources []source) (answers, error) {
	out, err := cachedOutput(sources, append([]string{"ast-grep", "scan", "--json=stream", "--inline-rules", rules}, pathsOf(sources)...)...)
	if err != nil {
		return nil, err
	}
	hits, err := parseAstGrep(out)
	found := answers{}
	for _, hit := range hits {
		name := hit.RuleID
		if name == "definition" {
			name = hit.MetaVariables.Single["NAME"].Text
			name = name[strings.LastIndexByte(name, '.')+1:]
		}
		found[hit.File] = append(found[hit.File], expected{name: name, start: hit.Range.ByteOffset.Start, end: hit.Range.ByteOffset.End})
	}
	return found, err
}
