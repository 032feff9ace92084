package main

import (
	"os"
	"path/filepath"
	"strings"

	"fsu/scan"
)

// withoutOwnOutput hides from sink the file that standard output goes to.
// Otherwise "fsu-grep x > out" could feed on its own results without end.
func withoutOwnOutput(sink scan.Drafter, follow bool) scan.Sink {
	info, err := os.Stdout.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return sink
	}
	guard := &outputGuard{Sink: sink, output: info}
	// Where the system tells the file's one name, no other name needs a stat.
	if path, err := os.Readlink("/proc/self/fd/1"); err == nil && !follow && hasOneName(info) {
		guard.name = filepath.Base(path)
	}
	return draftingGuard{guard, *guard, sink}
}

// A draftingGuard guards the drafts of its sink too.
type draftingGuard struct {
	*outputGuard
	unused  outputGuard
	drafter scan.Drafter
}

func (g draftingGuard) NewDraft() scan.Draft {
	draft, guard := g.drafter.NewDraft(), g.unused
	if draft == nil {
		return nil
	}
	guard.Sink = draft
	return guardedDraft{draft, &guard}
}

type guardedDraft struct {
	scan.Draft
	guard *outputGuard
}

func (d guardedDraft) Line(f *scan.File, l *scan.Line) error { return d.guard.Line(f, l) }
func (d guardedDraft) File(f *scan.File) error               { return d.guard.File(f) }

type outputGuard struct {
	scan.Sink
	output os.FileInfo
	name   string
	// judged is set between a file's first line and its end; own is the verdict.
	judged, own bool
}

func (g *outputGuard) isOutput(f *scan.File) bool {
	if !g.judged {
		g.judged, g.own = true, false
		if f.Named || strings.HasSuffix(f.Path, g.name) {
			info, err := os.Stat(f.Path)
			g.own = err == nil && os.SameFile(info, g.output)
		}
	}
	return g.own
}

func (g *outputGuard) Line(f *scan.File, l *scan.Line) error {
	if g.isOutput(f) {
		return nil
	}
	return g.Sink.Line(f, l)
}

func (g *outputGuard) File(f *scan.File) error {
	own := g.isOutput(f)
	g.judged = false
	if own {
		return nil
	}
	return g.Sink.File(f)
}
