package backtrack

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fsu/match/internal/syntax"
)

// A translator writes a tree in regexp2's syntax. It spells out every class and
// assertion, so that they mean what they do without backtracking.
type translator struct {
	strings.Builder
	// keep is the number of the extra group that records \K.
	keep int
	// maxSize is the length past which the source is left unfinished.
	maxSize int
	// bytes says that classes hold bytes.
	bytes bool
}

func (t *translator) node(n *syntax.Node) {
	if t.Len() > t.maxSize {
		return
	}
	switch n.Op {
	case syntax.OpClass:
		t.WriteString(class(t.asLoaded(n.Class)))
	case syntax.OpLook:
		t.WriteString(look(n.Look))
	case syntax.OpCapture:
		t.group(fmt.Sprintf("(?<%d>", n.Index), n.Subs, "")
	case syntax.OpRepeat:
		t.repeat(n)
	case syntax.OpAlternate:
		t.group("(?:", n.Subs, "|")
	case syntax.OpAround:
		t.group("(?"+choose(n.Behind, "<", "")+choose(n.Negate, "!", "="), n.Subs, "")
	case syntax.OpAtomic:
		t.group("(?>", n.Subs, "")
	case syntax.OpBackref:
		fmt.Fprintf(t, `(?%s:\k<%d>)`, choose(n.Fold, "i", ""), n.Index)
	case syntax.OpKeep:
		fmt.Fprintf(t, "(?<%d>)", t.keep)
	case syntax.OpCondition:
		t.group("(?(?=", n.Subs[:1], "")
		t.group("", n.Subs[1:], "|")
	case syntax.OpIsSet:
		fmt.Fprintf(t, "(?(%d)|(?!))", n.Index)
	case syntax.OpResume:
		t.WriteString(`\G`)
	case syntax.OpGrapheme:
		t.WriteString(`\X`)
	default:
		t.group("(?:", n.Subs, "")
	}
}

// asLoaded returns the runes that Searcher.Load gives for the members of c.
func (t *translator) asLoaded(c syntax.Class) syntax.Class {
	if !t.bytes {
		return c
	}
	runes := slices.Clone(c.Minus(syntax.Class{{Lo: unicode.MaxASCII + 1, Hi: unicode.MaxLatin1}}))
	for _, r := range c.Minus(syntax.Class{{Lo: 0, Hi: unicode.MaxASCII}}) {
		runes = append(runes, syntax.Range{Lo: rawBase + r.Lo, Hi: rawBase + r.Hi})
	}
	return runes
}

func (t *translator) group(opening string, subs []*syntax.Node, separator string) {
	t.WriteString(opening)
	for i, sub := range subs {
		t.WriteString(choose(i > 0, separator, ""))
		t.node(sub)
	}
	t.WriteString(")")
}

func (t *translator) repeat(n *syntax.Node) {
	t.group("(?:", n.Subs, "")
	fmt.Fprintf(t, "{%d,%s}%s", n.Min, choose(n.Max == syntax.Unbounded, "", strconv.Itoa(n.Max)), choose(n.Lazy, "?", ""))
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func class(c syntax.Class) string {
	if len(c) == 0 {
		return "(?!)"
	}
	text := []byte{'['}
	for _, r := range c {
		text = append(strconv.AppendInt(append(text, `\x{`...), int64(r.Lo), 16), '}')
		if r.Hi > r.Lo {
			text = append(strconv.AppendInt(append(text, `-\x{`...), int64(r.Hi), 16), '}')
		}
	}
	return string(append(text, ']'))
}

func look(l syntax.Look) string {
	switch l {
	case syntax.LookStartText:
		return `\A`
	case syntax.LookEndText:
		return `\z`
	case syntax.LookStartLine:
		return `(?m:^)`
	case syntax.LookEndLine:
		return `(?m:$)`
	case syntax.LookStartCRLF:
		return `(?<![^\r\n])(?!(?<=\r)\n)`
	case syntax.LookEndCRLF:
		return `(?![^\r\n])(?!(?<=\r)\n)`
	}
	// Invalid UTF-8 is no word, but no proof of a word's absence either.
	word, unsure := `[0-9A-Z_a-z]`, `[0-9A-Z_a-z]`
	if l&syntax.LooksUnicode != 0 {
		word = class(syntax.Word())
		unsure = class(syntax.NewClass(append(slices.Clone(syntax.Word()), syntax.Range{Lo: invalidBase, Hi: invalidBase + unicode.MaxLatin1})))
	}
	var form string
	switch l {
	case syntax.LookBoundary, syntax.LookBoundary.ASCII():
		form = "(?:(?<=W)(?!W)|(?<!W)(?=W))"
	case syntax.LookNotBoundary, syntax.LookNotBoundary.ASCII():
		form = "(?:(?<=W)(?=W)|(?<!U)(?!U))"
	case syntax.LookNoWordBefore, syntax.LookNoWordBefore.ASCII():
		form = "(?<!U)"
	default: // Perl has no other assertion than LookNoWordAfter
		form = "(?!U)"
	}
	return strings.NewReplacer("W", word, "U", unsure).Replace(form)
}
