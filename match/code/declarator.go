package code

import (
	"bytes"
	"strings"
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
	case f.is(i, "extern") && f.kind(i+1) == tString && f.kind(i+2) == '{':
		f.body(i+2, in.enter(0, nil))
		return f.next(i + 2)
	case f.hasRole(i, statement):
		for i < h.limit && f.kind(i) != ';' && f.kind(i) != '{' {
			i = f.next(i)
		}
		return f.next(i)
	}
	d := declaration{head: h}
	if restart := f.readHead(&d, in); restart != 0 {
		return restart
	}
	first := len(f.file.defs)
	var end int
	switch {
	case d.keyword != 0 && f.kind(d.stop) == '{' && d.function == 0:
		end = f.typeDefinition(&d, in)
	case d.function != 0:
		end = f.function(&d, in)
	default:
		end = f.variables(&d, in)
	}
	if first < len(f.file.defs) && f.lang.has(macros) && (d.unsure || f.followsPartialArm(h.start)) {
		f.file.defs[first].Doubt = doubtMacro
	}
	return end
}

// followsPartialArm reports whether a directive parts token i from a macro that
// may belong with it.
func (f *finder) followsPartialArm(i int) bool {
	return f.toks[i].flags&afterDirective != 0 && f.kind(i-1) == tWord && isAttributeName(f.text(i-1))
}

// afterLabelOrMacro steps over "public:", or over a macro that has no ";" but
// is a statement.
func (f *finder) afterLabelOrMacro(i int) int {
	if !f.lang.has(macros) || f.kind(i) != tWord {
		return i
	}
	if f.kind(i+1) == ':' {
		return i + 2
	}
	if f.kind(i+2) == ':' && f.isAccess(i) {
		return i + 3
	}
	next := i + 1
	if f.kind(next) == '(' {
		next = f.next(next)
	} else if !isMacroName(f.text(i)) {
		return i
	}
	if f.kind(next) != tWord && f.kind(next) != '~' && f.kind(next) != '[' || !f.startsLine(next) || f.word(i) != (word{}) {
		return i
	}
	if f.hasRole(next, attribute) || f.is(next, "const") && next > i+1 && !isMacroName(f.text(i)) || f.oldStyleBody(i+1) != 0 {
		return i
	}
	name := f.text(i)
	if f.followsBlankLine(next) && !isAttributeName(name) || f.cannotFollowAttribute(next) || containsAny(name, "BEGIN _END PUSH _POP Q_OBJECT") {
		return next
	}
	return i
}

func (f *finder) isAccess(i int) bool {
	return f.is(i, "public") || f.is(i, "protected") || f.is(i, "private")
}

func (f *finder) cannotFollowAttribute(i int) bool {
	return f.lang.has(classes) && (f.is(i, "template") || f.is(i, "namespace") && f.kind(i-1) != '*' || f.isAccess(i) && f.kind(i+1) == ':')
}

func isMacroName(name []byte) bool { return hasPrefix(name, "__") || len(name) > 2 && isCapitals(name) }

