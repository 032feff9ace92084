// Package regexsrc works on the source text of regular expressions.
package regexsrc

import "strings"

// AnyLineBreak rewrites each line break that regex spells outside a class so
// that it matches both LF and CRLF.
func AnyLineBreak(regex string) string {
	spaced := strings.HasPrefix(regex, "(?x") // There a raw newline means nothing.
	var source strings.Builder
	for regex != "" {
		var token string
		token, regex = NextToken(regex)
		if token == `\n` || !spaced && (token == "\n" || token == "\r\n") {
			token = `(?:\r?\n)`
		}
		source.WriteString(token)
	}
	return source.String()
}

// NextToken cuts an escape, a class, a CRLF, "(?:" or one byte off a regex.
func NextToken(regex string) (token, rest string) {
	n := 1
	switch {
	case regex[0] == '\\' || strings.HasPrefix(regex, "\r\n"):
		n = min(2, len(regex))
	case strings.HasPrefix(regex, "(?:"):
		n = 3
	case regex[0] == '[':
		n = classLength(regex)
	}
	return regex[:n], regex[n:]
}

// classLength returns the length of the class, which may nest, that starts regex.
func classLength(regex string) int {
	depth := 0
	for i := 0; i < len(regex); i++ {
		switch regex[i] {
		case '\\':
			i++
		case '[':
			depth++
			// A bracket that comes first in a class stands for itself.
			rest := strings.TrimPrefix(strings.TrimPrefix(regex[i+1:], "^"), "]")
			i = len(regex) - len(rest) - 1
		case ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(regex)
}
