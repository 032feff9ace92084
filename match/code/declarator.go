package code

import (
	"bytes"
	"strings"

	"fsu/match/code/internal/lex"
)

// This file reads the declarations of C, C++, Java and C#, in which a type
// comes before the name. In C and C++ any word may be a macro that stands for
// an attribute, a type or a whole statement, so the name is the likeliest of
// several candidates.

// A declaration is what one pass over the head of a statement found. Its
// numbers are indexes of tokens, and 0 where there is none.
type declaration struct {
	head
	stop     int // the ";", "{", "=" or "=>" that ends the head
	keyword  int // "struct" or the like
	colon    int // before base classes or initializers
	function int // the best candidate for a function's name
	params   int // its "("
	score    int
	variable int // the best candidate for a variable's name
	comma    int // the first between two variables
	types    int // how many words of a type have been seen

	typed  bool // the function has a type, or needs none
	named  bool // the variable is certain
	unsure bool // a macro may or may not be part of it

	isTypedef, isExtern, isFriend bool
}

func (f *finder) declaration(h head, in scope) int {
	i := h.start
	if next := f.afterLabelOrMacro(i); next > i {
		return next
	}
	switch {
	case in.kind == Enum: // Java's constants come before its members
		end := f.statementEnd(i, h.limit)
		in.kind = Class
		f.scope(end, h.limit, in)
		return h.limit
	case f.Is(i, "extern") && f.Kind(i+1) == lex.String && f.Kind(i+2) == '{':
		f.body(i+2, in.enter(0, nil))
		return f.Next(i + 2)
	case f.HasRole(i, lex.Statement):
		for i < h.limit && f.Kind(i) != ';' && f.Kind(i) != '{' {
			i = f.Next(i)
		}
		return f.Next(i)
	}
	d := declaration{head: h}
	if restart := f.readHead(&d, in); restart != 0 {
		return restart
	}
	first := len(f.file.defs)
	var end int
	switch {
	case d.keyword != 0 && f.Kind(d.stop) == '{' && d.function == 0:
		end = f.typeDefinition(&d, in)
	case d.function != 0:
		end = f.function(&d, in)
	default:
		end = f.variables(&d, in)
	}
	if first < len(f.file.defs) && f.lang.has(lex.Macros) && (d.unsure || f.followsPartialArm(h.start)) {
		f.file.defs[first].Doubt = doubtMacro
	}
	return end
}

// followsPartialArm reports whether a directive parts token i from a macro that
// may belong with it.
func (f *finder) followsPartialArm(i int) bool {
	return f.AfterDirective(i) && f.Kind(i-1) == lex.Name && isAttributeName(f.Text(i-1))
}

// afterLabelOrMacro steps over "public:", or over a macro that has no ";" but
// is a statement.
func (f *finder) afterLabelOrMacro(i int) int {
	if !f.lang.has(lex.Macros) || f.Kind(i) != lex.Name {
		return i
	}
	if f.Kind(i+1) == ':' {
		return i + 2
	}
	if f.Kind(i+2) == ':' && f.isAccess(i) {
		return i + 3
	}
	next := i + 1
	if f.Kind(next) == '(' {
		next = f.Next(next)
	} else if !isMacroName(f.Text(i)) {
		return i
	}
	if f.Kind(next) != lex.Name && f.Kind(next) != '~' && f.Kind(next) != '[' || !f.StartsLine(next) || f.Word(i) != (lex.Word{}) {
		return i
	}
	if f.HasRole(next, lex.Attribute) || f.Is(next, "const") && next > i+1 && !isMacroName(f.Text(i)) || f.oldStyleBody(i+1) != 0 {
		return i
	}
	name := f.Text(i)
	if f.followsBlankLine(next) && !isAttributeName(name) || f.cannotFollowAttribute(next) || containsAny(name, "BEGIN _END PUSH _POP Q_OBJECT") {
		return next
	}
	return i
}

func (f *finder) isAccess(i int) bool {
	return f.Is(i, "public") || f.Is(i, "protected") || f.Is(i, "private")
}

func (f *finder) cannotFollowAttribute(i int) bool {
	return f.lang.has(lex.Classes) && (f.Is(i, "template") || f.Is(i, "namespace") && f.Kind(i-1) != '*' || f.isAccess(i) && f.Kind(i+1) == ':')
}

func isMacroName(name []byte) bool {
	return lex.HasPrefix(name, "__") || len(name) > 2 && lex.IsCapitals(name)
}

// isAttributeName reports whether a macro is named like part of a declaration.
func isAttributeName(name []byte) bool {
	return lex.HasPrefix(name, "__") && !lex.IsCapitals(name) || string(name) == "SEC" ||
		containsAny(name, "INLINE CONSTEXPR _API EXPORT EXTERN NODISCARD DEPRECATED ATTR NORETURN _GPU_ HOST_DEVICE UNUSED VISIB") ||
		bytes.HasSuffix(name, []byte("_DECL")) || bytes.HasSuffix(name, []byte("STATIC"))
}

