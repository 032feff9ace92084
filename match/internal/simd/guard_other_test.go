//go:build !unix

package simd

import "testing"

// Here the page has no guards, so only the answers are checked.
func guardedPage(*testing.T) []byte { return make([]byte, 4096) }
