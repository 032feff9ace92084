package tools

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

// A diffSample shows the first changed lines of each of many files. Assigning an
// earlier copy to it takes back what was added since.
type diffSample struct {
	text string
	// room is the most bytes in all, and fileRoom the most for one diff.
	room, fileRoom int
	format         diff.Format
	files          int
	full, cut      bool
}

func (c *call) newDiffSample() diffSample {
	return diffSample{room: min(sampleRoom, c.budget()/4), fileRoom: fileSampleRoom, format: diff.Summary}
}

func (s *diffSample) add(name string, d *diff.Diff) {
	if s.full = s.full || s.files == listedFiles; s.full {
		s.cut = true
		return
	}
	shown := d.Format(s.format, s.room)
	if len(shown) > s.fileRoom {
		shown, s.cut = d.Format(s.format, s.fileRoom), true
	}
	shown = "--- " + name + "\n" + shown
	if len(s.text)+len(shown) > s.room {
		s.full, s.cut = true, true
		return
	}
	s.text, s.files = s.text+shown, s.files+1
}

// show returns the sample, and after it the note if it leaves anything out.
func (s *diffSample) show(note string) string {
	if s.cut {
		return s.text + note
	}
	return strings.TrimSuffix(s.text, "\n")
}
