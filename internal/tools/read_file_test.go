package tools

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/tools/read"
	"fsu/internal/tools/tool"
)

func numberedLines(first, last int) string {
	var out strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintf(&out, "line %d\n", i)
	}
	return out.String()
}

func (h *harness) readFile(args string, want ...string) read.Result {
	h.t.Helper()
	return h.ok("read_file", args, want...).Structured.(read.Result)
}

func TestReadSelects(t *testing.T) {
	whole := numberedLines(1, 2500)
	h := newHarness(t, files{"f": whole, "g:2": "odd name\n"})
	for _, c := range []struct{ args, content, note string }{
		{``, numberedLines(1, 1980), "continue with start_line:1981]"},
		{`start_line:880`, numberedLines(880, 2500), "lines 880-2500 of 2500"},
		{`end_line:2`, numberedLines(1, 2), "!continue"},
		{`start_line:2499,end_line:9999`, numberedLines(2499, 2500), "!continue"},
		{`start_line:2,end_line:2400`, numberedLines(2, 1981), "start_line:1982, end_line:2400"},
		{`start_line:2501`, "", "only 2500 lines"},
		{`head:3`, numberedLines(1, 3), "!continue"},
		{`tail:3`, numberedLines(2498, 2500), "lines 2498-2500 of 2500"},
		{`tail:9999`, whole, "!continue"},
		{`mode:'tail'`, numberedLines(2401, 2500), "!continue"},
		{`mode:'head',max_lines:'2'`, numberedLines(1, 2), "!continue"},
		{`max_lines:2`, numberedLines(1, 2), "start_line:3"},
		{`start_line:9,end_line:10,line_numbers:true`, "  9| line 9\n 10| line 10\n", "lines 9-10"},
	} {
		hash := edit.Sum([]byte(whole)).String()
		if got := h.readFile(`{path:'f',`+c.args+`}`, c.content, c.note, hash); got.Content != c.content || got.ContentHash != hash {
			t.Errorf("%s: %.200v", c.args, got)
		}
	}
	h.fails("read_file", `{path:'f',start_line:3,end_line:2}`, "before")
	h.fails("read_file", `{path:'f',head:3,tail:2}`, "tail")
	h.fails("read_file", `{}`, "give path")
	h.ok("read_file", `{paths:'["f:2-3","missing","g:2","f:2500-"]'}`, "line 2\nline 3\n\n[Error: missing", "odd name", "line 2500\n", "!line 4\n")
}

func TestReadSaysHowTheFileIsSaved(t *testing.T) {
	for _, c := range []struct{ raw, args, content, note string }{
		{"", "", "", "empty"},
		{"\n\na", "", "\n\na", "no final newline"},
		{"\uFEFFa\r\nb\r\n", "", "a\nb\n", "UTF-8 with BOM; CRLF"},
		{"a\r\nb\n", "", "a\nb\n", "mixed"},
		{"\xff\xfea\x00\n\x00\xe9\x00\n\x00", "tail:1", "é\n", "UTF-16LE"},
		{"gr\xfcn\n", "", "gr\uFFFDn\n", "not valid UTF-8"},
		{"gr\xfcn\n", "encoding:'latin1'", "grün\n", "!valid"},
		{"\x00findMe\n", "", "\x00findMe\n", "NUL"},
		{"\x89PNG\x00", "encoding:'base64'", "iVBORwA=", "5 of 5 bytes"},
	} {
		if got := newHarness(t, files{"f": c.raw}).readFile(`{path:'f',`+c.args+`}`, c.note); got.Content != c.content {
			t.Errorf("%q reads as %q, want %q", c.raw, got.Content, c.content)
		}
	}
	h := newHarness(t, files{"png": "\x89PNG\x00", "bare16": "a\x00b\x00", "d/": "", "../secret": "hidden"})
	h.fails("read_file", `{path:'png'}`, "binary", "base64")
	h.fails("read_file", `{path:'bare16'}`, "utf-16le")
	h.fails("read_file", `{path:'png',encoding:'klingon'}`, "unknown encoding")
	h.fails("read_file", `{path:'d'}`, "directory")
	h.fails("read_file", `{path:'../secret'}`, "outside", "!hidden")
}

func smallReplies(s *tool.Settings) { s.MaxResponseSize = tool.MinResponseSize }

func TestFollowingTheContinuationsGivesTheWholeFile(t *testing.T) {
	whole := numberedLines(1, 900) + strings.Repeat("é€", 5000) + "\r\n" + strings.Repeat("ab\r\n", 3000) + strings.Repeat("\xff", 5000)
	h := newHarness(t, files{"f": whole}, smallReplies)
	next := regexp.MustCompile(`continue with (.*)$`)
	for encoding, want := range map[string]string{
		"":       strings.NewReplacer("\r", "", "\xff", "\uFFFD").Replace(whole),
		"base64": base64.StdEncoding.EncodeToString([]byte(whole)),
	} {
		got := ""
		for args := []string{"", ""}; args != nil; {
			result := h.readFile(fmt.Sprintf(`{path:'f',encoding:'%s',%s}`, encoding, args[1]), "![Cut")
			got, args = got+result.Content, next.FindStringSubmatch(result.Note)
		}
		if got != want {
			t.Errorf("encoding %q: the pages hold %d bytes, want %d", encoding, len(got), len(want))
		}
	}
	h.ok("read_file", `{path:'f',tail:2}`, "part of line 3902 of 3902", "start_line:3901", "![Cut")
	h.ok("read_file", `{paths:['f','f:1','f:2']}`, `Out of room after 1 of 3 files`, `["f:1","f:2"]`, "![Cut")
}

