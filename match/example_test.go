package match_test

import (
	"fmt"
	"log"

	"fsu/match"
)

func Example() {
	pattern, err := match.Compile([]string{`\bcafé\w*`}, match.Options{Case: match.CaseSmart})
	if err != nil {
		log.Fatal(err)
	}
	text := []byte("Cafés open at eight.\nTea is extra.\nThe café shuts at six.\n")
	m := pattern.Matcher()
	for line, ok := m.FindLine(text, 0); ok; line, ok = m.FindLine(text, line.End) {
		fmt.Printf("%s", text[line.Start:line.End])
	}
	// Output:
	// Cafés open at eight.
	// The café shuts at six.
}

func ExampleTemplate() {
	pattern, err := match.Compile([]string{`(?<key>\w+)=(\d+)`}, match.Options{})
	if err != nil {
		log.Fatal(err)
	}
	text := []byte("width=80, height=24")
	m, template := pattern.Matcher(), pattern.Template("$key: ${2}px")
	var out []byte
	copied := 0
	for found := range m.All(text) {
		out = template.Append(append(out, text[copied:found.Start]...), m, text, found)
		copied = found.End
	}
	fmt.Printf("%s%s\n", out, text[copied:])
	// Output: width: 80px, height: 24px
}

func ExampleError() {
	_, err := match.Compile([]string{`open(file`}, match.Options{})
	fmt.Println(err)
	// Output:
	// regex parse error:
	//     open(file
	//         ^
	// error: unclosed group: write \( for a parenthesis
}
