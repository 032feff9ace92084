package ignore

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func TestBinaryAttributeAgreesWithGit(t *testing.T) {
	patterns := []string{"*", "*.a", "x.a", "/x.a", "d/*", "d/**", "**/e/*.b", "d", "d/", "e/x.?", `"y z.b"`, "[x-y]*", "!x.a", "#*", "{x,y}.a", "X.A", "[attr]blob"}
	words := []string{"binary", "binary", "-binary", "!binary", "binary=no", "blob", "-blob", "text", "-diff", "b@d"}
	paths := []string{"x.a", "y z.b", "d/x.a", "d/x.b", "d/e/x.a", "d/e/x.b", "e/x.b"}
	repo := sandbox(t)
	git(t, repo, "init", "-q", "--template=")
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[rng.IntN(len(from))] }
	for range 40 {
		files := tree{".git/config": "[core]\nattributesFile = mine\nignoreCase = " + pick([]string{"true", "false"})}
		for _, name := range []string{"mine", ".gitattributes", "d/.gitattributes", "d/e/.gitattributes", ".git/info/attributes"} {
			files[name] = ""
			for range rng.IntN(4) {
				files[name] += pick(patterns) + " " + pick(words) + "\t" + pick(words) + pick([]string{"\n", "\r\n"})
			}
		}
		files.write(t, repo)
		fields := strings.Split(git(t, repo, append([]string{"check-attr", "-z", "binary", "--"}, paths...)...), "\x00")
		var checkouts Checkouts
		for i, path := range paths {
			if got, state := checkouts.Binary(filepath.Join(repo, path)), fields[3*i+2]; got != (state == "set") {
				t.Fatalf("%s: binary is %v, but git says %s, with %q", path, got, state, files)
			}
		}
	}
}
