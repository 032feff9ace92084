package tool

import "fsu/match/code"

// KindOf says what sort of thing a definition is.
func KindOf(d code.Entry) string {
	if d.Prototype {
		return d.Kind.String() + " declaration"
	}
	return d.Kind.String()
}
