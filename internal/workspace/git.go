package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// InGitDir reports whether some file system would take a component of path for ".git".
func InGitDir(path string) bool {
	for name := range strings.FieldsFuncSeq(path, isSlash) {
		if isDotGit(name) {
			return true
		}
	}
	return false
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

// isDotGit knows the spellings that git itself guards against: any case, the
// code points that HFS+ ignores, and NTFS's short name, streams and trailing
// dots and spaces.
func isDotGit(name string) bool {
	if c := name[0]; c != '.' && c != 'g' && c != 'G' && c < utf8.RuneSelf {
		return false
	}
	name = strings.Map(func(r rune) rune {
		if ignoredByHFS(r) {
			return -1
		}
		return r
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}

// gitFiles lists what git trusts but is not under a ".git": the user's and the
// system's configuration, and the repository to which a root's .git points.
func gitFiles(roots []Root) []string {
	files := []string{os.Getenv("GIT_CONFIG_GLOBAL"), os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"}
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config", "git"))
	}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		files = append(files, filepath.Join(config, "git"))
	}
	for _, r := range roots {
		dotGit := filepath.Join(r.Path, ".git")
		files = append(files, dotGit, gitDirNamedBy(dotGit))
	}
	return files
}

// maxGitFile is the largest .git file that git follows.
const maxGitFile = 1 << 20

// gitDirNamedBy returns the directory named by a .git that is a file, or "".
func gitDirNamedBy(dotGit string) string { return dirNamedBy(dotGit, "gitdir: ") }

// dirNamedBy returns the directory that follows prefix in one of git's files, or "".
func dirNamedBy(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxGitFile {
		return ""
	}
	data, _ := os.ReadFile(file) // If we cannot read it, neither can git.
	dir, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if !ok {
		return ""
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(filepath.Dir(file), dir)
}
