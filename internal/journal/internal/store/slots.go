package store

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/workspace"
)

// SlotPath is where the transaction in dir keeps the thing numbered slot.
func SlotPath(dir string, slot int) string { return filepath.Join(dir, strconv.Itoa(slot)) }

// KeptPath is where it keeps the old content of a file that it wrote in place.
func KeptPath(dir string, slot int) string { return SlotPath(dir, slot) + ".kept" }

// StagedPath holds a write's new content and, after an exchange, the old.
func (r *Record) StagedPath(o *Op) string {
	return cmp.Or(string(o.Temp), SlotPath(r.Dir, o.Slot))
}

// BackupPath holds the old content of a committed write.
func (r *Record) BackupPath(o *Op) string {
	if kept := KeptPath(r.Dir, o.Slot); disk.Exists(kept) {
		return kept
	}
	return SlotPath(r.Dir, o.Slot)
}

// ErrBackupDamaged says that the old content of a file cannot be had.
var ErrBackupDamaged = errors.New("its backup is damaged: it is missing, or no longer matches its hash")

// CopyBackup writes the content that the write o replaced, and verifies it.
func (r *Record) CopyBackup(o *Op, w io.Writer) error {
	sum, err := disk.Content{Path: r.BackupPath(o)}.CopyTo(w)
	if workspace.IsMissing(err) || err == nil && sum != o.Old {
		return ErrBackupDamaged
	}
	return err
}

// RemovedPath returns where the entry that the op o of r removed is kept.
func (r *Record) RemovedPath(o *Op) string {
	return cmp.Or(r.Store().TrashPath(o.Item), SlotPath(r.Dir, o.Slot))
}

// TempPrefix starts the name of every temporary file of this transaction.
func (r *Record) TempPrefix() string { return ".fsu-" + filepath.Base(r.Dir) + "-" }

// IsTemp reports whether a base name is that of a transaction's temporary file
// or directory, which a search or replace should pass over.
func IsTemp(name string) bool {
	rest, ours := strings.CutPrefix(name, ".fsu-")
	if !ours {
		return false
	}
	token, number, _ := strings.Cut(strings.TrimSuffix(rest, disk.AsideSuffix), "-")
	return len(token) == tokenLength && strings.Trim(token, tokenAlphabet) == "" &&
		number != "" && strings.Trim(number, "0123456789") == ""
}
