package edit_test

import (
	"fmt"
	"log"
	"os"

	"fsu/edit"
	"fsu/edit/diff"
)

// The file keeps its byte order mark and its CRLF, though the edit names neither.
func Example() {
	raw := []byte("\uFEFFhost = a\r\nport = 80\r\n")
	doc, err := edit.Decode(raw, nil)
	if err != nil {
		log.Fatal(err)
	}
	spans, err := edit.Replace{Old: "port = 80", New: "port = 443\ntls = on"}.Spans(doc.Text)
	if err != nil {
		log.Fatal(err)
	}
	if spans, err = doc.Encode(spans); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", edit.Splice(raw, spans))
	// Output: "\ufeffhost = a\r\nport = 443\r\ntls = on\r\n"
}

func ExampleDraft() {
	old := []byte("a\nb\nc\nd\n")
	draft := edit.NewDraft(old)
	for _, e := range []edit.Edit{
		edit.Regex{Pattern: `^[ab]$`, Replacement: "<$0>", Which: edit.Which{All: true}},
		edit.Lines{First: 4, Last: 4},
	} {
		if err := draft.Apply(e); err != nil {
			log.Fatal(err)
		}
	}
	if err := diff.New(old, draft.Spans()).WritePatch(os.Stdout, "list.txt"); err != nil {
		panic(err)
	}
	// Output:
	// diff --git a/list.txt b/list.txt
	// --- a/list.txt
	// +++ b/list.txt
	// @@ -1,4 +1,3 @@
	// -a
	// -b
	// +<a>
	// +<b>
	//  c
	// -d
}

func ExampleNearMiss() {
	_, err := edit.Replace{Old: "if ok {\n  wipe()\n}"}.Spans([]byte("if ok {\n  save()\n}\n"))
	fmt.Println(err)
	// Output:
	// text not found
	// Nearest passage, lines 1-3:
	// 1| if ok {
	// 2|   save()
	// 3| }
	// Line 2 differs:
	//   file:  "  save()"
	//   yours: "  wipe()"
}
