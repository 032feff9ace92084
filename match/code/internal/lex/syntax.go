package lex

// A Syntax is what the tokenizer knows of a language.
type Syntax struct {
	Family   Family
	Features Feature
	Words    map[string]Word
}

func (s *Syntax) has(f Feature) bool { return s.Features&f != 0 }

// A Family is a way to write definitions.
type Family uint8

// The families.
const (
	FamilyC Family = iota // a type, then the name; Java and C# too
	FamilyGo
	FamilyRust
	FamilyScript
	FamilyPython
	FamilyMarkdown
)

// A Feature is a piece of syntax that only some languages have.
type Feature uint16

// The features.
const (
	Directives   Feature = 1 << iota // lines that start with # are for a preprocessor
	Macros                           // any word may be a macro
	Classes                          // a function may have no type before its name
	Generics                         // <...> may hold types
	JSX                              // <a>...</a> is an expression
	RawParens                        // R"x(...)x"
	TextBlocks                       // """..."""
	Verbatim                         // @"..." and $"..."
	AtDecorators                     // @name(...)
	Fields                           // a variable in a class is a definition
)

// A Word is what a Syntax knows of one keyword or operator.
type Word struct {
	Role  Role
	Kind  uint8 // the code.Kind that it defines, if anything
	Level Level // as a binary operator
}

// A Level says how tightly an operator binds. 0 is for what is no operator.
type Level uint8

// A Role is a use of a keyword.
type Role uint8

// The roles.
const (
	Modifier Role = 1 << iota
	Attribute
	Builtin
	Statement
	Prefix
)
