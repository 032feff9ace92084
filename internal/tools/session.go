// Package tools holds the table of tools that fsu-mcp serves. It knows nothing of
// MCP: a [Session] takes a tool's name and JSON arguments and gives back a reply.
// The tools are in the packages below it, and package tool says how to add one.
package tools

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"fsu/internal/core"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

// A Session is the state of one server, which has one client.
type Session struct {
	settings tool.Settings
	tools    []*tool.Tool
	started  time.Time
	usage    map[string]*usage
	// workspace is replaced when the client's roots change.
	workspace atomic.Pointer[workspace.Workspace]
	// artifact is the text that server_info holds, if any.
	artifact atomic.Pointer[string]

	core *core.Core
	// ready is closed when calls no longer wait for recovery.
	ready      <-chan struct{}
	recoveries recoveryNotes
}

// NewSession checks the settings and returns a session. It does no work that
// grows with the size of a directory. The caller must call Close.
func NewSession(settings tool.Settings) (*Session, error) {
	s := &Session{settings: settings, started: time.Now(), usage: map[string]*usage{}}
	switch settings.Toolset {
	case "ultra":
		s.tools = s.ultraTools()
	case "ubi":
		s.tools = ubiTools()
	case "all":
		s.tools = append(s.ultraTools(), ubiTools()...)
	default:
		return nil, fmt.Errorf("the set of tools %q is not one of ultra, ubi, all", settings.Toolset)
	}
	for _, t := range s.tools {
		s.usage[t.Name] = new(usage)
	}
	var err error
	s.core, err = core.Open(settings.Config, s.noteRecovery)
	if err != nil {
		return nil, err
	}
	if err := s.confine(nil); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.ready = s.core.StartRecovery(s.workspace.Load())
	return s, nil
}

// Close releases what the session holds. No call may be running.
func (s *Session) Close() error { return s.core.Close() }

// Tools returns the tools that the session serves.
func (s *Session) Tools() []*tool.Tool { return s.tools }

// WantsRoots reports whether no directory is configured, so that the client's
// roots decide what may be read.
func (s *Session) WantsRoots() bool { return len(s.settings.Dirs)+len(s.settings.ReadOnly) == 0 }

// SetRoots makes the client's roots, which are file: URLs, readable in place
// of the previous ones. It does nothing if any directory is configured.
func (s *Session) SetRoots(urls []string) {
	if !s.WantsRoots() {
		return
	}
	var roots []string
	for _, url := range urls {
		if _, err := workspace.New(workspace.Config{ReadOnly: []string{url}}); err != nil {
			s.settings.Log.Warn("ignoring a root of the client", "error", err)
			continue
		}
		roots = append(roots, url)
	}
	if err := s.confine(roots); err != nil {
		s.settings.Log.Error("cannot use the client's roots", "error", err)
	}
}

// confine sets the workspace from the settings and the client's roots.
func (s *Session) confine(clientRoots []string) error {
	config := workspace.Config{Dirs: s.settings.Dirs, ReadOnly: s.settings.ReadOnly, Deny: s.settings.Deny, Private: s.core.StorePaths()}
	for _, dir := range []string{s.settings.StateDir, s.settings.CacheDir, s.settings.BackupDir, s.settings.LogDir} {
		if dir != "" {
			config.Private = append(config.Private, dir)
		}
	}
	if s.WantsRoots() {
		config.ReadOnly = clientRoots
		if len(clientRoots) == 0 {
			config.ReadOnly = workingProject()
		}
	}
	ws, err := workspace.New(config)
	if err != nil {
		return err
	}
	s.workspace.Store(ws)
	s.core.Indexes.Follow(ws)
	return nil
}

// workingProject returns the working directory, unless it is the home directory
// or above it: desktop clients start servers there without meaning to share it.
func workingProject() []string {
	dir, err := workspace.Real(".")
	if err != nil || core.HoldsHome(dir) {
		return nil
	}
	return []string{dir}
}
