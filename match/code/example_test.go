package code_test

import (
	"fmt"
	"log"

	"fsu/match/code"
)

func ExampleFile_Resolve() {
	src := []byte("class Cache:\n    @timed\n    def get(self, key):\n        return None\n")
	var f code.File
	if err := f.Parse(code.ForFile("cache.py"), src); err != nil {
		log.Fatal(err)
	}
	d, err := f.Resolve("Cache.get")
	if err != nil {
		log.Fatal(err)
	}
	span, err := d.Replace([]byte("def get(self, key):\n    return self.items[key]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s%s%s", src[:span.Start], span.New, src[span.End:])
	// Output:
	// class Cache:
	//     @timed
	//     def get(self, key):
	//         return self.items[key]
}

func ExampleTemplate_Rewrite() {
	pattern, err := code.Compile("double($A)")
	if err != nil {
		log.Fatal(err)
	}
	template, err := pattern.Template("$A * 2")
	if err != nil {
		log.Fatal(err)
	}
	var f code.File
	if err := f.Parse(code.ForType("js"), []byte("double(x + 1) // double(y)")); err != nil {
		log.Fatal(err)
	}
	spans, count, err := template.Rewrite(&f)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d: %s\n", count, spans[0].New)
	// Output: 1: (x + 1) * 2
}
