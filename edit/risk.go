package edit

import "fmt"

// Impact measures a change. Bytes that merely move do not count.
type Impact struct {
	// Size is the length of the text before the change.
	Size int
	// Touched adds up, for each span, the longer of its old and new text.
	Touched int
	// Occurrences counts the spans.
	Occurrences int
}

// Add counts spans into i.
func (i *Impact) Add(spans []Span) {
	for _, s := range spans {
		i.Touched += max(s.End-s.Start, len(s.New))
	}
	i.Occurrences += len(spans)
}

// Percent returns the share of the text that was touched, at most 100. An empty
// text has nothing to lose, and gives 0.
func (i Impact) Percent() float64 {
	if i.Size == 0 {
		return 0
	}
	return min(100, 100*float64(i.Touched)/float64(i.Size))
}

// Risk says how carefully the result of a change should be checked.
type Risk int

// The levels of risk, in rising order.
const (
	RiskLow Risk = iota
	RiskMedium
	RiskHigh
	RiskCritical
)

func (r Risk) String() string { return [...]string{"LOW", "MEDIUM", "HIGH", "CRITICAL"}[r] }

// Thresholds says where the levels of risk begin: above a percentage of the
// bytes, or at a number of occurrences.
type Thresholds struct {
	MediumPercent, HighPercent         float64
	MediumOccurrences, HighOccurrences int
}

// DefaultThresholds returns the usual thresholds.
func DefaultThresholds() Thresholds {
	return Thresholds{MediumPercent: 20, HighPercent: 75, MediumOccurrences: 50, HighOccurrences: 100}
}

const criticalPercent = 90

// Assess returns the risk of a change.
func (t Thresholds) Assess(i Impact) Risk {
	switch percent := i.Percent(); {
	case percent >= criticalPercent:
		return RiskCritical
	case percent > t.HighPercent || i.Occurrences >= t.HighOccurrences:
		return RiskHigh
	case percent > t.MediumPercent || i.Occurrences >= t.MediumOccurrences:
		return RiskMedium
	}
	return RiskLow
}

// minRewriteBytes keeps the rewrite guard away from small files.
const minRewriteBytes = 500

// RewriteError reports a span that looks like a whole new file put in place of
// a small part of the old one, which would leave the rest of the old one
// behind. It takes three signs: the new text is over twice the old; over half
// of the file lies outside the span; and the new text is over 500 bytes and
// over half the size of the file.
type RewriteError struct {
	// Old, New and File are sizes in bytes.
	Old, New, File int
}

func (e *RewriteError) Error() string {
	return fmt.Sprintf("accidental rewrite blocked: %d bytes would replace only %d of the file's %d, and the rest would stay", e.New, e.Old, e.File)
}

// checkRewrite returns a [*RewriteError] if any span, in a text of size bytes,
// shows its signs.
func checkRewrite(size int, spans []Span) error {
	for _, s := range spans {
		was, now := s.End-s.Start, len(s.New)
		if now > 2*was && 2*(size-was) > size && now > minRewriteBytes && 2*now > size {
			return &RewriteError{Old: was, New: now, File: size}
		}
	}
	return nil
}
