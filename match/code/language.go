package code

import (
	"path"
	"slices"
	"strings"
	"sync"

	"fsu/match/code/internal/lex"
)

// A Language is the table that drives the tokenizer and the definition finder.
// It is safe for concurrent use.
type Language struct {
	name       string
	types      string // its names, among them ripgrep's file types
	extensions string
	family     lex.Family
	features   lex.Feature

	// Each list is separated by spaces.
	defines    string // keyword:kind
	modifiers  string // may stand before a definition
	attributes string // take parentheses, but name no function
	builtins   string // types, which name no variable
	statements string // start a statement that defines nothing
	prefixes   string // words that take an operand
	// operators holds the binary operators that bind tighter than assignment
	// and "?", loosest first, with ";" between levels.
	operators string

	once  sync.Once
	words map[string]lex.Word
}

const (
	cOperators  = "|| ; && ; | ; ^ ; & ; == != ; < > <= >= <=> ; << >> ; + - ; * / %"
	cModifiers  = "static extern inline const volatile register typedef _Noreturn _Thread_local __inline __inline__ __extension__ __packed"
	cAttributes = "__attribute__ __attribute __declspec _Alignas alignas typeof __typeof__ __typeof sizeof asm __asm__ __asm _Atomic _Pragma"
	cBuiltins   = "void char short int long float double signed unsigned bool _Bool"
	cStatements = "if else for while do switch case goto return break continue static_assert _Static_assert"

	scriptDefines    = "function:function class:class interface:interface enum:enum namespace:module module:module type:type const:constant let:variable var:variable"
	scriptModifiers  = "export default declare abstract async static public private protected readonly override accessor get set"
	scriptStatements = "if else for while do switch case return throw break continue try finally import"
	scriptPrefixes   = "new typeof await yield delete keyof extends implements"
	scriptOperators  = "?? ; || ; && ; | ; ^ ; & ; == != === !== ; < > <= >= in instanceof as satisfies ; << >> ; + - ; * / % ; **"
)

var languages = [...]Language{
	{
		name: "C", types: "c", extensions: ".c",
		features:  lex.Directives | lex.Macros,
		defines:   "struct:struct union:union enum:enum",
		modifiers: cModifiers, attributes: cAttributes, builtins: cBuiltins, statements: cStatements,
		prefixes: "sizeof", operators: cOperators,
	},
	{
		// A .h file may be either language, and this table reads both.
		name: "C++", types: "cpp c++ h", extensions: ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .cu .cuh",
		features:   lex.Directives | lex.Macros | lex.Classes | lex.Generics | lex.RawParens,
		defines:    "struct:struct union:union enum:enum class:class namespace:module",
		modifiers:  cModifiers + " virtual explicit friend constexpr consteval constinit mutable thread_local typename",
		attributes: cAttributes + " decltype noexcept throw requires explicit alignof",
		builtins:   cBuiltins + " auto", statements: cStatements + " throw co_return",
		prefixes: "sizeof new delete co_await", operators: cOperators,
	},
	{
		name: "Java", types: "java", extensions: ".java",
		features:   lex.Classes | lex.Generics | lex.TextBlocks | lex.AtDecorators | lex.Fields,
		defines:    "class:class interface:interface enum:enum record:class",
		modifiers:  "public protected private static final abstract native synchronized transient volatile strictfp default sealed",
		statements: "if else for while do switch case return throw break continue try assert import package",
		prefixes:   "new",
		operators:  "|| ; && ; | ; ^ ; & ; == != ; < > <= >= instanceof ; << >> ; + - ; * / %",
	},
	{
		name: "C#", types: "csharp cs c#", extensions: ".cs .csx",
		features:   lex.Directives | lex.Classes | lex.Generics | lex.TextBlocks | lex.Verbatim | lex.Fields,
		defines:    "class:class interface:interface enum:enum record:class struct:struct namespace:module",
		modifiers:  "public protected private internal static readonly const abstract virtual override sealed extern unsafe volatile async partial new event delegate implicit explicit required ref",
		statements: "if else for foreach while do switch case return throw break continue try using global",
		prefixes:   "new await",
		operators:  "?? ; || ; && ; | ; ^ ; & ; == != ; < > <= >= is as ; << >> ; + - ; * / %",
	},
	{
		name: "Go", types: "go golang", extensions: ".go", family: lex.FamilyGo,
		defines:    "func:function type:type var:variable const:constant",
		statements: "if else for switch case select return go defer goto break continue range import package",
		operators:  "|| ; && ; == != < > <= >= ; + - | ^ ; * / % << >> & &^",
	},
	{
		name: "Rust", types: "rust rs", extensions: ".rs", family: lex.FamilyRust,
		features:   lex.Generics,
		defines:    "fn:function struct:struct enum:enum union:union trait:interface impl:impl mod:module type:type const:constant static:variable macro_rules:macro macro:macro",
		modifiers:  "pub async unsafe safe extern default auto const",
		statements: "if else for while loop let return break continue use in",
		prefixes:   "mut move match",
		operators:  ".. ..= ; || ; && ; == != < > <= >= ; | ; ^ ; & ; << >> ; + - ; * / % ; as",
	},
	{
		name: "JavaScript", types: "js javascript jsx", extensions: ".js .jsx .mjs .cjs", family: lex.FamilyScript,
		features: lex.JSX | lex.AtDecorators | lex.Fields,
		defines:  scriptDefines, modifiers: scriptModifiers, statements: scriptStatements,
		prefixes: scriptPrefixes, operators: scriptOperators,
	},
	{
		name: "TypeScript", types: "ts typescript", extensions: ".ts .mts .cts", family: lex.FamilyScript,
		features: lex.Generics | lex.AtDecorators | lex.Fields,
		defines:  scriptDefines, modifiers: scriptModifiers, statements: scriptStatements,
		prefixes: scriptPrefixes, operators: scriptOperators,
	},
	{
		name: "TSX", types: "tsx", extensions: ".tsx", family: lex.FamilyScript,
		features: lex.JSX | lex.Generics | lex.AtDecorators | lex.Fields,
		defines:  scriptDefines, modifiers: scriptModifiers, statements: scriptStatements,
		prefixes: scriptPrefixes, operators: scriptOperators,
	},
	{
		name: "Python", types: "py python", extensions: ".py .pyi .pyw", family: lex.FamilyPython,
		features:   lex.TextBlocks | lex.AtDecorators | lex.Fields,
		defines:    "def:function class:class type:type",
		modifiers:  "async",
		statements: "elif for while return raise assert del try except finally with as import from def class pass",
		prefixes:   "not await yield lambda",
		operators:  "if else ; or ; and ; not ; == != < > <= >= in is ; | ; ^ ; & ; << >> ; + - ; * / // % @ ; **",
	},
	{name: "Markdown", types: "markdown md", extensions: ".md .markdown .mdx", family: lex.FamilyMarkdown},
}

