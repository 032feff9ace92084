package store

import (
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"fsu/edit"
	"fsu/internal/sys"
)

// A Frame has one field set. They come in this order, but that a tree comes
// before whichever frame first names a path in it.
type Frame struct {
	Tree        TreeID        `json:"tree,omitzero"`
	Temp        RawPath       `json:"temp,omitzero"`  // about to be created in the user's tree
	Below       RawPath       `json:"below,omitzero"` // a directory below which more of them may lie
	Plan        *Plan         `json:"plan,omitzero"`
	Overwritten *Overwritten  `json:"overwritten,omitzero"`
	Renames     []Rename      `json:"renames,omitzero"`
	Rollback    RollbackCause `json:"rollback,omitzero"` // one has begun
	Commit      *Commit       `json:"commit,omitzero"`
}

// A TreeID identifies the directory at Path.
type TreeID struct {
	Path RawPath `json:"path"`
	sys.DirID
}

// A Plan says what a transaction does, for recovery and later for undo.
type Plan struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	Expires     time.Time `json:"expires"`
	Operation   string    `json:"operation"`
	Description string    `json:"description,omitzero"`
	Session     string    `json:"session"`
	Program     string    `json:"program"`
	PID         int       `json:"pid"`
	Shell       bool      `json:"shell,omitzero"` // made by a command, not by a server
	Reverts     Reversion `json:"reverts,omitzero"`
	Ops         []*Op     `json:"ops"`
	// Lone is only read. The first release set it on a plan of one write, and filed
	// such a transaction without a commit mark.
	Lone bool `json:"lone,omitzero"`
}

// A Reversion names what a transaction reverts.
type Reversion struct {
	ID   string `json:"id"`
	Ops  []int  `json:"ops,omitzero"`  // nil for all of them
	Redo bool   `json:"redo,omitzero"` // what it reverts is itself an undo
}

// IsUndo reports whether p takes back a change, as opposed to making or redoing one.
func (p *Plan) IsUndo() bool { return p.Reverts.ID != "" && !p.Reverts.Redo }

// An Overwritten says when a write in place ended, by the file's own clock.
type Overwritten struct {
	Slot int   `json:"slot"`
	Time int64 `json:"time"`
}

// A Rename is the one action by which entries are created, moved and removed.
type Rename struct {
	From  RawPath `json:"from"`
	To    RawPath `json:"to"`
	Inode uint64  `json:"inode"` // tells recovery whether it was done
	Role  Role    `json:"role,omitzero"`
	// Digest is what must be found at To: for RolePlace before taking it back,
	// and for RoleScrap before going on.
	Digest edit.Hash `json:"digest,omitzero"`
	Slot   int       `json:"slot,omitzero"`

	// These are not stored.
	Origin string `json:"-"` // where the entry is before any rename
	IsDir  bool   `json:"-"`
	Item   int    `json:"-"` // which item of its tree it is
}

// Role says what a rename is for. A plain move has none.
type Role string

// The roles of a rename.
const (
	RolePlace Role = "place" // brings something staged into the tree
	RoleKeep  Role = "keep"  // takes something of the user's to Slot
	RoleScrap Role = "scrap" // sets it aside, to be deleted after the commit
)

// ToOwnName reports whether only n can have put anything at its destination.
func (n Rename) ToOwnName() bool { return n.Role == RoleKeep || n.Role == RoleScrap }

// A RollbackCause says who began a rollback.
type RollbackCause string

// A commit rolls back after its own failure, and recovery after the death of its process.
const (
	ByFailure  RollbackCause = "failure"
	ByRecovery RollbackCause = "recovery"
)

// A Commit is the mark after which a transaction is never rolled back.
type Commit struct {
	Scraps []RawPath `json:"scraps,omitzero"`
	// Emptied lists directories that could not be renamed and were emptied
	// instead, deepest first. They are deleted if they are still empty.
	Emptied []RawPath `json:"hollow,omitzero"`
	// Salvaged, if set, replaces the plan's ops, as Outcome explains. Without one,
	// they keep the originals that a rollback could not return to their places.
	Salvaged []*Op `json:"salvaged,omitzero"`
	// Outcome and RecoveredAt say what recovery did, and when.
	Outcome     Outcome   `json:"outcome,omitzero"`
	RecoveredAt time.Time `json:"settled,omitzero"`
}

// RolledBack reports whether the plan was taken back.
func (c *Commit) RolledBack() bool { return c.Salvaged != nil && c.Outcome != LeftPartial }

// HoldsOriginals reports whether the entry keeps originals that a rollback could not return.
func (c *Commit) HoldsOriginals() bool { return c.Salvaged != nil && c.Outcome == "" }

// An Outcome is what recovery did with a transaction. The values are part of
// the store's format.
type Outcome string

// The outcomes of a recovery.
const (
	Finished    Outcome = "finished"    // every step had been done, so it stands
	RolledBack  Outcome = "rolled back" // its entry keeps the new contents
	LeftPartial Outcome = "partial"     // its files have been touched since, so its entry is the part that was done
	NotBegun    Outcome = "not begun"   // it had changed nothing, and has no entry
)

// A RawPath is a path that survives JSON: '%' and bytes that are not UTF-8 are
// written as %XX.
type RawPath string

// MarshalText escapes p.
func (p RawPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(strings.ReplaceAll(string(p), "%", "%25")), nil
	}
	var text []byte
	for _, c := range []byte(p) {
		if c == '%' || c >= utf8.RuneSelf {
			text = fmt.Appendf(text, "%%%02X", c)
		} else {
			text = append(text, c)
		}
	}
	return text, nil
}

// UnmarshalText reverses MarshalText.
func (p *RawPath) UnmarshalText(text []byte) error {
	s, err := url.PathUnescape(string(text))
	*p = RawPath(s)
	return err
}
