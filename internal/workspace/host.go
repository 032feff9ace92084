package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"runtime"
	"strings"
)

// A Host holds what is needed to convert between the spellings of a path.
type Host struct {
	Windows bool   // native paths are Windows paths
	Home    string // what ~ stands for
	Mounts  string // the directory in which WSL mounts drives, normally /mnt
	Distro  string // the WSL distribution; "" when unknown
}

// ThisHost describes the running system. Drive mounts come from /etc/wsl.conf,
// or from the file that $FSU_WSL_CONF names.
func ThisHost() Host {
	home, _ := os.UserHomeDir() // Native reports its absence when it matters.
	conf, _ := os.ReadFile(cmp.Or(os.Getenv("FSU_WSL_CONF"), "/etc/wsl.conf"))
	return Host{
		Windows: runtime.GOOS == "windows",
		Home:    home,
		Mounts:  automountRoot(string(conf)),
		Distro:  os.Getenv("WSL_DISTRO_NAME"),
	}
}

// automountRoot returns the root setting in the [automount] section of a wsl.conf.
func automountRoot(conf string) string {
	root, section := "/mnt", ""
	for line := range strings.Lines(strings.TrimPrefix(conf, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		key, value, isSetting := strings.Cut(line, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.Trim(strings.TrimSpace(value), `"`)
		switch {
		case strings.HasPrefix(key, "["):
			section = key
		case isSetting && section == "[automount]" && key == "root" && path.IsAbs(value):
			root = path.Clean(value)
		}
	}
	return root
}

// Native converts a name that starts with ~, is a file: URL, or is spelled for
// the other side of WSL. Any other name is returned as it is.
func (h Host) Native(name string) (string, error) {
	if hasPrefixFold(name, "file:/") {
		var err error
		if name, err = fromFileURL(name); err != nil {
			return "", err
		}
	}
	switch {
	case strings.ContainsRune(name, 0):
		return "", errors.New("the path holds a NUL byte")
	case name == "~" || strings.HasPrefix(name, "~/") || h.Windows && strings.HasPrefix(name, `~\`):
		if h.Home == "" {
			return "", errors.New("~ has no meaning, because the home directory is not set")
		}
		return h.Home + name[1:], nil
	case h.Windows && strings.HasPrefix(name, `\\?\`) && hasDrive(name[4:]):
		return name[4:], nil
	case h.Windows:
		return h.ToWindows(name)
	}
	return h.ToPOSIX(name)
}

func fromFileURL(name string) (string, error) {
	// Not url.Parse: clients leave '#' and '?' in file names unescaped.
	rest, err := url.PathUnescape(name[len("file:"):])
	if err != nil {
		return "", fmt.Errorf("bad file URL: %w", err)
	}
	if authority, ok := strings.CutPrefix(rest, "//"); ok {
		switch host, tail, _ := strings.Cut(authority, "/"); {
		case host == "" || strings.EqualFold(host, "localhost"):
			rest = "/" + tail
		case hasDrive(authority):
			return authority, nil
		default:
			return `\\` + backslashed(authority), nil
		}
	}
	if hasDrive(rest[1:]) {
		return rest[1:], nil
	}
	return rest, nil
}

// ToPOSIX spells an absolute Windows path as WSL sees it. Any other name is
// returned as it is.
func (h Host) ToPOSIX(name string) (string, error) {
	win := strings.TrimPrefix(name, `\\?\`)
	if hasDrive(win) {
		return path.Join(h.Mounts, strings.ToLower(win[:1])) + slashed(win[2:]), nil
	}
	for _, server := range []string{"//wsl$/", "//wsl.localhost/"} {
		if !hasPrefixFold(slashed(name), server) {
			continue
		}
		distro, rest, _ := strings.Cut(slashed(name)[len(server):], "/")
		if h.Distro != "" && !strings.EqualFold(distro, h.Distro) {
			return "", fmt.Errorf("the path is in the WSL distribution %q, and this is %q", distro, h.Distro)
		}
		return "/" + strings.TrimLeft(rest, "/"), nil
	}
	if strings.HasPrefix(name, `\\`) {
		return "", errors.New("a network path has no meaning here; give the place where it is mounted")
	}
	return name, nil
}

// ToWindows spells an absolute POSIX path as Windows sees it. Any other name
// is returned as it is.
func (h Host) ToWindows(name string) (string, error) {
	if !strings.HasPrefix(name, "/") || strings.HasPrefix(name, "//") {
		return name, nil
	}
	if rest, ok := strings.CutPrefix(name, strings.TrimSuffix(h.Mounts, "/")+"/"); ok {
		if drive, tail, _ := strings.Cut(rest, "/"); len(drive) == 1 && isLetter(drive[0]) {
			return strings.ToUpper(drive) + `:\` + backslashed(tail), nil
		}
	}
	if h.Distro == "" {
		return "", errors.New("the path is on no Windows drive, and WSL_DISTRO_NAME does not say which distribution holds it")
	}
	return `\\wsl.localhost\` + h.Distro + backslashed(name), nil
}

// hasDrive reports whether s is an absolute path with a drive letter.
func hasDrive(s string) bool {
	return len(s) >= 2 && isLetter(s[0]) && s[1] == ':' && (len(s) == 2 || isSlash(rune(s[2])))
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func slashed(s string) string     { return strings.ReplaceAll(s, `\`, "/") }
func backslashed(s string) string { return strings.ReplaceAll(s, "/", `\`) }
