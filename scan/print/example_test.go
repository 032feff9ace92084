package print_test

import (
	"context"
	"log"
	"os"
	"strings"

	"fsu/match"
	"fsu/scan"
	"fsu/scan/print"
	"fsu/scan/walk"
)

func Example() {
	pattern, err := match.Compile([]string{`t\w+`}, match.Options{})
	if err != nil {
		log.Fatal(err)
	}
	req := scan.Request{Pattern: pattern}
	req.Scope.Roots = []walk.Root{{Path: "numbers", Stream: strings.NewReader("one\ntwo\nthree\n")}}

	cfg := print.DefaultConfig()
	cfg.LineNumber = true
	printer := print.New(os.Stdout, cfg, &req.Options)
	sum, err := scan.Search(context.Background(), req, printer)
	if err == nil {
		err = printer.Finish(sum, 0)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// numbers:2:two
	// numbers:3:three
}
