package phrase

import (
	"encoding/json"
	"strings"
)

// JSON returns value as compact JSON, with <, > and & left as they are. It
// panics if the value's type has no JSON form.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// JSONLength is at least the length that jsonText gives to valid UTF-8.
func JSONLength[T string | []byte](text T) int {
	const short, long = len(`\n`) - 1, len(`\u0000`) - 1
	length := len(text) + len(`""`)
	for i := range len(text) {
		switch b := text[i]; {
		case b == '"' || b == '\\' || b == '\n' || b == '\r' || b == '\t':
			length += short
		case b < ' ' || (b == 0xA8 || b == 0xA9) && i > 1 && text[i-2] == 0xE2: // U+2028 and U+2029 are escaped too.
			length += long
		}
	}
	return length
}
