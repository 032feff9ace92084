package scan

import (
	"errors"

	"fsu/match"
)

// A Searcher searches text that is already in memory, and selects the same
// lines and matches as Search would in a file. It is for one goroutine.
type Searcher struct {
	scanner lineScanner
	player  replayer
	err     error
}

// NewSearcher returns a searcher. The options on binaries, encodings and structure
// do not apply: it takes its text as given.
func NewSearcher(pattern *match.Pattern, opts Options) *Searcher {
	s := &Searcher{player: replayer{opts: opts.normalized(pattern)}}
	s.scanner = newLineScanner(pattern, s.player.opts)
	s.scanner.out, s.scanner.pass = new(record), s.pass
	return s
}

// Search reports the results in text to sink, as those of a file at path.
func (s *Searcher) Search(path string, text []byte, sink Sink) error {
	s.player.sink, s.err = sink, nil
	s.player.countOnly.Store(false)
	s.scanner.out.open(fileName{base: path})
	s.scanner.startStretch(false)
	s.scanner.scan(text, 0, true)
	s.scanner.recordTally()
	s.scanner.out.add(closeFile)
	s.pass()
	if errors.Is(s.err, ErrStop) {
		s.err = nil
	}
	return errors.Join(s.err, s.scanner.failure())
}

func (s *Searcher) pass() bool {
	if s.err == nil {
		s.err = s.player.replay(s.scanner.out)
	}
	s.scanner.out.clear()
	s.scanner.passes++
	return s.err == nil
}
