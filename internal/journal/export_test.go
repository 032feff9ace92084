package journal

import (
	"os"

	"fsu/internal/journal/internal/store"
)

var (
	ErrIntoItself = errIntoItself
	ErrOntoTarget = errOntoTarget
	ErrLockHeld   = errLockHeld
)

func (j *Journal) Settings() *Config { return &j.config }
func (j *Journal) Prepare() error    { return j.prepare() }
func (j *Journal) Active() []string  { return j.active() }
func (tx *Tx) Record() *store.Record { return tx.staging.record }

func (tx *Tx) LinkTarget(path string) (string, error) { return tx.linkTarget(path) }

// Holder returns the name that a waiter for the lock would be given.
func (j *Journal) Holder() (string, error) {
	f, err := os.Open(lockPath(j.config.StateDir))
	if err != nil {
		return "", err
	}
	defer f.Close()
	return (&commitLock{file: f}).holder(), nil
}

// ApplyWrites begins the commit, and stops after its first n writes.
func (tx *Tx) ApplyWrites(n int) error {
	c, err := tx.prepare(tx.planner.ops)
	if err != nil {
		return err
	}
	return c.applyWrites(store.WritesOf(tx.planner.ops)[:n])
}

// Apply does the commit up to and including its mark.
func (tx *Tx) Apply() error {
	c, err := tx.prepare(tx.planner.ops)
	if err != nil {
		return err
	}
	return c.apply()
}

// Die lets go of the transaction as the death of its process would.
func (tx *Tx) Die() {
	tx.finished = true
	tx.finish()
}
