// Package store is the format in which transactions are kept on disk: the areas
// of a store, and the record that says what one transaction does. What an earlier
// release wrote must stay readable; docs/safety.md describes the format.
package store

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fsu/internal/journal/internal/disk"
)

// A Store is a directory with one subdirectory per transaction, which holds its
// record and, in numbered slots, what it displaced. A transaction's directory
// moves from one area of the store to the next by a single rename.
type Store string

// The areas of a store.
const (
	AreaActive  = "active"  // running, or left by a process that died
	AreaEntries = "entries" // committed
	AreaTrash   = "trash"   // committed, and put something in the trash
	AreaErased  = "erased"  // expired or cleaned up, but for the record, which shows an undo the gap
	AreaExpired = "expired" // being deleted
)

// Names of files in a transaction's directory, and in the store's.
const (
	RecordName = "record"
	// ForgottenName is the file that stands for the erased entries whose records are gone too.
	ForgottenName = "forgotten"
)

// In returns the store that is kept in dir.
func In(dir string) Store { return Store(filepath.Join(dir, "journal")) }

// Path returns a path inside the store.
func (s Store) Path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

// Find returns the directory of the entry with the given id, or "".
func (s Store) Find(id string) string {
	if !ValidID(id) {
		return ""
	}
	for _, area := range []string{AreaEntries, AreaTrash} {
		if dir := s.Path(area, id); disk.Exists(dir) {
			return dir
		}
	}
	return ""
}

// List returns the directories of the entries in the given areas, newest first.
func (s Store) List(areas ...string) ([]string, error) {
	var dirs []string
	for _, area := range areas {
		dir := s.Path(area)
		names, err := disk.ReadNames(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if ValidID(name) {
				dirs = append(dirs, filepath.Join(dir, name))
			}
		}
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return strings.Compare(b[len(b)-IdLength:], a[len(a)-IdLength:])
	})
	return dirs, nil
}

// ForgottenUpTo returns the id of the newest entry of which no trace is left, or "".
func (s Store) ForgottenUpTo() string {
	id, _ := os.ReadFile(s.Path(ForgottenName))
	return string(id)
}

// A token is 60 random bits that are fit for a file name.
const (
	tokenLength   = 12
	tokenAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" // that of rand.Text
)

// NewToken returns a random token.
func NewToken() string { return rand.Text()[:tokenLength] }

// An id is the UTC time to the second, then its nanoseconds and 32 random bits
// in hexadecimal. Ids sort in the order of their commits.
const (
	IdTime   = "20060102-150405-"
	IdLength = len(IdTime) + 16
)

// ParseID returns the time in an id.
func ParseID(id string) (time.Time, bool) {
	if !ValidID(id) {
		return time.Time{}, false
	}
	second, err := time.Parse(IdTime, id[:len(IdTime)])
	nanos, _ := strconv.ParseUint(id[len(IdTime):][:8], 16, 32)
	return second.Add(time.Duration(nanos)), err == nil
}

// ValidID reports whether id has the form of one, and so is safe as a file name.
func ValidID(id string) bool {
	return len(id) == IdLength && id[len(IdTime)-1] == '-' && strings.Trim(id, "0123456789abcdef-") == ""
}

// A trash id is this prefix, the id of an entry and, but for the first, a slot.
const trashPrefix = "sd-"

// TrashID returns the id of the trash item that o, an op of the given entry, is about.
func (o *Op) TrashID(entry string) string {
	switch {
	case o.Item != "":
		return o.Item
	case o.Slot == 1:
		return trashPrefix + entry
	}
	return trashPrefix + entry + "-" + strconv.Itoa(o.Slot)
}

// ParseTrashID reverses [Op.TrashID].
func ParseTrashID(id string) (entry string, slot int, ok bool) {
	rest, ok := strings.CutPrefix(id, trashPrefix)
	if !ok || len(rest) < IdLength {
		return "", 0, false
	}
	if len(rest) == IdLength {
		return rest, 1, true
	}
	slot, err := strconv.Atoi(rest[IdLength+1:])
	return rest[:IdLength], slot, err == nil && slot > 1
}

// TrashPath returns the place of a trash item, whether or not it is there now,
// or "" if its entry is gone.
func (s Store) TrashPath(id string) string {
	if entry, slot, ok := ParseTrashID(id); ok {
		if dir := s.Find(entry); dir != "" {
			return SlotPath(dir, slot)
		}
	}
	return ""
}