func TestReadMemoryIsFlat(t *testing.T) {
	h := newHarness(t, files{"f": strings.Repeat("0123456789abcde\n", 2<<20)})
	for _, args := range []string{`{path:'f',head:5}`, `{path:'f',start_line:1000000}`, `{path:'f',tail:5}`, `{path:'f',encoding:'base64'}`} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.ok("read_file", args)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
			t.Errorf("%s allocated %d bytes for a file of 32 MiB", args, used)
		}
	}
}

func TestReadReflectsTheDisk(t *testing.T) {
	h := newHarness(t, files{"f": "one\n"})
	info, _ := os.Stat(h.path("f"))
	h.ok("read_file", `{path:'f'}`, "one")
	h.write("f", "two\n")
	if err := os.Chtimes(h.path("f"), info.ModTime(), info.ModTime()); err != nil {
		t.Fatal(err)
	}
	h.ok("read_file", `{path:'f'}`, "two")
}

func TestUBIRead(t *testing.T) {
	h := newHarness(t, files{"f": "a\n\nb\n", "quotes": strings.Repeat(strings.Repeat(`"`, 99)+"\n", 99)}, smallReplies)
	h.ok("ubi_read_file", `{path:'f'}`, `{"content":"  1| a\n  2| \n  3| b\n","total_lines":3,"offset":0,"limit":2000}`)
	h.fails("ubi_read_file", `{path:'missing'}`, `{"error":"`)
	if reply := h.ok("ubi_read_file", `{path:'quotes'}`, `"truncated":true`, "offset:14"); !json.Valid([]byte(reply.Text)) {
		t.Errorf("not JSON: %s", reply.Text)
	}
}

func TestReadShowsASecondCRAsEditsTakeIt(t *testing.T) {
	h := newHarness(t, files{"f": "a\r\r\nb\r\n"})
	h.readFile(`{path:'f'}`, "a\r\r\nb\n")
	h.ok("edit_file", `{path:'f',old_text:'a\r\r\nb\n',new_text:'c\r\r\nd\n'}`)
	h.wantFile("f", "c\r\r\nd\r\n")
}

// writeOld makes a file that was last changed an hour ago.
func (h *harness) writeOld(name, content string) {
	h.write(name, content)
	if err := os.Chtimes(h.path(name), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		h.t.Fatal(err)
	}
}

func TestAHugeFileIsReadInPart(t *testing.T) {
	ends := numberedLines(1, 600) + "世界\r\n"
	whole := ends + strings.Repeat(strings.Repeat("x", 1<<20-1)+"\n", core.HugeFile>>20) + ends
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(whole[:core.HugeFile/2] + "\n" + ends)
	if err != nil {
		t.Fatal(err)
	}
	h := newHarness(t, nil, smallReplies)
	h.writeOld("f", whole)
	h.writeOld("wide", wide)
	for _, c := range []struct{ args, content, note string }{
		{`path:'f',head:2`, numberedLines(1, 2), "lines 1-2 of a file of 16 MiB]"},
		{`path:'f',head:500`, numberedLines(1, 265), "continue with start_line:266, end_line:500"},
		{`path:'f',start_line:618,end_line:619`, numberedLines(1, 2), "lines 618-619 of"},
		{`path:'f',start_line:1218,end_line:2000`, "世界\n", "lines 1218-1218 of 1218; CRLF]"},
		{`path:'f',tail:2`, "line 600\n世界\n", "the last 2 lines of a file of 16 MiB; mixed CRLF and LF]"},
		{`path:'f',tail:500`, numberedLines(346, 600) + "世界\n", "continue with line_numbers:true"},
		{`path:'f',encoding:'base64',skip_bytes:` + fmt.Sprint(len(whole)-2), "DQo=", "!continue"},
		{`path:'wide',head:1`, "line 1\n", "UTF-16BE"},
		{`path:'wide',tail:2`, "line 600\n世界\n", "the last 2 lines"},
	} {
		if got := h.readFile(`{`+c.args+`}`, c.note, "!content_hash"); got.Content != c.content {
			t.Errorf("%s: %.200q", c.args, got.Content)
		}
	}
	hash := edit.Sum([]byte(whole)).String()
	h.ok("read_file", `{path:'f',max_lines:1}`, "of 1218", hash)
	h.ok("read_file", `{path:'f',tail:1,line_numbers:true}`, "1218| 世界", hash)
	h.ok("ubi_read_file", `{path:'f',limit:1}`, `"total_lines":1218`)

	h.ok("read_file", `{path:'f',head:1}`)
	h.ok("edit_file", `{path:'f',start_line:1,end_line:1,new_text:'a',dry_run:true}`, "!changed on disk")
	h.write("f", "L"+whole[1:])
	h.fails("edit_file", `{path:'f',start_line:1,end_line:1,new_text:'a',dry_run:true}`, "stale edit")
}

// A copy or an archive can give other content the same size and modification time.
func TestAPartialReadNoticesAChangeThatKeepsTheTime(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("only the modification time is known")
	}
	h := newHarness(t, nil)
	replace := func(first string) {
		h.write("f", first+strings.Repeat("x", core.HugeFile))
		if err := os.Chtimes(h.path("f"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	replace("a\n")
	h.ok("read_file", `{path:'f',head:1}`, "!content_hash")
	time.Sleep(20 * time.Millisecond) // for a tick of the kernel's clock
	replace("b\n")
	h.ok("edit_file", `{path:'f',old_text:'b',new_text:'c',dry_run:true}`, "changed on disk")
}
