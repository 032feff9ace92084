package journal

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"fsu/internal/workspace"
	"fsu/scan/ignore"
)

var errOntoTarget = errors.New("the source is a symlink that leads here, so it would replace its own target")

// keyForWrite returns the file that a write to it changes. Hard links change
// together, but an ignored one is detached: package managers link such paths to
// a store that other projects share.
func (tx *Tx) keyForWrite(it item, keepLinks bool) (key fileKey, detach bool) {
	shared, own := keyOf(it), fileKey{path: it.origin}
	switch {
	case shared == own:
		return own, false
	case tx.hasWritten(own):
		return own, true
	case keepLinks || tx.hasWritten(shared) || !tx.isIgnored(it.origin):
		return shared, false
	}
	return own, true
}

func (tx *Tx) isIgnored(path string) bool {
	// pnpm and Bun link to their stores in a project with no ignore file too.
	if strings.Contains(path, separator+"node_modules"+separator) {
		return true
	}
	filter, err := ignore.New(ignore.Config{Hidden: true, NoRgignore: true, GitCase: true, Ceiling: cmp.Or(tx.ws.RootOf(path), tx.ws.Base())})
	return err == nil && filter.Ignores(path)
}

// LinkNote tells of the hard links that change along with the files in r. It is
// "" if there are none.
func (r Result) LinkNote(ws *workspace.Workspace) string {
	const maxNamed = 3
	var named []string
	files := 0
	for _, c := range r.Changes {
		if c.Links == 0 {
			continue
		}
		files++
		if files <= maxNamed {
			named = append(named, fmt.Sprintf("%s has %d hard links", ws.Display(c.Path), c.Links))
		}
	}
	if files == 0 {
		return ""
	}
	if files > maxNamed {
		named = append(named, fmt.Sprintf("several links lead to %d more of the files", files-maxNamed))
	}
	return strings.Join(named, "; ") + ". All links to a file change together."
}

// leadsThrough reports whether following the symlink at link comes to path, at
// the end or on the way. It needs tx.mu.
func (tx *Tx) leadsThrough(link, path string) (found bool) {
	watched := tx.ws.WithLinks(func(step string) (string, error) {
		found = found || step == path
		return tx.linkTargetLocked(step)
	})
	end, _ := watched.Resolve(link, workspace.Read) // The steps count even if it dangles or loops.
	return found || end == path
}
