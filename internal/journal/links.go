package journal

import (
	"cmp"
	"fmt"
	"strings"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/workspace"
	"fsu/scan/ignore"
)

// keyForWrite returns the file that a write to it changes. Hard links change
// together, but an ignored one is detached: package managers link such paths to
// a store that other projects share.
func (tx *Tx) keyForWrite(it overlay.Item, keepLinks bool) (key overlay.FileKey, detach bool) {
	shared, own := overlay.KeyOf(it), overlay.FileKey{Path: it.Origin}
	switch {
	case shared == own:
		return own, false
	case tx.hasWritten(own):
		return own, true
	case keepLinks || tx.hasWritten(shared) || !Detaches(tx.ws, it.Origin):
		return shared, false
	}
	return own, true
}

// Detaches reports whether a write to the hard link at path gives it a copy of its own.
func Detaches(ws *workspace.Workspace, path string) bool {
	// pnpm and Bun link to their stores in a project with no ignore file too.
	if strings.Contains(path, disk.Separator+"node_modules"+disk.Separator) {
		return true
	}
	filter, err := ignore.New(ignore.Config{Hidden: true, NoRgignore: true, GitCase: true, Ceiling: cmp.Or(ws.RootOf(path), ws.Base())})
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