func containsAny(name []byte, parts string) bool {
	for part := range strings.SplitSeq(parts, " ") {
		if bytes.Contains(name, []byte(part)) {
			return true
		}
	}
	return false
}

// readHead fills in d. If the head proves to hold the start of another
// statement, or has no end, it returns the place to go on from.
func (f *finder) readHead(d *declaration, in scope) (restart int) {
	i := d.start
	onlyMacros := f.lang.has(lex.Macros)
	for ; i < d.limit; i = f.step(i) {
		if i > d.start && f.lang.has(lex.Macros) && f.StartsLine(i) && f.Kind(i) != '{' && f.Kind(i) != ':' && d.colon == 0 {
			switch isApart := f.followsBlankLine(i); {
			case f.Kind(i-1) == ')' && f.cannotFollowAttribute(i), onlyMacros && isApart && !isAttributeName(f.Text(d.start)):
				return i
			case isApart && !f.AfterDirective(i):
				d.unsure = true
			}
		}
		onlyMacros = onlyMacros && (f.Kind(i) == '(' || f.Kind(i) == lex.Name && (isMacroName(f.Text(i)) || d.types == 0 && f.Kind(i+1) == '('))
		switch f.Kind(i) {
		case '[':
			d.named = d.named || d.variable == i-1
		case ';', '=', lex.FatArrow:
			d.stop = i
			return 0
		case '{':
			isInitializer := d.function != 0 && d.colon != 0 && f.lang.has(lex.Macros) && (f.Kind(i-1) == lex.Name || f.Kind(i-1) == '>')
			isRequirement := f.Is(i-1, "requires") || f.Kind(i-1) == ')' && f.Is(f.Pair(i-1)-1, "requires") && f.Is(f.Pair(i-1)-2, "requires")
			if !isInitializer && !isRequirement {
				d.stop = i
				return 0
			}
		case ':':
			if d.colon == 0 {
				d.colon = i
			}
		case lex.Arrow:
			d.score = settled
		case ',':
			if d.comma == 0 && d.colon == 0 {
				d.comma = i
			}
		case '@':
			if !f.Is(i+1, "interface") {
				last := f.afterAnnotation(i) - 1
				i = min(last, f.Pair(last))
			}
		case '(':
			if d.colon == 0 && d.comma == 0 {
				f.readParentheses(d, i)
			}
		case lex.Name:
			if d.colon == 0 && d.comma == 0 {
				i = f.readWord(d, i, in)
			}
		}
	}
	return d.limit
}

// followsBlankLine reports whether a blank line, a comment on a line of its own
// or a directive parts token i from the one before.
func (f *finder) followsBlankLine(i int) bool {
	return bytes.Count(f.Src[f.End(i-1):f.Start(i)], []byte("\n")) > 1
}

// settled is the score of a name that no later candidate can beat.
const settled = 100

// readWord takes in the word at i, and returns the last token that it used.
func (f *finder) readWord(d *declaration, i int, in scope) int {
	w, name := f.Word(i), f.Text(i)
	isManaged := !f.lang.has(lex.Macros)
	switch {
	case d.score == settled || isManaged && d.keyword != 0:
	case w.Kind != 0 && (!isManaged || f.Kind(i+1) == lex.Name) && (f.Kind(i+1) == lex.Name || f.Kind(i+1) == '{' || f.Kind(i+1) == '[' || f.Kind(i+1) == ':') && !f.Is(i-1, "struct"):
		if d.keyword == 0 || !f.Is(d.keyword, "enum") || d.keyword != i-1 {
			d.keyword = i
		}
		if d.function != 0 && d.function == d.start {
			d.function, d.score = 0, 0
			d.unsure = !isAttributeName(f.Text(d.start))
		}
	case w.Role&lex.Attribute != 0 && f.Kind(i+1) == '(':
		if bytes.Contains(name, []byte("type")) {
			d.types++
		}
		return i + 1
	case w.Role&lex.Modifier != 0:
		d.isTypedef = d.isTypedef || string(name) == "typedef" || string(name) == "delegate"
		d.isExtern = d.isExtern || string(name) == "extern"
		d.isFriend = d.isFriend || string(name) == "friend"
	case w.Role&lex.Builtin != 0:
		d.types++
		d.variable = 0
	case string(name) == "template" && f.Kind(i+1) == '<':
	case string(name) == "operator" && f.lang.has(lex.Classes) && f.lang.name != "Java":
		params := i + 2
		if f.Kind(i+1) == '(' || f.Kind(i+1) == '[' {
			params = f.Next(i + 1)
		}
		for n := 0; params < d.limit && f.Kind(params) != '(' && f.Kind(params) != ';' && n < maxSignature; n++ {
			params = f.Next(params)
		}
		if params < d.limit && f.Kind(params) == '(' {
			d.function, d.params, d.score, d.typed = i, params, settled, true
			return params
		}
	default:
		return f.readName(d, i, in)
	}
	return i
}