// ForFile returns the language of a file, going by its name, or nil if it is
// not known.
func ForFile(name string) *Language {
	extension := strings.ToLower(path.Ext(name))
	return findLanguage(extension, func(l *Language) string { return l.extensions })
}

// ForType returns the language with a name such as "go", "py" or "C++", or nil.
func ForType(name string) *Language {
	return findLanguage(strings.ToLower(name), func(l *Language) string { return l.types })
}

func findLanguage(key string, list func(*Language) string) *Language {
	for i := range languages {
		if lex.Listed(list(&languages[i]), key) {
			return &languages[i]
		}
	}
	return nil
}

// Languages returns every known language.
func Languages() []*Language {
	all := make([]*Language, len(languages))
	for i := range all {
		all[i] = &languages[i]
	}
	return all
}

// String returns the language's usual name.
func (l *Language) String() string { return l.name }

// Extensions returns the endings of the language's file names, with their dots.
func (l *Language) Extensions() []string { return strings.Fields(l.extensions) }

func (l *Language) has(f lex.Feature) bool { return l.features&f != 0 }

// prepare builds the table of words on first use, so that a program which
// never asks pays nothing.
func (l *Language) prepare() {
	l.once.Do(func() {
		l.words = map[string]lex.Word{}
		update := func(list string, change func(*lex.Word)) {
			for name := range strings.FieldsSeq(list) {
				w := l.words[name]
				change(&w)
				l.words[name] = w
			}
		}
		for entry := range strings.FieldsSeq(l.defines) {
			name, kind, _ := strings.Cut(entry, ":")
			l.words[name] = lex.Word{Kind: uint8(slices.Index(kindNames[:], kind))}
		}
		for i, list := range []string{l.modifiers, l.attributes, l.builtins, l.statements, l.prefixes} {
			update(list, func(w *lex.Word) { w.Role |= 1 << i })
		}
		update("= := += -= *= /= %= &= |= ^= <<= **= //= &^= &&= ||= ??= =>", func(w *lex.Word) { w.Level = levelAssign })
		if l.family == lex.FamilyC || l.family == lex.FamilyScript {
			update("?", func(w *lex.Word) { w.Level = levelChoice })
		}
		if l.name == "Java" {
			update("->", func(w *lex.Word) { w.Level = levelAssign })
		}
		for i, list := range strings.Split(l.operators, ";") {
			update(list, func(w *lex.Word) { w.Level = levelChoice + 1 + level(i) })
		}
	})
}
