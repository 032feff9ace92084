package bench

import (
	"testing"

	"fsu/replace"
	"fsu/scan"
)

// BenchmarkReplace finds and splices, but does not write: a disk's syncs vary
// too much to guard.
func BenchmarkReplace(b *testing.B) {
	rule, err := replace.Compile([]string{"page_lock"}, "folio_lock", replace.Options{})
	if err != nil {
		b.Fatal(err)
	}
	request := replace.Request{Rule: rule, Search: scan.Request{Scope: scopeOf(sourceTree(b, 1000))}}
	for b.Loop() {
		if result, err := replace.Preview(b.Context(), request); err != nil || result.Files == 0 {
			b.Fatalf("replaced %+v, with error %v", result, err)
		}
	}
}
