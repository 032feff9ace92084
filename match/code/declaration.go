package code

import (
	"bytes"
	"slices"
	"strings"

	"fsu/match/code/internal/lex"
)

// This file turns the head that declarator.go has read into definitions.

// oldStyleBody returns the "{" of "f(a, b) int a, b; {", given its "(", or 0.
func (f *finder) oldStyleBody(params int) int {
	i := f.Next(params)
	if f.lang.has(lex.Classes) || f.Kind(params) != '(' || f.Kind(params+1) != lex.Name || f.Kind(params+2) != ',' && f.Kind(params+2) != ')' || f.Kind(i) != lex.Name {
		return 0
	}
	for range 100 {
		switch {
		case f.Kind(i) == '{' && f.Kind(i-1) == ';':
			return i
		case f.Kind(i) == '{' || f.Kind(i) == '=' || f.Kind(i) == lex.EOF || f.Closes(i):
			return 0
		}
		i = f.Next(i)
	}
	return 0
}

func (f *finder) function(d *declaration, in scope) int {
	if body := f.oldStyleBody(d.params); body != 0 {
		d.stop = body
	}
	hasBody := f.Kind(d.stop) == '{' && !f.Is(d.stop-1, "default")
	end := f.Next(d.stop)
	for hasBody && f.Is(end, "catch") && f.Kind(f.Next(end+1)) == '{' {
		end = f.Next(f.Next(end + 1))
	}
	if !hasBody {
		end = f.statementEnd(d.stop, d.limit)
		hasBody = f.Kind(d.stop) == lex.FatArrow || f.Is(d.stop+1, "default") || f.Is(d.stop+1, "delete")
		isInitialized := f.Kind(d.stop) == '=' && !hasBody && !f.Is(d.stop+1, "0")
		if !d.typed || d.score <= 2 || isInitialized || d.isFriend {
			return end
		}
	} else if f.Kind(end) == ';' && !f.StartsLine(end) {
		end++
	}
	headEnd := d.stop
	if d.colon > d.params {
		headEnd = d.colon
	}
	kind := Function
	if d.isTypedef {
		kind = Type
	}
	def := f.add(kind, d.head, d.function, headEnd, end, in)
	def.Prototype = !hasBody && !d.isTypedef
	def.minor = !d.typed // as in TEST(a, b) {}
	name := d.function
	switch {
	case f.Is(name, "operator") && name+1 < d.params:
		def.Name = f.operatorName(name, d.params)
	case f.Kind(name-1) == '~' && name > d.start:
		name--
		def.Name, def.NameStart = "~"+def.Name, f.Start(name)
	}
	if def.owner = f.qualifier(name, d.start); def.owner != "" && kind == Function {
		def.Kind = Method
	}
	if d.comma != 0 && !hasBody && f.lang.has(lex.Macros) && d.score != settled {
		def.Doubt = doubtShared
	}
	if def.minor && strings.Contains(def.Name, "BEGIN") {
		def.Doubt = doubtMacro // another macro ends it
	}
	f.checkEnd(def, end)
	return end
}

// checkEnd doubts a declaration that stops at the end of its scope.
func (f *finder) checkEnd(def *Definition, end int) {
	if last := f.Kind(min(end, f.Limit()) - 1); def.End != f.End(min(end, f.Limit())-1) || last != ';' && last != '}' {
		def.Doubt = doubtEnd
	}
}

func (f *finder) operatorName(i, params int) string {
	name := []byte("operator")
	for i++; i < params; i++ {
		if f.Kind(i) == lex.Name && f.Kind(i-1) == lex.Name {
			name = append(name, ' ')
		}
		name = append(name, f.Text(i)...)
	}
	return string(name)
}

// qualifier returns "A.B" for the name in "A<T>::B::name".
func (f *finder) qualifier(name, start int) string {
	const maxParts = 8
	var owner string
	for n := 0; f.Kind(name-1) == lex.Scope && n < maxParts; n++ {
		name -= 2
		for depth := 0; name > start && (depth > 0 || f.Kind(name) == '>'); name-- {
			if f.Kind(name) == '>' {
				depth++
			} else if f.Kind(name) == '<' {
				depth--
			}
		}
		if name < start || f.Kind(name) != lex.Name {
			break
		}
		owner = strings.TrimSuffix(string(f.Text(name))+"."+owner, ".")
	}
	return owner
}

// typeName returns the name between a keyword such as "class" and its body, or 0.
func (f *finder) typeName(d *declaration) int {
	name := 0
	for i := d.keyword + 1; i < d.stop && f.Kind(i) != ':'; i = f.step(i) {
		switch {
		case f.Kind(i) != lex.Name || f.defines(i) != 0 && f.Kind(i+1) == lex.Name || f.HasRole(i, lex.Modifier):
		case !f.lang.has(lex.Macros):
			if f.Kind(i+1) != '.' {
				return i
			}
		case f.Kind(i+1) == '(' || name != 0 && f.Is(i, "final"):
		case name == 0 || !isMacroName(f.Text(i)) || isMacroName(f.Text(name)) || f.Kind(i-1) == lex.Scope:
			name = i
		}
	}
	return name
}

