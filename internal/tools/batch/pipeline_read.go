package batch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"fsu/edit"
	"fsu/edit/diff"
	"fsu/internal/core"
	"fsu/internal/pipeline"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/scan"
)

// maxPipelineText bounds the text that the steps of one pipeline pass on. It is
// over a thousand times what a reply can show.
const maxPipelineText = 64 << 20

// reserve counts size bytes towards maxPipelineText.
func (b *batch) reserve(size int) error {
	b.held += size
	if b.held > maxPipelineText {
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
		return nil, fmt.Errorf("%s is over %s, the most that this step reads. Use read_file or search_files", b.WS.Display(path), humanize.IBytes(edit.MaxSize))
	}
	raw, _, err := b.tx.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := core.DecodeText(raw, nil)
	if errors.Is(err, core.ErrBinary) {
		return nil, fmt.Errorf("%s is binary", b.WS.Display(path))
	} else if err != nil {
		return nil, err
	}
	return doc.Text, nil
}

// readEach adds a File to out for each of the step's files, and lets fill complete it from the text.
func (s *stepFiles) readEach(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output, fill func(*pipeline.File, []byte) error) error {
	paths, err := s.paths(inputs, b.tx.Workspace().Resolve, workspace.Read)
	if err != nil {
		return err
	}
	for _, path := range paths {
		content, err := b.readText(path)
		if err = cmp.Or(err, b.Ctx.Err()); err != nil {
			return err
		}
		file := pipeline.File{Name: b.WS.Display(path)}
		if err := fill(&file, content); err != nil {
			return fmt.Errorf("in %s: %w", file.Name, err)
		}
		if file.Text != "" {
			b.showedDiskLines(path)
		}
		if room := b.textRoom(); len(file.Text) > room && !b.tx.Touched(path) {
			b.ShowedCut(path, strings.Count(file.Text[:room], "\n"), text.CountLines(content))
		}
		out.Files = append(out.Files, file)
	}
	return nil
}

// textRoom is the most that a reply shows of the text of one file or step.
func (b *batch) textRoom() int { return b.Budget() / 2 }

// showedDiskLines records that the reply shows lines of a file, unless a step has changed it.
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

func (a *readAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	if a.StartLine > 0 || a.EndLine > 0 || len(a.Ranges) == 0 {
		a.Ranges = slices.Insert(a.Ranges, 0, lineRange{max(a.StartLine, 1), a.EndLine})
	}
	var bounds []int
	for i := range a.Ranges {
		r := &a.Ranges[i]
		r.End = cmp.Or(r.End, math.MaxInt-1)
		if r.End < r.Start {
			return fmt.Errorf("%d-%d is not a range of lines: the end may not come before the start", r.Start, r.End)
		}
		bounds = append(bounds, r.Start, r.End+1)
	}
	slices.Sort(bounds)
	return a.readEach(b, inputs, out, func(file *pipeline.File, content []byte) error {
		starts := lineStarts(content, bounds)
		parts := make([][]byte, len(a.Ranges))
		for i, r := range a.Ranges {
			parts[i] = content[starts[r.Start]:starts[r.End+1]]
		}
		return b.hold(file, parts...)
	})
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

func (p *stepPattern) compile() (*core.CompiledQuery, error) {
	query, err := core.Query{Text: p.Pattern, Literal: p.Literal, IgnoreCase: !p.CaseSensitive, WholeWord: p.WholeWord}.Compile()
	return query, tool.AdviseQuery(err)
}

type countAction struct {
	stepFiles
	stepPattern
}

func (a *countAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	a.Literal = cmp.Or(a.Literal, new(true))
	reading, err := a.compile()
	if err != nil {
		return err
	}
	searcher := scan.NewSearcher(reading.Pattern, scan.Options{Detail: scan.Counts, Matches: true})
	out.Counted = true
	return a.readEach(b, inputs, out, func(file *pipeline.File, content []byte) error {
		n, err := core.CountIn(searcher, content)
		file.Count = int(n)
		return err
	})
}

type diffAction struct {
	FileA string `param:"file_a"`
	FileB string `param:"file_b"`
	stepFiles
}

func (a *diffAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	names := []string{a.FileA, a.FileB}
	if a.FileA == "" && a.FileB == "" {
		names, _ = a.names(inputs)
	}
	if len(names) < 2 || slices.Contains(names, "") {
		return errors.New("it needs file_a and file_b, or an input of two files")
	}
	var texts [2][]byte
	for i, name := range names[:2] {
		path, err := b.tx.Workspace().Resolve(name, workspace.Read)
		if err == nil {
			texts[i], err = b.readText(path)
		}
		if err != nil {
			return err
		}
		b.showedDiskLines(path)
		out.Files = append(out.Files, pipeline.File{Name: b.WS.Display(path)})
	}
	d := diff.New(texts[0], []edit.Span{{End: len(texts[0]), New: texts[1]}})
	out.Counted, out.Files[0].Count, out.Files[1].Count = true, d.Removed, d.Added
	out.Text = fmt.Sprintf("changes: %d\n%s", out.Count(), d.Format(diff.Full, b.Budget()/4))
	return nil
}

var errNoInputs = errors.New("it needs input_from or input_from_all")

type aggregateAction struct {
	Separator *string `param:"separator"`
	dryRunnable
}

func (a *aggregateAction) run(b *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	if len(inputs) == 0 {
		return errNoInputs
	}
	var texts []string
	for _, in := range inputs {
		texts = append(texts, in.Text)
		if in.Text == "" {
			for _, f := range in.Files {
				texts = append(texts, f.Text)
			}
		}
	}
	*out = union(inputs)
	texts = slices.DeleteFunc(texts, func(s string) bool { return s == "" })
	separator, size := *cmp.Or(a.Separator, new("\n")), 0
	for _, s := range texts {
		size += len(s) + len(separator)
	}
	if err := b.reserve(size); err != nil {
		return err
	}
	out.Text = strings.Join(texts, separator)
	return nil
}

type mergeAction struct {
	Mode string `param:"mode" enum:"union,intersection"`
	dryRunnable
}

func (a *mergeAction) run(_ *batch, inputs []*pipeline.Outcome, out *pipeline.Output) error {
	if len(inputs) == 0 {
		return errNoInputs
	}
	*out = union(inputs)
	if a.Mode != "intersection" {
		return nil
	}
	for _, in := range inputs {
		has := map[string]bool{}
		for _, f := range in.Files {
			has[f.Name] = true
		}
		out.Files = slices.DeleteFunc(out.Files, func(f pipeline.File) bool { return !has[f.Name] })
	}
	return nil
}
