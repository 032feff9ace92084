package tool

import (
	"strings"

	"fsu/edit/diff"
)

const (
	// A sample takes sampleRoom bytes, enough to judge a change by.
	sampleRoom = 8 << 10
	// Each file gets room for a few changed lines, or one pair of the longest, so
	// that a sample reaches many files.
	fileSampleRoom = 720
)

// A DiffSample shows the first changed lines of each of many files. Assigning an
// earlier copy to it takes back what was added since.
type DiffSample struct {
	Text string
	// Room is the most bytes in all, and FileRoom the most for one diff.
	Room, FileRoom int
	Format         diff.Format
	files          int
	Full, Cut      bool
}

// NewDiffSample returns an empty sample that takes a small part of the reply.
func (c *Call) NewDiffSample() DiffSample {
	return DiffSample{Room: min(sampleRoom, c.Budget()/4), FileRoom: fileSampleRoom, Format: diff.Summary}
}

// Add appends the start of the named file's diff, if there is room.
func (s *DiffSample) Add(name string, d *diff.Diff) {
	if s.Full || s.files == ListedFiles {
		s.Full, s.Cut = true, true
		return
	}
	shown := d.Format(s.Format, s.Room)
	if len(shown) > s.FileRoom {
		shown, s.Cut = d.Format(s.Format, s.FileRoom), true
	}
	shown = "--- " + name + "\n" + shown
	if len(s.Text)+len(shown) > s.Room {
		s.Full, s.Cut = true, true
		return
	}
	s.Text, s.files = s.Text+shown, s.files+1
}

// Show returns the sample, and after it the note if it leaves anything out.
func (s *DiffSample) Show(note string) string {
	if s.Cut {
		return s.Text + note
	}
	return strings.TrimSuffix(s.Text, "\n")
}

const (
	// ListedFiles is how many files the reply to a change lists.
	ListedFiles = 20
	// PreviewedFiles is how many a preview does.
	PreviewedFiles = 200
	// PreviewSpans is more replacements than the diff of a file has room for.
	PreviewSpans = 5000
	// MaxPreviewedSize is the largest file whose diff a preview shows. A diff
	// reads its file a second time, and whole.
	MaxPreviewedSize = 32 << 20
	// MaxShownSize is the same for the change itself.
	MaxShownSize = 1 << 20
)
