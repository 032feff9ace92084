package core

import (
	"errors"

	"fsu/match/code"
)

// Structure says how a pattern follows the structure of source code.
type Structure struct {
	// In is the name of a [code.Place].
	In string
	// Structural makes the pattern code with holes.
	Structural bool
}

// CodeFilter returns the filter for a pattern.
func (s Structure) CodeFilter(pattern string, ignoreCase bool) (filter code.Filter, err error) {
	filter.In, err = code.ParsePlace(s.In)
	if err != nil || !s.Structural {
		return filter, err
	}
	if ignoreCase {
		return filter, errors.New("a structural pattern cannot ignore case")
	}
	filter.Pattern, err = code.Compile(pattern)
	if err != nil {
		return filter, err
	}
	return filter, filter.Check()
}
