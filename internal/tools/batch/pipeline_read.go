package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/pipeline"
	"fsu/internal/text"
	"fsu/internal/workspace"
	"fsu/scan"
)

// maxPipelineText bounds the text that the steps of one pipeline pass on. It is
// over a thousand times what a reply can show.
const maxPipelineText = 64 << 20

// reserve counts size bytes towards maxPipelineText.
func (b *batch) reserve(size int) error {
	if b.held.Add(int64(size)) > maxPipelineText {
		return fmt.Errorf("the steps of one pipeline may pass on at most %s of text. Read fewer files or lines", humanize.IBytes(maxPipelineText))
	}
	return nil
}

// hold makes parts the text that a step passes on with file.
func (b *batch) hold(file *pipeline.File, parts ...[]byte) error {
	for _, part := range parts {
		if err := b.reserve(len(part)); err != nil {
			return err
		}
	}
	file.Text = string(text.LF.Apply(slices.Concat(parts...)))
	return nil
}

// readText returns the text of the file at a real path, as earlier steps left it.
func (b *batch) readText(path string) ([]byte, error) {
	if info, err := b.tx.Stat(path); err == nil && info.Size() > edit.MaxSize {
		return nil, b.tooLargeToRead(path)
	}
	raw, _, err := b.tx.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return b.textOf(path, raw)
}

// readDiskText is readText for a batch that has changed nothing. The text may lie in buf.
func (b *batch) readDiskText(path string, buf *bytes.Buffer) ([]byte, error) {
	file, info, err := workspace.OpenReal(path)
	if err != nil {
		return nil, b.WS.Explain(path, err)
	}
	defer file.Close()
	if info.IsDir() {
		return nil, b.WS.Explain(path, workspace.ErrIsDir)
	} else if info.Size() > edit.MaxSize {
		return nil, b.tooLargeToRead(path)
	}
	buf.Reset()
	buf.Grow(int(info.Size()) + bytes.MinRead)
	if _, err := buf.ReadFrom(file); err != nil {
		return nil, b.WS.Explain(path, err)
	}
	return b.textOf(path, buf.Bytes())
}

func (b *batch) tooLargeToRead(path string) error {
	return fmt.Errorf("%s is over %s, the most that this step reads. Use read_file or search_files", b.WS.Display(path), humanize.IBytes(edit.MaxSize))
}

func (b *batch) textOf(path string, raw []byte) ([]byte, error) {
	doc, err := core.DecodeText(raw, nil)
	if errors.Is(err, core.ErrBinary) {
		return nil, fmt.Errorf("%s is binary", b.WS.Display(path))
	} else if err != nil {
		return nil, err
	}
	return doc.Text, nil
}

// eachText returns the task that fills in a File from the text of each named
// file. fill runs for several files at once, and may not keep the text.
func (b *batch) eachText(names []string, counted bool, fill func(*pipeline.File, []byte) error) pipeline.Task {
	return pipeline.Task{Reads: b.footprint(names...), Run: func(ctx context.Context) (pipeline.Output, error) {
		paths, err := b.resolveAll(names, (*workspace.Workspace).Resolve, workspace.Read)
		if err != nil {
			return pipeline.Output{}, err
		}
		files, read := make([]pipeline.File, len(paths)), b.readDiskText
		if b.hasChanges() {
			read = func(path string, _ *bytes.Buffer) ([]byte, error) { return b.readText(path) }
		}
		buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
		return pipeline.Output{Counted: counted, Files: files}, b.EachAtOnce(len(paths), func(i int) error {
			files[i].Name = b.WS.Display(paths[i])
			buf := buffers.Get().(*bytes.Buffer)
			defer buffers.Put(buf)
			content, err := read(paths[i], buf)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := fill(&files[i], content); err != nil {
				return fmt.Errorf("in %s: %w", files[i].Name, err)
			}
			if files[i].Text != "" {
				b.showedDiskLines(paths[i])
			}
			return nil
		})
	}}
}

// showedDiskLines is showedLines, unless a step has changed the file.
func (b *batch) showedDiskLines(path string) {
	if !b.tx.Touched(path) {
		b.ShowedLines(path)
	}
}

type lineRange struct {
	Start int `param:"start" alias:"start_line" default:"1" min:"1"`
	End   int `param:"end" alias:"end_line" min:"1"`
}

type readAction struct {
	stepFiles
	StartLine int         `param:"start_line" min:"1"`
	EndLine   int         `param:"end_line" min:"1"`
	Ranges    []lineRange `param:"ranges" doc:"[{start, end}]"`
}

func (a *readAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	if a.StartLine > 0 || a.EndLine > 0 || len(a.Ranges) == 0 {
		a.Ranges = slices.Insert(a.Ranges, 0, lineRange{max(a.StartLine, 1), a.EndLine})
	}
	var bounds []int
	for i := range a.Ranges {
		r := &a.Ranges[i]
		if r.End = cmp.Or(r.End, math.MaxInt-1); r.End < r.Start {
			return pipeline.Task{}, fmt.Errorf("%d-%d is not a range of lines: the end may not come before the start", r.Start, r.End)
		}
		bounds = append(bounds, r.Start, r.End+1)
	}
	slices.Sort(bounds)
	names, err := a.names(inputs)
	return b.eachText(names, false, func(file *pipeline.File, content []byte) error {
		starts := lineStarts(content, bounds)
		parts := make([][]byte, len(a.Ranges))
		for i, r := range a.Ranges {
			parts[i] = content[starts[r.Start]:starts[r.End+1]]
		}
		return b.hold(file, parts...)
	}), err
}

