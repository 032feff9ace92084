package code

import (
	"bytes"
	"strings"
)

// This file turns the head that declarator.go has read into definitions.

// oldStyleBody returns the "{" of "f(a, b) int a, b; {", given its "(", or 0.
func (f *finder) oldStyleBody(params int) int {
	i := f.next(params)
	if f.lang.has(classes) || f.kind(params) != '(' || f.kind(params+1) != tWord || f.kind(params+2) != ',' && f.kind(params+2) != ')' || f.kind(i) != tWord {
		return 0
	}
	for range 100 {
		switch {
		case f.kind(i) == '{' && f.kind(i-1) == ';':
			return i
		case f.kind(i) == '{' || f.kind(i) == '=' || f.kind(i) == tEnd || f.closes(i):
			return 0
		}
		i = f.next(i)
	}
	return 0
}

func (f *finder) function(d *declaration, in scope) int {
	if body := f.oldStyleBody(d.params); body != 0 {
		d.stop = body
	}
	hasBody := f.kind(d.stop) == '{' && !f.is(d.stop-1, "default")
	end := f.next(d.stop)
	for hasBody && f.is(end, "catch") && f.kind(f.next(end+1)) == '{' {
		end = f.next(f.next(end + 1))
	}
	if !hasBody {
		end = f.statementEnd(d.stop, d.limit)
		hasBody = f.kind(d.stop) == tFatArrow || f.is(d.stop+1, "default") || f.is(d.stop+1, "delete")
		isInitialized := f.kind(d.stop) == '=' && !hasBody && !f.is(d.stop+1, "0")
		if !d.typed || d.score <= 2 || isInitialized || d.isFriend {
			return end
		}
	} else if f.kind(end) == ';' && !f.startsLine(end) {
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
	case f.is(name, "operator") && name+1 < d.params:
		def.Name = f.operatorName(name, d.params)
	case f.kind(name-1) == '~' && name > d.start:
		name--
		def.Name, def.NameStart = "~"+def.Name, f.start(name)
	}
	if def.owner = f.qualifier(name, d.start); def.owner != "" && kind == Function {
		def.Kind = Method
	}
	if d.comma != 0 && !hasBody && f.lang.has(macros) && d.score != settled {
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
	if last := f.kind(min(end, f.limit()) - 1); def.End != f.end(min(end, f.limit())-1) || last != ';' && last != '}' {
		def.Doubt = doubtEnd
	}
}

func (f *finder) operatorName(i, params int) string {
	name := []byte("operator")
	for i++; i < params; i++ {
		if f.kind(i) == tWord && f.kind(i-1) == tWord {
			name = append(name, ' ')
		}
		name = append(name, f.text(i)...)
	}
	return string(name)
}

// qualifier returns "A.B" for the name in "A<T>::B::name".
func (f *finder) qualifier(name, start int) string {
	const maxParts = 8
	var owner string
	for n := 0; f.kind(name-1) == tScope && n < maxParts; n++ {
		name -= 2
		for depth := 0; name > start && (depth > 0 || f.kind(name) == '>'); name-- {
			if f.kind(name) == '>' {
				depth++
			} else if f.kind(name) == '<' {
				depth--
			}
		}
		if name < start || f.kind(name) != tWord {
			break
		}
		owner = strings.TrimSuffix(string(f.text(name))+"."+owner, ".")
	}
	return owner
}

// typeName returns the name between a keyword such as "class" and its body, or 0.
func (f *finder) typeName(d *declaration) int {
	name := 0
	for i := d.keyword + 1; i < d.stop && f.kind(i) != ':'; i = f.step(i) {
		switch {
		case f.kind(i) != tWord || f.word(i).kind != 0 && f.kind(i+1) == tWord || f.hasRole(i, modifier):
		case !f.lang.has(macros):
			if f.kind(i+1) != '.' {
				return i
			}
		case f.kind(i+1) == '(' || name != 0 && f.is(i, "final"):
		case name == 0 || !isMacroName(f.text(i)) || isMacroName(f.text(name)) || f.kind(i-1) == tScope:
			name = i
		}
	}
	return name
}

func (f *finder) typeDefinition(d *declaration, in scope) int {
	kind, name, body := f.word(d.keyword).kind, f.typeName(d), d.stop
	end := f.next(body)
	h, isInside := d.head, false
	if f.lang.has(macros) && kind != Module {
		// Variables or a typedef's names may follow the body.
		rest := declaration{head: head{end, end, d.limit}, types: 1}
		if f.readHead(&rest, in) != 0 || rest.function != 0 && rest.score > 2 || rest.keyword != 0 || f.kind(rest.stop) == '{' {
			d.unsure = true // the ";" is missing, or comes from a macro
		} else {
			rest.head, rest.isTypedef, rest.isExtern = d.head, d.isTypedef, d.isExtern
			if f.isTrailingAttribute(&rest, name) || name != 0 && d.isTypedef && rest.comma == 0 && bytes.Equal(f.text(name), f.text(rest.variable)) {
				rest.variable = 0
			}
			count := len(f.file.defs)
			end = f.variables(&rest, in)
			isInside = rest.variable != 0
			for i := count; i < len(f.file.defs); i++ {
				f.file.defs[i].headEnd = f.end(body - 1)
			}
		}
	} else if f.kind(end) == ';' && !f.startsLine(end) {
		end++
	}
	inner := in.enter(kind, nil)
	if name != 0 {
		inner.name = f.text(name)
		typeEnd := end
		if isInside {
			h.first, h.start, typeEnd = d.keyword, d.keyword, f.next(body)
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
	text := f.text(rest.variable)
	return !rest.isTypedef && f.kind(rest.stop) == ';' && (hasPrefix(text, "__") || name != 0 && isMacroName(text))
}

// variables reads a declaration of variables, fields, properties or aliases.
func (f *finder) variables(d *declaration, in scope) int {
	var end, headEnd int
	if f.kind(d.stop) != '{' {
		end = f.statementEnd(d.stop, d.limit)
		headEnd = f.valueHead(d.start, end)
	} else {
		// A property, an initializer, or a block that a macro opens.
		end, headEnd = f.next(d.stop), d.stop
		if f.kind(end) == '=' || f.kind(end) == ';' || f.kind(end) == ',' {
			end = f.statementEnd(end, d.limit)
		} else if f.lang.has(macros) {
			return end
		}
	}
	kind := Variable
	isAlias := d.variable != 0 && f.kind(d.stop) == '=' && (f.is(d.variable-1, "using") || f.is(d.variable-1, "concept"))
	switch {
	case d.variable == 0 && f.kind(d.stop) == '{' && bytes.Equal(f.text(d.stop-1), in.name) && in.name != nil:
		d.variable, kind = d.stop-1, Method // a record's compact constructor
	case d.variable == 0 || d.isFriend:
		return end
	case d.isTypedef || isAlias:
		kind = Type
	case f.lang.has(macros) && (f.is(d.start, "using") || f.is(d.start, "namespace") || f.is(d.start, "template") && f.kind(d.start+1) != '<'):
		return end
	case in.kind.hasMethods() && f.lang.has(fields):
		kind = Field
	case in.kind.hasMethods():
		return end
	}
	first := len(f.file.defs)
	def := f.add(kind, d.head, d.variable, headEnd, end, in)
	def.Prototype = d.isExtern && f.kind(d.stop) == ';'
	def.owner = f.qualifier(d.variable, d.start)
	f.checkEnd(def, end)
	isPrototype := def.Prototype
	if !f.lang.has(macros) {
		f.listItem(def, d.variable, f.itemEnd(d.variable, end))
	}
	// The name of a pointer to a function is inside parentheses, which have no end of their own.
	isInside := f.kind(d.variable+1) == ')' || f.kind(f.next(d.variable+1)) == ')'
	for i := f.untilComma(d.variable, end); i < end && !isAlias && !isInside; i = f.untilComma(i, end) {
		i++
		for i < end && (f.kind(i) == '*' || f.hasRole(i, modifier)) {
			i++
		}
		if f.kind(i) == tWord && strings.IndexByte("=,;[", f.kind(i+1)) >= 0 {
			def = f.add(kind, d.head, i, headEnd, end, in)
			def.Prototype = isPrototype
			if !f.lang.has(macros) {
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
