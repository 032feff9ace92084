package replace

import (
	"strings"
	"testing"

	"fsu/match/code"
)

// Read a block at a time, the end of the comment would look like code.
func TestFilterSeesAllOfALongFile(t *testing.T) {
	comment := "/*\n" + strings.Repeat("a line of prose\n", 2*blockSize/16) + "old */ "
	dir := makeTree(t, map[string]string{"a.c": comment + "old"})
	var tx memoryTx
	result, err := apply(t.Context(), newRequest(t, dir, "old", "new", Options{Filter: code.Filter{In: code.InCode}}), &tx)
	if err != nil || tx.staged["a.c"] != comment+"new" {
		t.Errorf("made %d replacements, with the error %v", result.Replacements, err)
	}
}
