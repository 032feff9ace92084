// Package fileid tells open files apart, whatever paths lead to them.
package fileid

// An ID is the same for every name of a file. It can be a map's key.
type ID struct{ device, number uint64 }
