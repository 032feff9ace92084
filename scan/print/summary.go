package print

import "fsu/scan"

// summary prints at most one line for each file: its path or its count.
type summary struct {
	base
	// countMatches is set where a count is of matches rather than of lines.
	countMatches bool
}

func newSummary(b base, opts *scan.Options) *summary {
	cfg := &b.cfg
	counting := cfg.Format == Count || cfg.Format == CountMatches
	p := &summary{base: b}
	// A match that spans lines counts once.
	p.countMatches = cfg.Format == CountMatches || cfg.Multiline && !opts.Invert
	if cfg.Format == Files {
		p.term = "\n"
	}

	opts.Detail = scan.Presence
	if cfg.Stats || counting && !cfg.Quiet {
		opts.Detail = scan.Counts
	}
	opts.Matches = cfg.Stats || counting && p.countMatches
	opts.EveryFile = cfg.Format == FilesWithoutMatch || counting && cfg.IncludeZero
	opts.Before, opts.After, opts.Passthru = 0, 0, false
	opts.LineNumbers, opts.Replace, opts.Rewrite = false, nil, nil
	return p
}

func (p *summary) Line(*scan.File, *scan.Line) error { return nil }

func (p *summary) File(f *scan.File) error {
	p.totals.add(f.Lines, countedMatches(f))
	listing := p.cfg.Format == Files
	// A count for a file cut short would be of only a part of it, so such a
	// file is taken not to match, and is never printed.
	partial := !listing && p.cutShort(f)
	wanted := listing || (f.Lines > 0 && !partial) != (p.cfg.Format == FilesWithoutMatch)
	p.found = p.found || wanted
	switch {
	case p.cfg.Quiet:
		if wanted && (listing || !p.cfg.Stats) {
			return scan.ErrStop
		}
	case partial:
	case p.cfg.Format == Count || p.cfg.Format == CountMatches:
		if wanted || p.cfg.IncludeZero {
			p.count(f)
		}
	case wanted:
		p.pathLine(f.Path)
	}
	return p.err
}

// countedMatches takes a line that was selected for having no match as one.
func countedMatches(f *scan.File) int64 { return max(f.Matches, f.Hits) }

func (p *summary) count(f *scan.File) {
	if p.cfg.WithPath {
		p.linkedPath(f.Path)
		if p.cfg.NullAfterPath {
			p.byte(0)
		} else {
			p.byte(':')
		}
	}
	if p.countMatches {
		p.int(countedMatches(f))
	} else {
		p.int(f.Lines)
	}
	p.endLine()
}
