// Package fileid tells open files apart, whatever paths lead to them.
package fileid

import (
	"os"

	"fsu/internal/sys"
)

// An ID is the same for every name of a file.
type ID = sys.FileID

// Of returns the identity and the size of an open file.
func Of(f *os.File) (ID, int64, error) { return sys.IdentifyOpen(f) }
