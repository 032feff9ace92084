package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fsu/edit"
	"fsu/internal/journal"
	"fsu/internal/minify"
	"fsu/internal/phrase"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

// minifyPreview is how many characters of the output a dry run shows.
const minifyPreview = 500

// lookalikes are the extensions of files that may parse as JavaScript but mean
// something else by it, as TypeScript does by f<T>(x).
var lookalikes = []string{".json", ".jsonc", ".json5", ".jsonl", ".ts", ".mts", ".cts", ".tsx"}

type minifyParams struct {
	Path               string `param:"path,required"`
	OutputPath         string `param:"output_path" doc:"Default: in place"`
	DryRun             bool   `param:"dry_run" help:"Give the sizes and the start of the output"`
	Mangle             bool   `param:"mangle,rare" help:"Also shorten local names and rewrite syntax. It breaks code that reads its own parameters' names"`
	SingleLine         *bool  `param:"single_line,rare" help:"False wraps lines at about 120 columns"`
	RemoveComments     *bool  `param:"remove_comments,rare" help:"Only true can be honoured"`
	CollapseWhitespace *bool  `param:"collapse_whitespace,rare" help:"Only true can be honoured"`
}

// MinifyTool defines minify_js.
func MinifyTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "minify_js",
		Summary: "Minify JavaScript without changing its behaviour, with a backup.",
		Help: fmt.Sprintf(`It parses the file with esbuild, needs no Node, and removes comments and whitespace. A shebang and licence comments (/*!, @license, @preserve) stay, and so does the name property of every function and class. Only code that reads its own source text can tell the difference.

A syntax error is reported with its line and column, and nothing is written. TypeScript, JSX and JSON are not taken, nor a file over %d MiB.`, minify.MaxSize>>20),
		Idempotent: true,
		Examples: []tool.Example{
			{Does: "Preview", Args: `{"path":"web/app.js","dry_run":true}`, Want: `function greet(userName){return"Hello, "+userName}`},
			{Does: "Write a minified copy", Args: `{"path":"web/app.js","output_path":"web/app.min.js"}`, Want: "to web/app.min.js"},
		},
	}, minifyJS)
}

func (p *minifyParams) options() (minify.Options, error) {
	isFalse := func(b *bool) bool { return b != nil && !*b }
	extension := strings.ToLower(filepath.Ext(p.Path))
	var err error
	switch {
	case isFalse(p.RemoveComments):
		err = errors.New("remove_comments:false cannot be honoured: only licence comments, such as /*! ... */, can be kept")
	case isFalse(p.CollapseWhitespace):
		err = errors.New("collapse_whitespace:false cannot be honoured: the parser does not keep the layout. single_line:false gives short lines")
	case slices.Contains(lookalikes, extension):
		err = fmt.Errorf("a %s file is not JavaScript, and would change its meaning if it were read as such", extension)
	}
	return minify.Options{Mangle: p.Mangle, Wrap: isFalse(p.SingleLine)}, err
}

func minifyJS(c *tool.ChangeCall, p *minifyParams) (tool.Reply, error) {
	options, err := p.options()
	if err != nil {
		return tool.Reply{}, err
	}
	from, err := c.WS.Resolve(p.Path, workspace.Read)
	if err != nil {
		return tool.Reply{}, err
	}
	to, err := c.WS.Resolve(cmp.Or(p.OutputPath, p.Path), workspace.Write)
	if err != nil {
		return tool.Reply{}, err
	}
	var source, code []byte
	result, err := c.Writer.Transact(journal.Options{Operation: "minify_js", DryRun: p.DryRun}, func(tx *journal.Tx) (err error) {
		if info, err := tx.Stat(from); err == nil && info.Size() > minify.MaxSize {
			return fmt.Errorf("%s has %s, and the limit is %s", c.WS.Display(from), phrase.Size(info.Size()), phrase.Size(minify.MaxSize))
		}
		var hash edit.Hash
		if source, hash, err = tx.ReadFile(from); err != nil {
			return err
		}
		if code, err = minifyFile(c.Ctx, source, options); err != nil {
			return fmt.Errorf("%s: %w", c.WS.Display(from), err)
		}
		if to != from {
			hash = edit.Hash{}
			if err := tx.Restrict(to, from); err != nil {
				return err
			}
		}
		return tx.Write(to, hash, code)
	})
	if err != nil {
		return tool.Reply{}, err
	}
	if len(result.Changes) == 0 {
		return tool.TextReply("No change: %s is minified already (%s).", c.WS.Display(to), phrase.Count(len(code), "byte")), nil
	}
	where := "in place"
	if to != from {
		where = "to " + c.WS.Display(to)
	}
	reply := tool.TextReply("%s %s %s: from %d to %s (%+.0f%%)%s", tool.Outcome(p.DryRun, "Minified", "minify"), c.WS.Display(from), where,
		len(source), phrase.Count(len(code), "byte"), 100*float64(len(code)-len(source))/float64(max(len(source), 1)), tool.BackupNote(result))
	if doc, err := edit.Decode(code, nil); p.DryRun && err == nil {
		reply.Text += fmt.Sprintf(" It starts:\n%.*s", minifyPreview, doc.Text)
	}
	return reply, nil
}

// minifyFile keeps the byte order mark and encoding, by which a browser reads the file.
func minifyFile(ctx context.Context, source []byte, options minify.Options) ([]byte, error) {
	doc, err := edit.Decode(source, nil)
	if err != nil {
		return nil, err
	}
	if doc.Invalid() {
		return nil, errors.New("it is not valid UTF-8, so its strings would be damaged; convert it first")
	}
	code, err := minify.JS(ctx, doc.Text, options)
	if err != nil {
		return nil, err
	}
	bom := text.SniffBOM(source)
	code, err = text.NewCodec(bom, nil).Encode(code)
	return slices.Concat(bom.Bytes(), code), err
}