// readName weighs a word that is no keyword as the name of what is declared.
func (f *finder) readName(d *declaration, i int, in scope) int {
	name := f.Text(i)
	after := i + 1
	if f.Kind(after) == '<' {
		after = f.step(after)
	}
	if f.Kind(after) == lex.Scope || f.Kind(after) == '.' {
		return i
	}
	if f.Is(after, "BOOST_PREVENT_MACRO_SUBSTITUTION") {
		after++
	}
	isMacro := f.lang.has(lex.Macros) && isMacroName(name)
	isTag := d.keyword != 0 && (d.keyword == i-1 || d.keyword == i-2 && f.defines(i-1) != 0)
	if i == d.start && isMacro && !isAttributeName(name) {
		// A macro on the line above is the type if nothing else is.
		next := after
		if f.Kind(next) == '(' {
			next = f.Next(next)
		}
		d.unsure = f.StartsLine(next) && f.Kind(next) == lex.Name && f.Kind(next+1) != '(' && f.Kind(next+1) != lex.Scope
	}
	if f.Kind(after) != '(' || f.isDeclarator(after) {
		isAttribute := isMacro && d.variable != 0 && (lex.HasPrefix(name, "__") || !isMacroName(f.Text(d.variable)) && d.types > 1 && f.Kind(i-1) == lex.Name && isAttributeName(name))
		if d.types > 0 && !isTag && !isAttribute && !d.named {
			d.variable = i
		}
		if !lex.HasPrefix(name, "__") || f.Kind(after) == '*' || isTag || d.types == 0 && f.Kind(after+1) != lex.Name && f.Kind(after+1) != '*' {
			d.types++
		}
		return i
	}
	takesValues := f.Kind(after+1) == lex.Number || f.Kind(after+1) == lex.String
	if takesValues && !isMacro && d.types > 0 && f.lang.has(lex.Classes) && d.function == 0 {
		d.variable = i // Point origin(0, 0);
	}
	if takesValues || isTag || d.named {
		return after
	}
	isConstructor := bytes.Equal(name, in.name) || f.Kind(i-1) == '~' || f.Kind(i-1) == lex.Scope
	score := 1
	if !f.lang.has(lex.Macros) {
		score = settled
	} else if !isMacro || isConstructor {
		score += 4
	}
	if score != settled && f.holdsParameters(after) {
		score += 2
	}
	if score != settled && (d.types > 0 || isConstructor) {
		score++
	}
	// After "int count", a macro with arguments is an attribute of the variable.
	isAttribute := score <= 2 && d.variable == i-1 && !isMacroName(f.Text(i-1))
	if score > d.score && !isAttribute {
		if d.function == d.start && f.StartsLine(f.Next(d.params)) && !isAttributeName(f.Text(d.start)) && f.Next(d.params) != i {
			d.unsure = true
		}
		d.function, d.params, d.score, d.typed = i, after, score, d.types > 0 || isConstructor
	}
	d.types++
	return after
}

// holdsParameters reports whether the group at i reads like a list of
// parameters, and not like the arguments of a macro.
func (f *finder) holdsParameters(i int) bool {
	end := f.Pair(i)
	for j := i + 1; j < end; j = f.Next(j) {
		next := f.Kind(j + 1)
		if f.Kind(j) == lex.Name && (next == lex.Name || next == '*' || next == '&' || next == '<' || f.HasRole(j, lex.Builtin)) {
			return true
		}
	}
	return end == i+1
}

// isDeclarator reports whether the group at i holds a name, as in "(*f)(int)".
func (f *finder) isDeclarator(i int) bool {
	after := f.Kind(f.Next(i))
	return f.lang.has(lex.Macros) && (after == '(' || after == '[' && (f.Kind(i+1) == '*' || f.Kind(i+1) == '&'))
}

func (f *finder) readParentheses(d *declaration, i int) {
	if !f.isDeclarator(i) || d.score > 4 || d.named {
		d.types++ // a tuple in C#
		return
	}
	name, isPointer := 0, false
	for j := i + 1; j < f.Pair(i); j = f.Next(j) {
		isPointer = isPointer || f.Kind(j) == '*' || f.Kind(j) == '&' || f.Kind(j) == '^'
		if f.Kind(j) == ',' {
			return // these are a macro's arguments
		}
		if f.Kind(j) == lex.Name {
			name = j
		}
	}
	switch {
	case name == 0:
	case f.Kind(name+1) == '(':
		d.function, d.params, d.score, d.typed = name, name+1, settled, true
	case isPointer:
		d.variable, d.named, d.function = name, true, 0
	default:
		d.function, d.params, d.score, d.typed = name, f.Next(i), settled, true
	}
}
