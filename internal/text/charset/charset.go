// Package charset finds an encoding by name. It stands apart from package text
// so that only the programs that take a name link the tables.
package charset

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// Lookup returns the encoding with an IANA name or a WHATWG label, in any
// case. IANA comes first because WHATWG reads "latin1" as windows-1252.
// It returns nil for no name.
func Lookup(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	if enc, err := ianaindex.IANA.Encoding(name); err == nil && enc != nil {
		return enc, nil
	}
	if enc, err := htmlindex.Get(name); err == nil && enc != encoding.Replacement {
		return enc, nil
	}
	return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, latin1, windows-1252, shift_jis or utf-16le", name)
}