func (f *finder) typeDefinition(d *declaration, in scope) int {
	kind, name, body := f.defines(d.keyword), f.typeName(d), d.stop
	end := f.Next(body)
	h, isInside := d.head, false
	if f.lang.has(lex.Macros) && kind != Module {
		// Variables or a typedef's names may follow the body.
		rest := declaration{head: head{end, end, d.limit}, types: 1}
		if f.readHead(&rest, in) != 0 || rest.function != 0 && rest.score > 2 || rest.keyword != 0 || f.Kind(rest.stop) == '{' {
			d.unsure = true // the ";" is missing, or comes from a macro
		} else {
			rest.head, rest.isTypedef, rest.isExtern = d.head, d.isTypedef, d.isExtern
			if f.isTrailingAttribute(&rest, name) || name != 0 && d.isTypedef && rest.comma == 0 && bytes.Equal(f.Text(name), f.Text(rest.variable)) {
				rest.variable = 0
			}
			count := len(f.file.defs)
			end = f.variables(&rest, in)
			isInside = rest.variable != 0
			for i := count; i < len(f.file.defs); i++ {
				f.file.defs[i].headEnd = f.End(body - 1)
			}
		}
	} else if f.Kind(end) == ';' && !f.StartsLine(end) {
		end++
	}
	inner := in.enter(kind, nil)
	if name != 0 {
		inner.name = f.Text(name)
		typeEnd := end
		if isInside {
			h.first, h.start, typeEnd = d.keyword, d.keyword, f.Next(body)
		}
		def := f.add(kind, h, name, body, typeEnd, in)
		def.owner, def.unscoped = f.qualifier(name, d.keyword), isInside
		f.checkEnd(def, typeEnd)
		if isInside {
			def.Doubt = doubtShared
		}
	}
	if kind != Enum || f.lang.name == "Java" {
		f.body(body, inner)
	}
	return end
}

// isTrailingAttribute reports whether the word after a type's body is like "__packed".
func (f *finder) isTrailingAttribute(rest *declaration, name int) bool {
	text := f.Text(rest.variable)
	return !rest.isTypedef && f.Kind(rest.stop) == ';' && (lex.HasPrefix(text, "__") || name != 0 && isMacroName(text))
}

// variables reads a declaration of variables, fields, properties or aliases.
func (f *finder) variables(d *declaration, in scope) int {
	var end, headEnd int
	if f.Kind(d.stop) != '{' {
		end = f.statementEnd(d.stop, d.limit)
		headEnd = f.valueHead(d.start, end)
	} else {
		// A property, an initializer, or a block that a macro opens.
		end, headEnd = f.Next(d.stop), d.stop
		if f.Kind(end) == '=' || f.Kind(end) == ';' || f.Kind(end) == ',' {
			end = f.statementEnd(end, d.limit)
		} else if f.lang.has(lex.Macros) {
			return end
		}
	}
	kind := Variable
	isAlias := d.variable != 0 && f.Kind(d.stop) == '=' && (f.Is(d.variable-1, "using") || f.Is(d.variable-1, "concept"))
	switch {
	case d.variable == 0 && f.Kind(d.stop) == '{' && bytes.Equal(f.Text(d.stop-1), in.name) && in.name != nil:
		d.variable, kind = d.stop-1, Method // a record's compact constructor
	case d.variable == 0 || d.isFriend:
		return end
	case d.isTypedef || isAlias:
		kind = Type
	case f.lang.has(lex.Macros) && (f.Is(d.start, "using") || f.Is(d.start, "namespace") || f.Is(d.start, "template") && f.Kind(d.start+1) != '<'):
		return end
	case in.kind.hasMethods() && f.lang.has(lex.Fields):
		kind = Field
	case in.kind.hasMethods():
		return end
	}
	first := len(f.file.defs)
	def := f.add(kind, d.head, d.variable, headEnd, end, in)
	def.Prototype = d.isExtern && f.Kind(d.stop) == ';'
	def.owner = f.qualifier(d.variable, d.start)
	f.checkEnd(def, end)
	isPrototype := def.Prototype
	if !f.lang.has(lex.Macros) {
		f.listItem(def, d.variable, f.itemEnd(d.variable, end))
	}
	// The name of a pointer to a function is inside parentheses, which have no end of their own.
	isInside := f.Kind(d.variable+1) == ')' || f.Kind(f.Next(d.variable+1)) == ')'
	for i := f.untilComma(d.variable, end); i < end && !isAlias && !isInside; i = f.untilComma(i, end) {
		i++
		for i < end && (f.Kind(i) == '*' || f.HasRole(i, lex.Modifier)) {
			i++
		}
		if f.Kind(i) == lex.Name && strings.IndexByte("=,;[", f.Kind(i+1)) >= 0 {
			def = f.add(kind, d.head, i, headEnd, end, in)
			def.Prototype = isPrototype
			if !f.lang.has(lex.Macros) {
				f.listItem(def, i, f.itemEnd(i, end))
			}
		} else {
			f.file.defs[first].Doubt = doubtShared
		}
	}
	if d.comma != 0 {
		f.file.defs[first].Doubt = doubtShared
	}
	if len(f.file.defs) > first+1 || f.file.defs[first].Doubt == doubtShared {
		f.share(first, d.variable, end)
	}
	return end
}

// addMacros adds the definitions made by #define.
func (f *File) addMacros() {
	s := &f.side
	f.defs = slices.Grow(f.defs, len(f.tokens.Defines))
	for _, tokens := range f.tokens.Defines {
		hash, last := int(tokens.Start), int(tokens.End)-1
		name := hash + 2
		d := Definition{
			Kind: Macro, Name: string(s.Text(name)), NameStart: s.Start(name),
			decorators: s.Start(hash), Start: s.Start(hash), End: s.End(last), headEnd: s.End(last), unscoped: true,
		}
		if s.Kind(name+1) == '(' && s.Glued(name+1) {
			d.headEnd = s.End(s.Pair(name + 1))
		}
		// "#define f f" only announces a definition that is elsewhere.
		d.minor = last == name+1 && s.Is(last, d.Name)
		if next := lex.SkipBlanks(s.Src, d.End); lex.ByteAt(s.Src, next) == '\\' {
			d.End = next + 1
		}
		f.defs = append(f.defs, d)
	}
}
