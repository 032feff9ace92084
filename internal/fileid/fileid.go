// Package fileid tells open files apart, whatever paths lead to them, and knows
// how many may be open at once.
package fileid

// An ID is the same for every name of a file. It can be a map's key.
type ID struct{ device, number uint64 }

// Workers lowers a number of workers to what the limit on open files allows.
// Each may hold four, and as many are left to the rest of the process.
func Workers(wanted int) int { return max(1, min(wanted, openLimit()/8)) }
