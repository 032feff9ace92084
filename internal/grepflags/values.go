package grepflags

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func add[T any](list *[]T, value T) error {
	*list = append(*list, value)
	return nil
}

func store[T any](dst *T, value T) error {
	*dst = value
	return nil
}

// maxNumber is used in place of any larger count. It is beyond any real count, and leaves
// room to add to it.
const maxNumber = math.MaxInt >> 2

func parseNumber(dst *int, value string) error {
	n, err := strconv.ParseUint(strings.TrimPrefix(value, "+"), 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s is too large", value)
	} else if err != nil {
		return fmt.Errorf("%q is not a whole number of zero or more", value)
	}
	*dst = int(min(n, maxNumber))
	return nil
}

// parseSize reads a number of bytes with an optional K, M or G, each a power of 1024.
func parseSize[T int | int64](dst *T, value string) error {
	digits := strings.TrimRight(value, "KMG")
	suffix, shift := value[len(digits):], 0
	if suffix != "" {
		shift = 10 * (1 + strings.Index("KMG", suffix))
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if len(suffix) > 1 || errors.Is(err, strconv.ErrSyntax) {
		return fmt.Errorf("%q is not a size: give digits, then K, M or G if you like", value)
	} else if err != nil || n > math.MaxUint64>>shift {
		return fmt.Errorf("%s is too large", value)
	}
	*dst = T(min(n<<shift, maxNumber))
	return nil
}

// parseLimit reads a size for match.Options, where zero would mean the default.
func parseLimit(dst *int, value string) error {
	err := parseSize(dst, value)
	*dst = max(*dst, 1)
	return err
}

// fresh points dst at a new value, and returns that pointer.
func fresh[T any](dst **T) *T {
	*dst = new(T)
	return *dst
}

// unescape expands \t, \n, \r, \0, \\ and \xNN. Any other backslash stays.
func unescape(s string) string {
	var out []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) {
			if k := strings.IndexByte(`tnr0\`, s[i+1]); k >= 0 {
				c, i = "\t\n\r\x00\\"[k], i+1
			} else if s[i+1] == 'x' && i+4 <= len(s) {
				if n, err := strconv.ParseUint(s[i+2:i+4], 16, 8); err == nil {
					c, i = byte(n), i+3
				}
			}
		}
		out = append(out, c)
	}
	return string(out)
}
