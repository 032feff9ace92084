package core

import (
	"bytes"
	"cmp"
	"regexp"
	"runtime"
	"sync"

	"fsu/internal/parallel"
	"fsu/match"
	"fsu/match/code"
	"fsu/scan"
)

const (
	// maxDefinitions is as many as are worth their tokens. Where a name has more,
	// as Close does, the caller has to narrow the search anyway.
	maxDefinitions = 5
	// maxLabelledSize bounds what a page's labels can cost. Larger source files are generated.
	maxLabelledSize = 2 << 20
)

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pN_]*$`) })

// definedName returns the name whose definitions open req's page, if any do.
func (req *SearchRequest) definedName(filter code.Filter) string {
	isFirstPage := req.From == Position{} && req.Offset == 0
	isProse := filter.In == code.InComments || filter.In == code.InStrings
	if !isFirstPage || isProse || req.Query.Structural || !plainName().MatchString(req.Query.Text) {
		return ""
	}
	return req.Query.Text
}

// addDefinitions counts found, and keeps the likeliest so far.
func (k *collector) addDefinitions(found []scan.Definition) {
	if len(found) == 0 {
		return
	}
	k.TotalDefinitions += len(found)
	k.Definitions = append(k.Definitions, found...)
	scan.SortDefinitions(k.Definitions)
	k.Definitions = k.Definitions[:min(len(k.Definitions), maxDefinitions, k.limit)]
}

// label fills in Row.Enclosing for the hits on the page. It reads their files
// again, since the search runs ahead of the page, and reads only parts of files.
func (k *collector) label() error {
	var files []*FoundFile
	for i, it := range k.Items {
		if (i == 0 || it.File != k.Items[i-1].File) && code.ForFile(it.File.Path) != nil {
			files = append(files, it.File)
		}
	}
	workers := cmp.Or(k.reader.core.config.ParallelOps, runtime.GOMAXPROCS(0))
	return parallel.For(k.reader.Ctx, len(files), workers, func(i int) error {
		l := labellers.Get().(*labeller)
		defer labellers.Put(l)
		l.label(k.reader, files[i])
		return nil
	})
}

// A labeller keeps its buffers from one file to the next.
type labeller struct {
	text   bytes.Buffer
	source code.Source
}

var labellers = sync.Pool{New: func() any { return new(labeller) }}

// label leaves a file that cannot be read without labels. Its hits are still true.
func (l *labeller) label(c *Reader, found *FoundFile) {
	file, err := c.WS.OpenFile(found.Path)
	if err != nil {
		return
	}
	defer file.Close()
	if file.Info.Size() > maxLabelledSize {
		return
	}
	f, err := (&source{File: file, reader: c}).readCode(nil, &l.text)
	if err != nil {
		return
	}
	l.source.Reset(f.lang, f.text)
	start, number := 0, int64(1)
	for i := range found.rows {
		row := &found.rows[i]
		if !row.Hit {
			continue
		}
		start, number = skipLines(f.text, start, row.Number-number), row.Number
		if d := l.source.Enclosing(min(start+row.Offset+row.Match.Start, len(f.text))); d != nil {
			row.Enclosing = new(d.Entry())
		}
	}
}

// skipLines returns the offset after n line ends from at, or the end of text.
func skipLines(text []byte, at int, n int64) int {
	// Counting the line ends of a stretch is many times as fast as finding each.
	const stretch = 1024
	for at+stretch < len(text) {
		ends := int64(match.Count(text[at:at+stretch], '\n'))
		if ends >= n {
			break
		}
		at, n = at+stretch, n-ends
	}
	for line := range bytes.Lines(text[at:]) {
		if n == 0 {
			break
		}
		at, n = at+len(line), n-1
	}
	return at
}
