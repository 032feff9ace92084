package main

import (
	"fmt"
	"slices"
	"strings"
)

func row(tool, args string, rivals ...rival) reading { return reading{tool, args, rivals} }

// fileReadings reads the file f in each way, with a range from the given line.
// A reply that gives the total of lines has wc for its peer, and cksum if it has a hash too.
func fileReadings(f string, line int) []reading {
	path, last, wc := fmt.Sprintf(`{"path":%q`, f), line+59, sameSum(`^(\d+) `, "wc -l "+f)
	between := sameText(fmt.Sprintf("sed -n -e %d,%dp -e %[2]dq %s", line, last, f))
	if line > 100_000 {
		between = sameText(fmt.Sprintf("tail -n +%d %s | head -n 60", line, f))
	}
	return []reading{
		row("read_file", path+`}`, sameSum(`^(\d+) \S+$`, "cksum "+f+" & wc -l "+f+"; wait")),
		row("read_file", path+`,"head":60}`, sameText("head -n 60 "+f)),
		row("read_file", path+`,"tail":60}`, sameText("tail -n 60 "+f)),
		row("read_file", fmt.Sprintf(`%s,"start_line":%d,"end_line":%d}`, path, line, last), between),
		row("read_file", path+`,"encoding":"base64"}`, sameText("head -c 29952 "+f+" | base64 -w0")),
		row("ubi_read_file", path+`,"limit":60}`, wc),
		row("analyze_operation", path+`,"operation":"file"}`, wc),
	}
}

// manyPaths returns paths as arguments of a tool, and of a command.
func manyPaths(paths []string) (args, words string) {
	return encode(object{"paths": paths}), strings.Join(paths, " ")
}

func goReadings(goFiles []string) []reading {
	const small, medium = "errors/errors.go", "bufio/bufio.go"
	few, fewWords := manyPaths([]string{small, "errors/join.go", "errors/wrap.go", "io/multi.go", "io/pipe.go", "sync/once.go"})
	many, manyWords := manyPaths(goFiles[:300])
	return slices.Concat(fileReadings("net/http/server.go", 2000), fileReadings("cmd/compile/internal/ssa/opGen.go", 50_000), []reading{
		row("read_file", `{"path":"`+small+`"}`, sameText("cat "+small), sameText(`fs read_text_file {"path":"`+small+`"}`)),
		row("read_file", `{"path":"`+medium+`"}`, sameText("cat "+medium), sameText(`fs read_text_file {"path":"`+medium+`"}`)),
		row("read_file", `{"path":"`+medium+`","head":10}`, sameText(`fs read_text_file {"path":"`+medium+`","head":10}`)),
		row("read_file", `{"path":"`+medium+`","tail":10}`, sameText(`fs read_text_file {"path":"`+medium+`","tail":10}`)),
		row("read_file", `{"path":"`+medium+`","line_numbers":true}`, sameFacts(`^ *\d+\t(.+)`, "cat -n "+medium)),
		row("read_file", `{"path":"`+medium+`","encoding":"base64"}`, sameText("base64 -w0 "+medium)),
		row("read_file", few, sameFacts(`^(func .*)`, "cat "+fewWords), sameFacts(`^(func .*)`, "fs read_multiple_files "+few)),
		row("ubi_read_file", `{"path":"`+medium+`"}`, sameLines("cat -n "+medium)),
		row("get_file_info", `{"path":"`+small+`"}`, sameText("stat -c %s "+small), sameFacts(`^size: (\d+)`, `fs get_file_info {"path":"`+small+`"}`)),
		row("get_file_info", many, sameFacts(`^(\d+)`, "stat -c %s "+manyWords)),
	})
}

// rg has the scope of search_files.
const rg = "rg --hidden -g !.git "

// counted is the rival of a search whose reply has only one page of its lines, and
// their total. Printing them all would be more work than that.
func counted(args string) rival { return sameSum(`(\d+)$`, rg+"-c "+args) }

func search(args string, rivals ...rival) reading {
	return row("search_files", "{"+args+"}", rivals...)
}

func pipeline(steps string, rivals ...rival) reading {
	return row("batch_operations", `{"pipeline_json":{"steps":[`+steps+`]}}`, rivals...)
}

