package ignore_test

import (
	"fmt"
	"log"

	"fsu/scan/ignore"
)

func ExampleCompileGlobs() {
	globs, err := ignore.CompileGlobs([]string{"*.{c,h}", "vendor/"}, false)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(globs.Match("net/tcp.c", false))
	fmt.Println(globs.Match("vendor/lib.go", false), globs.Covers("vendor/lib.go", false))
	// Output:
	// true
	// false true
}
