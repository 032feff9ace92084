package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fsu/match"
)

// rareName is on about one generated line in 5,000.
const rareName = "flush_pending_resume"

var words = strings.Fields(`alloc buffer cache clock config count data dev dma entry flags free get
	handle index init irq len list lock map mask node offset page pm port probe queue read reg
	resume set size state status suspend table timer user value work write`)

// A generator writes text with the names and line lengths of C. It is seeded,
// so every revision gets the same input.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) word() string { return words[g.IntN(len(words))] }

func (g generator) name() string { return g.word() + "_" + g.word() }

func (g generator) line() string {
	switch n := g.IntN(5000); {
	case n == 0:
		return "\t" + rareName + "(" + g.word() + ");\n"
	case n < 300:
		return "\treturn " + g.name() + ";\n"
	case n < 600:
		return "static int " + g.name() + "(struct " + g.word() + " *p)\n{\n"
	case n < 1200:
		return fmt.Sprintf("#define %s 0x%04x\n", strings.ToUpper(g.name()), g.IntN(1<<16))
	case n < 1800:
		return "\t/* The " + g.word() + " is " + g.word() + ", so " + g.word() + " it. */\n"
	}
	return "\t" + g.word() + " = " + g.name() + "(" + g.word() + "->" + g.name() + ");\n"
}

func (g generator) text(size int) []byte {
	text := make([]byte, 0, size+100)
	for len(text) < size {
		text = append(text, g.line()...)
	}
	return text
}

func (g generator) gitignore(rules int) []byte {
	shapes := []string{"*.%s", "%s.log", "%s-*", "*.%s.*", "/%s/out", "**/%s/gen/"}
	var text []byte
	for i := range rules {
		text = fmt.Appendf(text, shapes[i%len(shapes)]+"\n", g.name())
	}
	return text
}

func writeFile(b *testing.B, path string, data []byte) {
	b.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		b.Fatal(err)
	}
}

// sourceTree writes a repository of files of up to 16 KiB, 20 to a directory.
func sourceTree(b *testing.B, files int) string {
	b.Helper()
	root, g := b.TempDir(), newGenerator()
	writeFile(b, filepath.Join(root, ".git", "HEAD"), nil)
	writeFile(b, filepath.Join(root, ".gitignore"), g.gitignore(180))
	for i := range files {
		path := fmt.Sprintf("%s/d%d/e%d/%s%d.c", root, i/200, i/20, g.name(), i)
		writeFile(b, path, g.text(1+g.IntN(16<<10)))
	}
	return root
}

func compile(b *testing.B, pattern string) *match.Pattern {
	b.Helper()
	p, err := match.Compile([]string{pattern}, match.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return p
}
