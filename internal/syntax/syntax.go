// Package syntax notices when a change breaks a Go or JSON file.
package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"strings"

	"fsu/edit"
	"fsu/internal/text"
)

// maxSize is the largest file that is checked. Parsing one takes most of a
// second, and larger ones are generated rather than edited.
const maxSize = 32 << 20

// Broke returns the first syntax error that the spans leave in old, if that had
// none. The language goes by the extension of name.
func Broke(name string, old []byte, spans []edit.Span) error {
	extension, check := strings.ToLower(filepath.Ext(name)), checkGo
	if extension == ".json" {
		check = checkJSON
	} else if extension != ".go" {
		return nil
	}
	size := len(old)
	for _, s := range spans {
		size += len(s.New) - (s.End - s.Start)
	}
	if len(spans) == 0 || max(len(old), size) > maxSize {
		return nil
	}
	now := edit.Splice(old, spans)
	if extension == ".go" && (onlyRenames(old, now, spans) || touchedGoParses(old, now, spans)) {
		return nil
	}
	if err := check(now); err != nil && check(old) == nil {
		return err
	}
	return nil
}

// onlyRenames is a shortcut: it reports whether the spans only turn names into
// other names, which the grammar cannot tell apart, in code, strings or comments.
// It may give a false no.
func onlyRenames(old, now []byte, spans []edit.Span) bool {
	shift := 0
	for _, s := range spans {
		start, was, is := s.Start, old[s.Start:s.End], s.New
		for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
			start, was, is = start+1, was[1:], is[1:]
		}
		for len(was) > 0 && len(is) > 0 && was[len(was)-1] == is[len(is)-1] {
			was, is = was[:len(was)-1], is[:len(is)-1]
		}
		if !inName(old, start, len(was)) || !inName(now, start+shift, len(is)) {
			return false
		}
		shift += len(is) - len(was)
	}
	return true
}

// maxName keeps many spans in one endless word from each reading all of it.
const maxName = 200

// inName reports whether the n bytes at offset lie in a word that means nothing
// to the scanner: no keyword, line directive, escape, character or part of a number.
func inName(src []byte, offset, n int) bool {
	start, end := wordStart(src, offset), offset
	for end < len(src) && end-start < maxName && isWordByte(src[end]) {
		end++
	}
	if start == 0 || start == end || end < offset+n || end-start >= maxName {
		return false
	}
	word, before := src[start:end], src[start-1]
	if before == '.' && isDigit(src[wordStart(src, start-1)]) || start-wordStart(src, start-1) > maxName {
		return false
	}
	return !isDigit(word[0]) && before != '\\' && before != '\'' && string(word) != "line" && !token.IsKeyword(string(word))
}

func wordStart(src []byte, offset int) int {
	for limit := max(0, offset-maxName); offset > limit && isWordByte(src[offset-1]); {
		offset--
	}
	return offset
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) }

// touchedGoParses is a shortcut: it parses only the run of declarations that
// the spans touch. It may give a false no, which costs a parse of the file.
func touchedGoParses(old, now []byte, spans []edit.Span) bool {
	start, oldEnd := text.LineStart(old, spans[0].Start), text.LineEnd(old, spans[len(spans)-1].End)
	end := oldEnd + len(now) - len(old)
	if reachesFar(old[start:oldEnd]) || reachesFar(now[start:end]) {
		return false
	}
	next := []byte("\nfunc ")
	start = bytes.LastIndex(old[:start], next)
	if i := bytes.Index(now[end:], next); i >= 0 {
		end += i
	} else {
		end = len(now)
	}
	if start < 0 {
		return checkGo(now[:end]) == nil
	}
	return checkGo(append([]byte("package p"), now[start:end]...)) == nil
}

// reachesFar reports whether lines could open or close a string or comment that
// goes on beyond them.
func reachesFar(lines []byte) bool {
	return bytes.Contains(lines, []byte("`")) || bytes.Contains(lines, []byte("/*")) || bytes.Contains(lines, []byte("*/"))
}

func checkGo(src []byte) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return fmt.Errorf("line %d: %.200s", text.LineAt(src, list[0].Pos.Offset), list[0].Msg)
	}
	return err
}

func checkJSON(src []byte) error {
	if json.Valid(src) {
		return nil
	}
	err := json.Unmarshal(src, new(json.RawMessage))
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", text.LineAt(src, max(0, int(bad.Offset)-1)), err)
	}
	return err
}