// lineStarts returns the offset of each of the sorted line numbers. One range
// serves files of many lengths, so a line past the end starts at the end.
func lineStarts(content []byte, lines []int) map[int]int {
	starts, line, offset := map[int]int{}, 1, 0
	for _, wanted := range lines {
		for ; line < wanted && offset < len(content); line++ {
			offset = text.LineEnd(content, offset)
		}
		starts[wanted] = offset
	}
	return starts
}

// stepPattern holds the parameters that say what a step looks for.
type stepPattern struct {
	Pattern       string `param:"pattern,required"`
	Literal       *bool  `param:"literal"`
	CaseSensitive bool   `param:"case_sensitive" default:"true"`
	WholeWord     bool   `param:"whole_word"`
}

func (p *stepPattern) query() core.Query {
	return core.Query{Text: p.Pattern, Literal: p.Literal, IgnoreCase: !p.CaseSensitive, WholeWord: p.WholeWord}
}

// countIn returns the matches, or for a search of presence the lines, that s finds in content.
func countIn(s *scan.Searcher, content []byte) (n int64, err error) {
	err = s.Search("", content, &core.ScopeSink{HitSink: core.FileSink(func(f *scan.File) error {
		n = max(f.Matches, f.Hits)
		return nil
	})})
	return n, err
}

type countAction struct {
	stepFiles
	stepPattern
}

func (a *countAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	a.Literal = cmp.Or(a.Literal, new(true))
	reading, err := a.query().Compile()
	if err != nil {
		return pipeline.Task{}, err
	}
	searchers := sync.Pool{New: func() any { return scan.NewSearcher(reading.Pattern, scan.Options{Detail: scan.Counts, Matches: true}) }}
	names, err := a.names(inputs)
	return b.eachText(names, true, func(file *pipeline.File, content []byte) error {
		searcher := searchers.Get().(*scan.Searcher)
		defer searchers.Put(searcher)
		n, err := countIn(searcher, content)
		file.Count = int(n)
		return err
	}), err
}

type diffAction struct {
	FileA string `param:"file_a"`
	FileB string `param:"file_b"`
	stepFiles
}

func (a *diffAction) prepare(b *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	names := []string{a.FileA, a.FileB}
	if a.FileA == "" && a.FileB == "" {
		names, _ = a.names(inputs)
	}
	if len(names) < 2 || slices.Contains(names, "") {
		return pipeline.Task{}, errors.New("it needs file_a and file_b, or an input of two files")
	}
	return pipeline.Task{Reads: b.footprint(names[:2]...), Run: func(context.Context) (out pipeline.Output, err error) {
		var texts [2][]byte
		for i, name := range names[:2] {
			path, err := b.tx.Workspace().Resolve(name, workspace.Read)
			if err == nil {
				texts[i], err = b.readText(path)
			}
			if err != nil {
				return out, err
			}
			b.showedDiskLines(path)
			out.Files = append(out.Files, pipeline.File{Name: b.WS.Display(path)})
		}
		d := diff.New(texts[0], []edit.Span{{End: len(texts[0]), New: texts[1]}})
		out.Counted, out.Files[0].Count, out.Files[1].Count = true, d.Removed, d.Added
		out.Text = fmt.Sprintf("changes: %d\n%s", out.Count(), d.Format(diff.Full, b.Budget()/4))
		return out, nil
	}}, nil
}

var errNoInputs = errors.New("it needs input_from or input_from_all")

// ready returns the task of a step that touches no file.
func ready(out pipeline.Output) pipeline.Task {
	return pipeline.Task{Run: func(context.Context) (pipeline.Output, error) { return out, nil }}
}

type aggregateAction struct {
	Separator *string `param:"separator"`
	dryRunnable
}

func (a *aggregateAction) prepare(b *batch, inputs []*pipeline.Outcome) (_ pipeline.Task, err error) {
	if len(inputs) == 0 {
		return pipeline.Task{}, errNoInputs
	}
	var texts []string
	for _, in := range inputs {
		if texts = append(texts, in.Text); in.Text == "" {
			for _, f := range in.Files {
				texts = append(texts, f.Text)
			}
		}
	}
	out := union(inputs)
	texts = slices.DeleteFunc(texts, func(s string) bool { return s == "" })
	separator, size := *cmp.Or(a.Separator, new("\n")), 0
	for _, s := range texts {
		size += len(s) + len(separator)
	}
	if err = b.reserve(size); err == nil {
		out.Text = strings.Join(texts, separator)
	}
	return ready(out), err
}

type mergeAction struct {
	Mode string `param:"mode" enum:"union,intersection"`
	dryRunnable
}

func (a *mergeAction) prepare(_ *batch, inputs []*pipeline.Outcome) (pipeline.Task, error) {
	if len(inputs) == 0 {
		return pipeline.Task{}, errNoInputs
	}
	out := union(inputs)
	if a.Mode != "intersection" {
		return ready(out), nil
	}
	for _, in := range inputs {
		has := map[string]bool{}
		for _, f := range in.Files {
			has[f.Name] = true
		}
		out.Files = slices.DeleteFunc(out.Files, func(f pipeline.File) bool { return !has[f.Name] })
	}
	return ready(out), nil
}
