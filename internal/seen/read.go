package seen

import (
	"bytes"
	"math"

	"fsu/edit"
	"fsu/internal/text"
)

// Uncounted is the total of a file that was not read to its end.
const Uncounted = math.MaxInt

// A Page is the part of a file that one read showed.
type Page struct {
	Version Version
	// First to Last are the lines shown to their end, from 1, out of Total.
	First, Last, Total int
	// Wanted is the last line asked for, if the server's own limit cut the read.
	Wanted int
	// InBytes says that the numbers count bytes and not lines.
	InBytes bool
}

// pages is how far the client has got in reading a file.
type pages struct {
	// The first so many lines or bytes of version have been shown, with no gap.
	version Version
	inBytes bool
	through int
	unread  Unread
}

// Unread is the part of a file that a read was asked for and had no room for.
type Unread struct {
	// First is 0 if there is none. The fields mean what they do in a [Page].
	First, Last, Total int
	InBytes            bool
}

// Read records a read that began at since. See [Files.ShowedLines].
func (f *Files) Read(path string, page Page, since Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.record(path)
	if r.written > since {
		return
	}
	r.text = page.Version
	f.noteContent(path, page.Version)
	r.showLines(page.Version)
	if r.pages.add(page) {
		r.whole = page.Version
	}
}

// add reports whether all of the page's version has now been shown.
func (p *pages) add(page Page) (complete bool) {
	if p.version != page.Version || p.inBytes != page.InBytes {
		p.version, p.inBytes, p.through = page.Version, page.InBytes, 0
	}
	if page.First <= p.through+1 {
		p.through = max(p.through, page.Last)
	}
	u := &p.unread
	if u.First > 0 && u.InBytes == page.InBytes && page.First <= u.First {
		u.First = max(u.First, page.Last+1)
	}
	complete = p.through >= page.Total
	switch {
	case complete:
		*u = Unread{}
	case page.Wanted > max(page.Last, p.through):
		*u = Unread{max(page.Last, p.through) + 1, page.Wanted, page.Total, page.InBytes}
	case u.First > min(u.Last, page.Total):
		*u = Unread{}
	}
	return complete
}

// MissingFrom reports whether content, which is to replace old, lacks most of
// the unread part. Both are text, unless the part is counted in bytes.
func (u Unread) MissingFrom(content, old []byte) bool {
	if u.First == 0 {
		return false
	}
	if u.InBytes {
		const sample = 64 // too long to be there by chance
		return !bytes.Contains(content, old[max(min(u.First-1, len(old)), len(old)-sample):])
	}
	// Edits since the read lie in the part that was shown, so they moved the rest.
	moved := 0
	if u.Total != Uncounted {
		moved = text.CountLines(old) - u.Total
	}
	// Each line of content accounts for one of old, so that a closing brace in the
	// part that was shown does not stand for one in the rest.
	spare := map[edit.Hash]int{}
	for line := range bytes.Lines(content) {
		spare[edit.Sum(bytes.TrimSpace(line))]++
	}
	number, unread, kept := -moved, 0, 0
	for line := range bytes.Lines(old) {
		number++
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		key := edit.Sum(line)
		found := min(spare[key], 1)
		if found > 0 {
			spare[key]--
		}
		if u.First <= number && number <= u.Last {
			unread, kept = unread+1, kept+found
		}
	}
	return 2*kept < unread
}
