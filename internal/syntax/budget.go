package syntax

// A Budget bounds the checks of a change to many files. It counts bytes by their
// cost and not time, so that the same change always gets the same reply.
type Budget struct {
	// Limit is the most that may be spent.
	Limit int
	// Skipped holds the names of the files that did not fit.
	Skipped []string

	spent int
}

const (
	// TreeLimit is about 10 ms of one core, which pass while a replace waits for the disk.
	TreeLimit = 1 << 20
	// ListLimit is about two seconds of one core. It is for files that were picked one by one,
	// and admits the largest file of Go.
	ListLimit = 192 << 20
)

// Admit reports whether a file is to be checked, and if so pays for that.
func (b *Budget) Admit(name string, size int) bool {
	// Setting up for a file costs about as much as this many of its bytes.
	const overhead = 1 << 10
	c := checkerFor(name, 0)
	cost := c.weight * (size + overhead)
	switch {
	case c.check == nil:
		return false
	case size > MaxSize || b.spent+cost > b.Limit:
		b.Skipped = append(b.Skipped, name)
		return false
	}
	b.spent += cost
	return true
}
