package edit

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// Hash identifies the bytes of a whole file. It detects accidents, such as a
// concurrent change; it is no defence against a crafted collision.
//
// Hashes are comparable with ==. The zero Hash stands for "none".
type Hash struct{ sum uint64 }

const hashDigits = 16

// Sum returns the hash of data.
func Sum(data []byte) Hash { return Hash{xxhash.Sum64(data)} }

// ParseHash is the inverse of [Hash.String].
func ParseHash(s string) (Hash, error) {
	sum, err := strconv.ParseUint(s, 16, 64)
	if err != nil || len(s) != hashDigits {
		return Hash{}, fmt.Errorf("%.40q is not a content hash: want %d hexadecimal digits", s, hashDigits)
	}
	return Hash{sum}, nil
}

// IsZero reports whether h is the zero Hash.
func (h Hash) IsZero() bool { return h == Hash{} }

// String returns h as 16 hexadecimal digits.
func (h Hash) String() string { return fmt.Sprintf("%0*x", hashDigits, h.sum) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) (err error) {
	*h, err = ParseHash(string(text))
	return err
}

// Hasher computes a [Hash] of everything written to it.
type Hasher struct{ state xxhash.Digest }

// NewHasher returns a Hasher of no bytes.
func NewHasher() *Hasher { return &Hasher{*xxhash.New()} }

// Write implements [io.Writer]. It never fails.
func (h *Hasher) Write(p []byte) (int, error) { return h.state.Write(p) }

// Sum returns the hash of the bytes written so far.
func (h *Hasher) Sum() Hash { return Hash{h.state.Sum64()} }

// Reset forgets the bytes written so far.
func (h *Hasher) Reset() { h.state.Reset() }
