package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"fsu/internal/core"
	"fsu/internal/workspace"
	"fsu/replace"
)

// diff prints the change as a patch.
func (r *replacer) diff(ctx context.Context) (status int, err error) {
	out, terminal := bufio.NewWriterSize(os.Stdout, 64<<10), isTerminal(os.Stdout)
	colored := r.report.settings.Color.Or(terminal && terminalWantsColor())
	names := patchNamer{base: r.ws.Base(), tops: map[string]string{}}
	r.Visit = func(c *replace.Change) (err error) {
		if r.quiet {
			return nil
		}
		var w io.Writer = out
		if colored {
			w = &patchPainter{out: out}
		}
		if err = c.WritePatch(w, names.name(c.Name)); err == nil && terminal {
			err = out.Flush()
		}
		if _, writeErr := out.Write(nil); writeErr != nil {
			return writeErr
		}
		return r.ws.Explain(c.Name, err)
	}
	bar := startProgress(r.quiet || terminal, "searching")
	bar.follow(&r.Request)
	result, err := core.PreviewReplace(ctx, r.ws, r.ReplaceRequest)
	bar.stop()
	if flushErr := out.Flush(); err == nil {
		err = flushErr
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted: the patch is incomplete")
	}
	return r.conclude(result, err)
}

// A patchNamer names files as git diff does, from the top of the repository.
// From anywhere else in it, git apply would pass over the patch in silence.
type patchNamer struct {
	base string
	tops map[string]string // by directory
}

func (n *patchNamer) name(path string) string {
	start := n.top(n.base)
	if start == "" {
		start = n.base
	}
	if !workspace.Within(path, start) {
		start = n.top(filepath.Dir(path))
	}
	if start == "" {
		start = filepath.VolumeName(path)
	}
	return strings.TrimPrefix(filepath.ToSlash(path[len(start):]), "/")
}

// top returns the top of the repository that holds dir, or "".
func (n *patchNamer) top(dir string) string {
	top, known := n.tops[dir]
	if known {
		return top
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		top = dir
	} else if parent := filepath.Dir(dir); parent != dir {
		top = n.top(parent)
	}
	n.tops[dir] = top
	return top
}

// A patchPainter colours one file's patch as git does. It takes whole lines.
type patchPainter struct {
	out     io.Writer
	inHunks bool
}

func (p *patchPainter) Write(patch []byte) (int, error) {
	var out []byte
	for line := range bytes.Lines(patch) {
		var color string
		switch p.inHunks = p.inHunks || line[0] == '@'; {
		case !p.inHunks:
			color = "\x1b[1m"
		case line[0] == '@':
			color = "\x1b[36m"
		case line[0] == '-':
			color = "\x1b[31m"
		case line[0] == '+':
			color = "\x1b[32m"
		default:
			out = append(out, line...)
			continue
		}
		out = append(append(append(out, color...), line[:len(line)-1]...), "\x1b[0m\n"...)
	}
	_, err := p.out.Write(out)
	return len(patch), err
}