// goWalks are the readings that an index may help.
var goWalks = []reading{
	row("list_directory", `{"path":"bufio"}`, sameFacts(`(\S+\.go)$`, "ls -lA bufio"), sameFacts(`(\S+\.go) `, `fs list_directory_with_sizes {"path":"bufio"}`)),
	row("list_directory", `{"path":"runtime"}`, sameCount(`^[-d]`, "ls -lA runtime")),
	row("list_directory", `{"path":"runtime","output_format":"json"}`, sameCount(`^[-d]`, "ls -lA runtime")),
	row("list_directory", `{"path":"io","output_format":"tree","max_depth":9}`, sameLines(`find io -mindepth 1 -printf %s\n`), sameCount(`"name"`, `fs directory_tree {"path":"io"}`)),
	row("list_directory", `{"output_format":"tree","max_depth":99}`, sameLines("find . -mindepth 1")),
	row("ubi_list_directory", `{"path":"net/http"}`, sameCount(`^[-d]`, "ls -lA net/http")),
	row("ubi_list_directory", `{"path":".","recursive":true}`, sameLines("find . -mindepth 1 -maxdepth 3")),
	row("get_file_info", `{"path":"bufio"}`, sameLines("ls -A bufio")),
	search(`"pattern":"*_test.go"`, sameLines(rg+"--files -g *_test.go")),
	search(`"pattern":"*_test.go","path":"io"`, sameLines(rg+"--files -g *_test.go io"), sameCount(`\.go$`, `fs search_files {"path":"io","pattern":"**/*_test.go"}`)),
	search(`"pattern":"Reader","path":"bufio/bufio.go"`, sameLines(rg+"-n Reader bufio/bufio.go")),
	search(`"pattern":"Reader","path":"io","include_content":true`, counted("Reader io")),
	search(`"pattern":"Deadline","include_content":true`, counted("Deadline")),
	search(`"pattern":"err","output_format":"content"`, counted("err")),
	search(`"pattern":"err","output_format":"json"`, counted("err")),
	search(`"pattern":"err","output_format":"files_with_matches"`, sameLines(rg+"-c err")),
	search(`"pattern":"err","count_only":true`, sameSum(`:(\d+)$`, rg+"--count-matches err")),
	search(`"pattern":"Deadline","context_lines":3`, counted("Deadline")),
	search(`"pattern":"deadline","case_sensitive":false,"whole_word":true`, counted("-iw deadline")),
	search(`"pattern":"\\w+Error\\b","include_content":true`, counted(`\w+Error\b`)),
	search(`"pattern":"\\{\\n\\s+return\\snil\\n","multiline":true`, sameLines(rg+`-Uc \{\n\s+return\snil\n`)),
	search(`"pattern":"MOVQ","include_content":true,"file_types":".s"`, counted("--iglob *.s MOVQ")),
	search(`"pattern":"Lock()","include_content":true,"exclude_paths":"cmd"`, counted("-F -g !cmd Lock()")),
	row("ubi_search_code", `{"pattern":"Deadline","file_glob":"*.go"}`, counted("-g *.go Deadline")),
	pipeline(`{"action":"search","params":{"pattern":"Deadline"}}`, sameLines(rg+"-l Deadline")),
	pipeline(`{"action":"count_occurrences","params":{"pattern":"err","files":["io/io.go"]}}`, sameSum(`(\d+)`, "rg --count-matches err io/io.go")),
	pipeline(`{"id":"a","action":"search","params":{"pattern":"Errorf"}},{"action":"count_occurrences","input_from":"a","params":{"pattern":"Errorf"}}`,
		sameSum(`:(\d+)$`, rg+"--count-matches Errorf")),
	pipeline(`{"id":"b","action":"search","params":{"pattern":"Mutex"}},{"id":"c","action":"read_ranges","input_from":"b","params":{"end_line":5}},{"action":"aggregate","input_from":"c"}`,
		sameCount(`^==> `, rg+"-l Mutex | xargs head -n 5")),
	pipeline(`{"id":"d","action":"search","params":{"pattern":"Mutex"}},{"id":"e","action":"search","params":{"pattern":"Deadline"}},{"action":"merge","input_from_all":["d","e"]}`,
		sameLines(rg+"-l -e Mutex -e Deadline")),
	pipeline(`{"action":"diff","params":{"file_a":"syscall/zerrors_linux_amd64.go","file_b":"syscall/zerrors_linux_arm64.go"}}`,
		sameFacts(`^[-+](\t.*)`, "diff -u syscall/zerrors_linux_amd64.go syscall/zerrors_linux_arm64.go")),
}

var moduleReadings = []reading{
	row("list_directory", `{"output_format":"tree","max_depth":99,"include_ignored":true}`, sameLines("find . -mindepth 1")),
	search(`"pattern":"function","include_content":true,"include_ignored":true`, counted("-u function")),
	search(`"pattern":"sourceMappingURL","output_format":"json"`, counted("sourceMappingURL")),
}

var wideReadings = slices.Concat(fileReadings("prose", 50_000), fileReadings("log", 300), []reading{
	row("read_file", `{"path":"prose-utf16","head":60}`, sameText("head -c 30000 prose-utf16 | iconv -c -f utf-16 -t utf-8 2>/dev/null | head -n 60")),
	row("read_file", `{"path":"prose-sjis","encoding":"shift_jis","tail":60}`, sameText("tail -n 60 prose-sjis | iconv -f cp932 -t utf-8")),
})

var wideWalks = []reading{
	row("list_directory", `{"path":"flat"}`, sameLines("ls -A flat")),
	row("list_directory", `{"path":"flat","output_format":"json","offset":90000}`, sameLines("ls -A flat")),
	row("get_file_info", `{"path":"flat"}`, sameLines("ls -AU flat")),
	row("list_directory", `{"path":"deep","output_format":"tree","max_depth":999}`, sameLines("find deep -mindepth 1")),
	search(`"pattern":"*-42*","path":"flat"`, sameLines(rg+"--files -g *-42* flat")),
	search(`"pattern":"value_00042","path":"deep","include_content":true`, sameLines(rg+"value_00042 deep")),
	search(`"pattern":"жизнь","path":"prose","case_sensitive":false`, counted("-i жизнь prose")),
	search(`"pattern":"timeout","path":"log"`, counted("timeout log")),
}
