package journal

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/store"
	"fsu/internal/sys"
)

// A session is the life of one [Journal]. From its first commit on, a server
// holds the lock on a file named after its session, so that one that starts
// later can tell whether it has ended.
type session struct {
	Token   string
	dir     string // of the files of all sessions
	started time.Time
	running []string // the tokens of the servers that were running then
	// TookBack says that recovery has taken back a change, and nothing has been done since.
	TookBack atomic.Bool

	mu      sync.Mutex
	file    *os.File
	changes []string // the ids of its commits but for undos, oldest first
}

func startSession(c Config) *session {
	s := &session{Token: store.NewToken(), dir: filepath.Join(c.StateDir, "sessions"), started: time.Now()}
	if c.Shell == nil {
		names, _ := disk.ReadNames(s.dir)
		s.running = slices.DeleteFunc(names, s.hasEnded)
	}
	return s
}

func (s *session) hasEnded(token string) bool {
	f, err := os.OpenFile(filepath.Join(s.dir, token), os.O_RDWR, 0)
	if err != nil {
		return disk.Absent(filepath.Join(s.dir, token))
	}
	err = sys.LockFile(f, false)
	_ = sys.UnlockAndClose(f)
	return err == nil
}

// announce makes the session's file, unless it has one, and deletes those of
// servers that were killed. It needs the commit lock.
func (s *session) announce() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		return nil
	}
	if err := os.MkdirAll(s.dir, disk.PrivateDir); err != nil {
		return err
	}
	names, _ := disk.ReadNames(s.dir)
	for _, token := range names {
		if s.hasEnded(token) {
			_ = os.Remove(filepath.Join(s.dir, token))
		}
	}
	f, err := os.OpenFile(filepath.Join(s.dir, s.Token), os.O_RDWR|os.O_CREATE, disk.PrivateRW)
	if err != nil {
		return err
	}
	// A server that is starting may hold the lock for a moment.
	if err := sys.LockFile(f, true); err != nil {
		f.Close()
		return err
	}
	s.file = f
	return nil
}

func (s *session) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = sys.UnlockAndClose(s.file)
		_ = os.Remove(s.file.Name()) // The next server to commit would.
		s.file = nil
	}
}

// committed notes a transaction of the session's.
func (s *session) committed(p *store.Plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.TookBack.Store(false)
	if !p.IsUndo() {
		s.changes = append(s.changes, p.ID)
	}
}

func (s *session) ChangeIDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.changes)
}

// Inherits reports whether r is by a server that ended before s started, as
// every record of format 1 is taken to be.
func (s *session) Inherits(r *store.Record) bool {
	p := r.Plan
	return r.Format == 1 || !p.Shell && p.Time.Before(s.started) && !slices.Contains(s.running, p.Session)
}
