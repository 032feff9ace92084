package journal

import "strings"

// IsTemp reports whether a base name is one that some transaction gives to a
// temporary entry beside the user's files.
func IsTemp(name string) bool {
	rest, ok := strings.CutPrefix(name, ".fsu-")
	if !ok {
		return false
	}
	token, number, _ := strings.Cut(strings.TrimPrefix(rest, "moving-"), "-")
	return len(token) == len(newToken()) && strings.Trim(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "" &&
		number != "" && strings.Trim(number, "0123456789") == ""
}
