// Package tool has what every tool is made of: its definition, its call and its reply.
//
// # Adding a tool
//
// A tool is one file in its family's package, and one line in the table of
// package tools. The file holds a parameter
// struct (see package params for the tags), a definition and a handler:
//
//	type touchParams struct {
//		Path   string `param:"path,required"`
//		DryRun bool   `param:"dry_run"`
//	}
//
//	func TouchTool() *tool.Tool {
//		return tool.DefineChange(tool.Tool{
//			Name:     "touch",
//			Summary:  "Create an empty file.",
//			Help:     `What help adds to the summary.`,
//			Effect:   tool.Adds,
//			Examples: []tool.Example{{Does: "Create a file", Args: `{"path":"new.txt"}`, Want: "Created"}},
//		}, touch)
//	}
//
//	func touch(c *tool.ChangeCall, p *touchParams) (tool.Reply, error) { ... }
//
// The schema, validation, help and docs/tools.md (run go generate) follow from
// that. A test runs each example on a fresh copy of the tree in examples_test.go.
//
// Agents pay for the list of tools in every conversation, so all of it must
// fit in 14 KB: 700 bytes for the average tool, of which the name, hints and
// framing take 160 and each parameter 30 before its doc. Keep the summary to a
// sentence or two, give no doc to a parameter whose name says it all, put
// detail in the help tag, and mark rare what most calls leave out. The budget
// of each tool is in table_test.go.
//
// # Errors
//
// A handler's error says what went wrong and what to do next. For a tool that
// can change files the session adds that nothing was written, unless the error
// is a [ReportError].
package tool

import (
	"encoding/json"

	"fsu/internal/params"
)

// A Tool is one entry of the table.
type Tool struct {
	Name string
	// Summary is the description in the list of tools.
	Summary string
	// Help is what the help tool and the reference add to it, in Markdown.
	Help   string
	Effect Effect
	// ReadingActions are the values of action with which it only reads.
	ReadingActions []string
	// Idempotent says that a repeated call changes nothing more. Reads implies it.
	Idempotent bool
	// Output, if set, is a value of the type that Reply.Structured has on every
	// success. See params.OutputSchema.
	Output   any
	Examples []Example

	Params func() params.List
	Run    func(c *ChangeCall, args any) (Reply, error)
}

// An Effect is the most that a tool can do to files.
type Effect int

const (
	// Changes may overwrite, move or delete what exists.
	Changes Effect = iota
	// Adds only creates.
	Adds
	// Reads changes nothing.
	Reads
)

// An Example is a call that works on the example tree.
type Example struct {
	// Does says what the call is for.
	Does string
	// Args is a JSON object.
	Args string
	// Want is part of the reply's text. Only the test uses it.
	Want string
	// After lists calls that the test makes first, each a tool's name, a space
	// and its arguments.
	After []string
}

// Define completes tool with its parameters, which are those of P, and its handler.
// The handler cannot change files.
func Define[P any](tool Tool, handler func(*Call, *P) (Reply, error)) *Tool {
	return DefineChange(tool, func(c *ChangeCall, p *P) (Reply, error) { return handler(c.Call, p) })
}

// DefineChange is Define for a handler that changes files, or shows what a change would do.
func DefineChange[P any](tool Tool, handler func(*ChangeCall, *P) (Reply, error)) *Tool {
	tool.Params = params.Of[P]
	tool.Run = func(c *ChangeCall, args any) (Reply, error) {
		var p P
		if err := params.Decode(args, &p, ""); err != nil {
			return Reply{}, err
		}
		return handler(c, &p)
	}
	return &tool
}

// InputSchema returns the JSON Schema of the tool's arguments.
func (t *Tool) InputSchema() json.RawMessage { return t.Params().Schema() }

// OutputSchema returns the JSON Schema of Reply.Structured, or nil for a tool
// that returns only text.
func (t *Tool) OutputSchema() json.RawMessage {
	if t.Output == nil {
		return nil
	}
	return params.OutputSchema(t.Output)
}
