package journal

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// Each temporary entry in the user's tree is noted in the record before it is
// made, but a sync for each would cost too much, so a power cut can lose notes.
// What is synced beforehand is where to look: the first note, which stands for
// its directory, and then ever higher directories below which the rest lie.

// tempPrefix starts the name of every temporary file of this transaction.
func (r *record) tempPrefix() string { return ".fsu-" + filepath.Base(r.dir) + "-" }

// IsTemp reports whether a base name is that of a transaction's temporary file
// or directory, which a search or replace should pass over.
func IsTemp(name string) bool {
	rest, ours := strings.CutPrefix(name, ".fsu-")
	if !ours {
		return false
	}
	token, number, _ := strings.Cut(strings.TrimSuffix(rest, asideSuffix), "-")
	return len(token) == tokenLength && strings.Trim(token, tokenAlphabet) == "" &&
		number != "" && strings.Trim(number, "0123456789") == ""
}

// newName returns an unused temporary name. The transaction must be open.
func (tx *Tx) newName() string {
	tx.names++
	return tx.record.tempPrefix() + strconv.Itoa(tx.names)
}

// newTemp returns a path for staging in dir, having noted it for recovery.
func (tx *Tx) newTemp(dir string) (string, error) {
	if err := tx.open(); err != nil {
		return "", err
	}
	r, temp := tx.record, filepath.Join(dir, tx.newName())
	if sys.HasBarriers && r.oneDrive {
		vol, err := tx.volumeOf(dir)
		r.oneDrive = err == nil && vol == tx.volume
	}
	if err := tx.noteTree(dir); err != nil {
		return "", err
	}
	if err := r.append(frame{Temp: rawPath(temp)}); err != nil {
		return "", err
	}
	switch {
	case r.synced == 0:
	case dir == parent(string(r.temps[0])) || r.below.holds(dir):
		return temp, nil
	default:
		if err := r.append(frame{Below: rawPath(tx.commonDir(dir, string(r.temps[len(r.temps)-2])))}); err != nil {
			return "", err
		}
	}
	return temp, r.sync(nil, 0)
}

// commonDir returns the lowest directory that holds both dir and other, or dir
// itself if that one is not ours to search.
func (tx *Tx) commonDir(dir, other string) string {
	for common := dir; common != parent(common) && tx.ws.Allows(common, workspace.Read); common = parent(common) {
		if workspace.Within(other, common) {
			return common
		}
	}
	return dir
}

// findStrays adds the temporary entries whose notes were lost. The transaction
// must have no plan, since nothing of the user's can bear such a name until then.
func (r *record) findStrays() {
	if len(r.temps) == 0 {
		return
	}
	first := parent(string(r.temps[0]))
	paths, _ := listDir(first) // What cannot be listed cannot be tidied.
	for i, name := range paths {
		paths[i] = filepath.Join(first, name)
	}
	for _, dir := range r.below.list {
		if !r.below.holds(parent(dir)) {
			_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
				if hidden(filepath.Base(path), r.tempPrefix()) {
					paths = append(paths, path)
				}
				return nil
			})
		}
	}
	for _, path := range paths {
		if hidden(filepath.Base(path), r.tempPrefix()) {
			r.temps = append(r.temps, rawPath(path))
		}
	}
	slices.Sort(r.temps)
	r.temps = slices.Compact(r.temps)
}

// own has what is staged at path deleted if the operation is taken back.
func (tx *Tx) own(path string) {
	tx.rewind = append(tx.rewind, func() { _ = removeTree(path) })
}

// tempPrefix starts the names that the overlay hides; "" if there are none.
func (tx *Tx) tempPrefix() string {
	if tx.record == nil {
		return ""
	}
	return tx.record.tempPrefix()
}
