// Package wsl pairs paths on the two sides of the Windows Subsystem for Linux,
// and copies between them through the journal.
package wsl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/workspace"
)

// A Layout says which path on one side stands for which on the other. Its
// fields are spelled as WSL sees them; its methods take and give native paths.
type Layout struct {
	Host workspace.Host
	// Home is the user's directory in WSL, and Profile that on Windows.
	// Profile is empty if it was not found.
	Home, Profile string
}

// Detect finds the layout of the running system.
func Detect(host workspace.Host) Layout {
	l := Layout{Host: host}
	if host.Windows {
		l.Profile, _ = host.ToPOSIX(host.Home) // A profile on no drive is not found.
		l.Home = "/home/" + strings.ToLower(path.Base(l.Profile))
		return l
	}
	l.Home = realOr(host.Home)
	l.Host.Mounts = realOr(host.Mounts)
	if profile, err := host.ToPOSIX(os.Getenv("USERPROFILE")); err == nil && l.onDrive(realOr(profile)) {
		l.Profile = realOr(profile)
	} else if user := l.windowsUser(); user != "" {
		l.Profile = path.Join(l.users(), user)
	}
	return l
}

func realOr(name string) string {
	if real, err := workspace.Real(name); err == nil && name != "" {
		return real
	}
	return name
}

func (l Layout) users() string { return path.Join(l.Host.Mounts, "c", "Users") }

// windowsUser returns $WSLUSER, the profile named as the Linux user is, or the only one.
func (l Layout) windowsUser() string {
	if user := os.Getenv("WSLUSER"); user != "" {
		return user
	}
	entries, _ := os.ReadDir(l.users()) // Without a drive there is no profile.
	var people []string
	for _, e := range entries {
		name := strings.ToLower(e.Name())
		if name == strings.ToLower(os.Getenv("USER")) || name == strings.ToLower(path.Base(l.Home)) {
			return e.Name()
		}
		if e.IsDir() && !strings.HasPrefix(name, "default") && !slices.Contains([]string{"public", "all users", "wsiaccount"}, name) {
			people = append(people, e.Name())
		}
	}
	if len(people) == 1 {
		return people[0]
	}
	return ""
}

// System names the side that this process runs on: Windows, WSL or neither.
func (l Layout) System() string {
	if l.Host.Windows {
		return "Windows"
	}
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease") // Only Linux has it.
	_, noDrive := os.Stat(path.Join(l.Host.Mounts, "c"))
	if l.Host.Distro != "" || noDrive == nil || strings.Contains(strings.ToLower(string(kernel)), "microsoft") {
		return "WSL"
	}
	return "not WSL"
}

func (l Layout) onDrive(posix string) bool {
	rest, ok := below(posix, l.Host.Mounts)
	drive, _, _ := strings.Cut(rest, "/")
	return ok && len(drive) == 1
}

// OnWindows reports whether a path lies on a Windows drive.
func (l Layout) OnWindows(native string) bool {
	posix, err := l.Host.ToPOSIX(native)
	return err == nil && l.onDrive(posix)
}

// below returns the part of name that lies below dir.
func below(name, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
	return strings.TrimSuffix(rest, "/"), ok && dir != ""
}

// A Pair is one place on both sides.
type Pair struct{ WSL, Windows string }

// Counterpart returns the path on the other side that stands for a real path.
func (l Layout) Counterpart(native string) (string, error) {
	if l.Profile == "" {
		return "", errors.New("no Windows profile was found; set WSLUSER to the Windows user's name, or give both paths")
	}
	posix, err := l.Host.ToPOSIX(native)
	if err != nil {
		return "", err
	}
	home := Pair{l.Home, l.Profile}
	temp := Pair{"/tmp", l.Profile + "/AppData/Local/Temp"}
	other := Pair{"/", l.Profile + "/.wsl"}
	if l.onDrive(posix) {
		for _, p := range []Pair{temp, other, home} {
			if rest, ok := below(posix, p.Windows); ok {
				return l.Host.Native(path.Join(p.WSL, rest))
			}
		}
		return "", fmt.Errorf("it lies outside the Windows profile %s, so no path in WSL stands for it; give both paths", l.Profile)
	}
	p := other
	if _, ok := below(posix, home.WSL); ok {
		p = home
	} else if _, ok := below(posix, temp.WSL); ok {
		p = temp
	}
	rest, _ := below(posix, p.WSL)
	return l.Host.Native(path.Join(p.Windows, rest))
}

// Workspaces returns the pairs that a sync with no path covers, as far as ws
// allows both ends: ~/claude, ~/projects and /tmp/claude, and each allowed
// directory in WSL whose counterpart is allowed, short of the home directory.
func (l Layout) Workspaces(ws *workspace.Workspace) (pairs []Pair) {
	home, _ := l.Host.Native(l.Home) // On failure, nothing lies in it.
	temp, _ := l.Host.Native("/tmp")
	candidates := []string{filepath.Join(home, "claude"), filepath.Join(home, "projects"), filepath.Join(temp, "claude")}
	for _, root := range ws.Roots() {
		dir := root.Path
		if l.OnWindows(dir) {
			dir, _ = l.Counterpart(dir)
		}
		if dir != "" && !workspace.Within(home, dir) && dir != temp {
			candidates = append(candidates, dir)
		}
	}
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for _, dir := range candidates {
		other, err := l.Counterpart(dir)
		covered := slices.ContainsFunc(pairs, func(p Pair) bool { return workspace.Within(dir, p.WSL) })
		if err == nil && !covered && ws.Allows(dir, workspace.Read) && ws.Allows(other, workspace.Read) {
			pairs = append(pairs, Pair{dir, other})
		}
	}
	return pairs
}