// isAttributeName reports whether a macro is named like part of a declaration.
func isAttributeName(name []byte) bool {
	return hasPrefix(name, "__") && !isCapitals(name) || string(name) == "SEC" ||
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
	onlyMacros := f.lang.has(macros)
	for ; i < d.limit; i = f.step(i) {
		if i > d.start && f.lang.has(macros) && f.startsLine(i) && f.kind(i) != '{' && f.kind(i) != ':' && d.colon == 0 {
			switch isApart := f.followsBlankLine(i); {
			case f.kind(i-1) == ')' && f.cannotFollowAttribute(i), onlyMacros && isApart && !isAttributeName(f.text(d.start)):
				return i
			case isApart && f.toks[i].flags&afterDirective == 0:
				d.unsure = true
			}
		}
		onlyMacros = onlyMacros && (f.kind(i) == '(' || f.kind(i) == tWord && (isMacroName(f.text(i)) || d.types == 0 && f.kind(i+1) == '('))
		switch f.kind(i) {
		case '[':
			d.named = d.named || d.variable == i-1
		case ';', '=', tFatArrow:
			d.stop = i
			return 0
		case '{':
			isInitializer := d.function != 0 && d.colon != 0 && f.lang.has(macros) && (f.kind(i-1) == tWord || f.kind(i-1) == '>')
			isRequirement := f.is(i-1, "requires") || f.kind(i-1) == ')' && f.is(f.pair(i-1)-1, "requires") && f.is(f.pair(i-1)-2, "requires")
			if !isInitializer && !isRequirement {
				d.stop = i
				return 0
			}
		case ':':
			if d.colon == 0 {
				d.colon = i
			}
		case tArrow:
			d.score = settled
		case ',':
			if d.comma == 0 && d.colon == 0 {
				d.comma = i
			}
		case '@':
			if !f.is(i+1, "interface") {
				last := f.afterAnnotation(i) - 1
				i = min(last, f.pair(last))
			}
		case '(':
			if d.colon == 0 && d.comma == 0 {
				f.readParentheses(d, i)
			}
		case tWord:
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
	return bytes.Count(f.src[f.end(i-1):f.start(i)], []byte("\n")) > 1
}

// settled is the score of a name that no later candidate can beat.
const settled = 100

// readWord takes in the word at i, and returns the last token that it used.
func (f *finder) readWord(d *declaration, i int, in scope) int {
	w, name := f.word(i), f.text(i)
	isManaged := !f.lang.has(macros)
	switch {
	case d.score == settled || isManaged && d.keyword != 0:
	case w.kind != 0 && (!isManaged || f.kind(i+1) == tWord) && (f.kind(i+1) == tWord || f.kind(i+1) == '{' || f.kind(i+1) == '[' || f.kind(i+1) == ':') && !f.is(i-1, "struct"):
		if d.keyword == 0 || !f.is(d.keyword, "enum") || d.keyword != i-1 {
			d.keyword = i
		}
		if d.function != 0 && d.function == d.start {
			d.function, d.score = 0, 0
			d.unsure = !isAttributeName(f.text(d.start))
		}
	case w.role&attribute != 0 && f.kind(i+1) == '(':
		if bytes.Contains(name, []byte("type")) {
			d.types++
		}
		return i + 1
	case w.role&modifier != 0:
		d.isTypedef = d.isTypedef || string(name) == "typedef" || string(name) == "delegate"
		d.isExtern = d.isExtern || string(name) == "extern"
		d.isFriend = d.isFriend || string(name) == "friend"
	case w.role&builtin != 0:
		d.types++
		d.variable = 0
	case string(name) == "template" && f.kind(i+1) == '<':
	case string(name) == "operator" && f.lang.has(classes) && f.lang.name != "Java":
		params := i + 2
		if f.kind(i+1) == '(' || f.kind(i+1) == '[' {
			params = f.next(i + 1)
		}
		for n := 0; params < d.limit && f.kind(params) != '(' && f.kind(params) != ';' && n < maxSignature; n++ {
			params = f.next(params)
		}
		if params < d.limit && f.kind(params) == '(' {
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
	name := f.text(i)
	after := i + 1
	if f.kind(after) == '<' {
		after = f.step(after)
	}
	if f.kind(after) == tScope || f.kind(after) == '.' {
		return i
	}
	if f.is(after, "BOOST_PREVENT_MACRO_SUBSTITUTION") {
		after++
	}
	isMacro := f.lang.has(macros) && isMacroName(name)
	isTag := d.keyword != 0 && (d.keyword == i-1 || d.keyword == i-2 && f.word(i-1).kind != 0)
	if i == d.start && isMacro && !isAttributeName(name) {
		// A macro on the line above is the type if nothing else is.
		next := after
		if f.kind(next) == '(' {
			next = f.next(next)
		}
		d.unsure = f.startsLine(next) && f.kind(next) == tWord && f.kind(next+1) != '(' && f.kind(next+1) != tScope
	}
	if f.kind(after) != '(' || f.isDeclarator(after) {
		isAttribute := isMacro && d.variable != 0 && (hasPrefix(name, "__") || !isMacroName(f.text(d.variable)) && d.types > 1 && f.kind(i-1) == tWord && isAttributeName(name))
		if d.types > 0 && !isTag && !isAttribute && !d.named {
			d.variable = i
		}
		if !hasPrefix(name, "__") || f.kind(after) == '*' || isTag || d.types == 0 && f.kind(after+1) != tWord && f.kind(after+1) != '*' {
			d.types++
		}
		return i
	}
	takesValues := f.kind(after+1) == tNumber || f.kind(after+1) == tString
	if takesValues && !isMacro && d.types > 0 && f.lang.has(classes) && d.function == 0 {
		d.variable = i // Point origin(0, 0);
	}
	if takesValues || isTag || d.named {
		return after
	}
	isConstructor := bytes.Equal(name, in.name) || f.kind(i-1) == '~' || f.kind(i-1) == tScope
	score := 1
	if !f.lang.has(macros) {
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
	isAttribute := score <= 2 && d.variable == i-1 && !isMacroName(f.text(i-1))
	if score > d.score && !isAttribute {
		if d.function == d.start && f.startsLine(f.next(d.params)) && !isAttributeName(f.text(d.start)) && f.next(d.params) != i {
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
	end := f.pair(i)
	for j := i + 1; j < end; j = f.next(j) {
		next := f.kind(j + 1)
		if f.kind(j) == tWord && (next == tWord || next == '*' || next == '&' || next == '<' || f.hasRole(j, builtin)) {
			return true
		}
	}
	return end == i+1
}

// isDeclarator reports whether the group at i holds a name, as in "(*f)(int)".
func (f *finder) isDeclarator(i int) bool {
	after := f.kind(f.next(i))
	return f.lang.has(macros) && (after == '(' || after == '[' && (f.kind(i+1) == '*' || f.kind(i+1) == '&'))
}

func (f *finder) readParentheses(d *declaration, i int) {
	if !f.isDeclarator(i) || d.score > 4 || d.named {
		d.types++ // a tuple in C#
		return
	}
	name, isPointer := 0, false
	for j := i + 1; j < f.pair(i); j = f.next(j) {
		isPointer = isPointer || f.kind(j) == '*' || f.kind(j) == '&' || f.kind(j) == '^'
		if f.kind(j) == ',' {
			return // these are a macro's arguments
		}
		if f.kind(j) == tWord {
			name = j
		}
	}
	switch {
	case name == 0:
	case f.kind(name+1) == '(':
		d.function, d.params, d.score, d.typed = name, name+1, settled, true
	case isPointer:
		d.variable, d.named, d.function = name, true, 0
	default:
		d.function, d.params, d.score, d.typed = name, f.next(i), settled, true
	}
}
