package main

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"fsu/internal/phrase"
	"fsu/replace"
)

const (
	// progressDelay keeps quick runs silent.
	progressDelay = 500 * time.Millisecond
	progressTick  = 100 * time.Millisecond
	barWidth      = 16
	barRunner     = "<=>"
)

// A progress is a line on a terminal that shows a long run going on. The size of
// a tree is known only once it has been searched, so its bar sweeps to and fro
// beside true counts. A nil progress shows nothing.
type progress struct {
	phase         atomic.Pointer[string]
	seen, changed atomic.Int64
	quit, ended   chan struct{}
}

// startProgress returns a progress that must be stopped.
func startProgress(hidden bool, phase string) *progress {
	if hidden || !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	p := &progress{quit: make(chan struct{}), ended: make(chan struct{})}
	p.setPhase(phase)
	go p.draw()
	return p
}

// follow makes req count its files into p.
func (p *progress) follow(req *replace.Request) {
	if p == nil {
		return
	}
	skip, visit := req.Search.Scope.Skip, req.Visit
	req.Search.Scope.Skip = func(rel string, isDir bool) bool {
		if !isDir {
			p.seen.Add(1)
		}
		return skip(rel, isDir)
	}
	req.Visit = func(c *replace.Change) error {
		p.changed.Add(1)
		if visit == nil {
			return nil
		}
		return visit(c)
	}
}

// restart counts from zero again.
func (p *progress) restart(phase string) {
	if p != nil {
		p.seen.Store(0)
		p.changed.Store(0)
		p.setPhase(phase)
	}
}

func (p *progress) setPhase(phase string) {
	if p != nil {
		p.phase.Store(&phase)
	}
}

// stop erases the line.
func (p *progress) stop() {
	if p != nil {
		close(p.quit)
		<-p.ended
	}
}

func (p *progress) draw() {
	defer close(p.ended)
	drawn := 0
	for frame, wait := 0, progressDelay; ; frame, wait = frame+1, progressTick {
		select {
		case <-p.quit:
			if drawn > 0 {
				fmt.Fprintf(os.Stderr, "\r%*s\r", drawn, "")
			}
			return
		case <-time.After(wait):
		}
		line := p.line(frame)
		// A line that wraps cannot be drawn over.
		if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && columns > 0 {
			line = line[:min(len(line), columns-1)]
		}
		fmt.Fprintf(os.Stderr, "\r%-*s", drawn, line)
		drawn = len(line)
	}
}

func (p *progress) line(frame int) string {
	const room = barWidth - len(barRunner)
	at := frame % (2 * room)
	at = min(at, 2*room-at)
	line := fmt.Sprintf("[%s%s%s] %s", strings.Repeat(" ", at), barRunner, strings.Repeat(" ", room-at), *p.phase.Load())
	if seen, changed := p.seen.Load(), p.changed.Load(); seen+changed > 0 {
		line += fmt.Sprintf(": %d of %s to change", changed, phrase.Count(max(seen, changed), "file"))
	}
	return line
}
