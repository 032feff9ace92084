package edit

import "fmt"

// OCCMode says what to do when a file has changed since the caller last saw it
// and the caller named no hash: optimistic concurrency control by default.
type OCCMode string

// The modes. The zero OCCMode acts as OCCWarn.
const (
	OCCOff   OCCMode = "off"
	OCCWarn  OCCMode = "warn"
	OCCBlock OCCMode = "block"
)

// StaleError reports that a file is not the one that a change was meant for.
type StaleError struct{ Want, Got Hash }

func (e *StaleError) Error() string {
	return fmt.Sprintf("stale edit: file content changed since read (its hash was %s and is now %s)", e.Want, e.Got)
}

// Check compares a file's current hash with the one that the caller expects or,
// if that is zero, with the baseline: the hash that it last saw, if any. A
// mismatch is a [*StaleError], except against the baseline under [OCCWarn],
// where warn is set instead.
func (m OCCMode) Check(current, expected, baseline Hash) (warn bool, err error) {
	switch {
	case !expected.IsZero() && expected != current:
		return false, &StaleError{expected, current}
	case !expected.IsZero(), m == OCCOff, baseline.IsZero(), baseline == current:
		return false, nil
	case m == OCCBlock:
		return false, &StaleError{baseline, current}
	}
	return true, nil
}
