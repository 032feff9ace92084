package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Git copies the text and the names of files to many places in its directory:
// objects, the index, the patches of a rebase, recorded resolutions, the diff in
// a commit's message. Other programs add more. So once anything is denied, only
// the entries listed here can be read there.
var (
	safeGitFiles = strings.Fields(`
		HEAD ORIG_HEAD FETCH_HEAD MERGE_HEAD REBASE_HEAD CHERRY_PICK_HEAD REVERT_HEAD
		packed-refs shallow config config.worktree description commondir gitdir locked
		info info/exclude info/attributes info/sparse-checkout`)
	safeGitTrees = []string{"refs", "hooks"}
)

// A gitLayout lists what cannot be told from a path's name.
type gitLayout struct {
	// dirs are the git directories that are not called .git.
	dirs []string
	// workTrees are the linked work trees of dirs. People keep them inside a bare repository.
	workTrees []string
}

// mayHoldCopies reports whether path lies in a git directory and is not known to be safe.
func (g *gitLayout) mayHoldCopies(path string) bool {
	for _, dir := range g.dirs {
		if withinFold(path, dir) && !g.inOrAboveWorkTree(path, dir) && !safeInGitDir(dir, path[len(dir):]) {
			return true
		}
	}
	end := 0
	for name := range strings.SplitSeq(path, separator) {
		end += len(name)
		if name != "" && isDotGit(name) {
			return !safeInGitDir(path[:end], path[end:])
		}
		end += len(separator)
	}
	return false
}

// inOrAboveWorkTree reports whether path belongs or leads to a work tree that is inside gitDir.
func (g *gitLayout) inOrAboveWorkTree(path, gitDir string) bool {
	return slices.ContainsFunc(g.workTrees, func(tree string) bool {
		return tree != gitDir && Within(tree, gitDir) && (Within(path, tree) || Within(tree, path))
	})
}

// safeInGitDir reports whether the entry rel of the git directory dir may be read.
func safeInGitDir(dir, rel string) bool {
	rel = strings.TrimPrefix(filepath.ToSlash(rel), "/")
	first, rest, _ := strings.Cut(rel, "/")
	if first != "worktrees" && first != "modules" {
		return rel == "" || slices.Contains(safeGitFiles, rel) || slices.Contains(safeGitTrees, first)
	}
	// These hold further git directories. A submodule's name can have slashes
	// and be that of a safe entry, so only the disk tells where it ends.
	dir = filepath.Join(dir, first)
	for rest != "" {
		first, rest, _ = strings.Cut(rest, "/")
		dir = filepath.Join(dir, first)
		if isGitDir(dir) {
			return safeInGitDir(dir, rest)
		}
	}
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

// isGitDir reports whether dir holds a repository, or a linked work tree's part of one.
func isGitDir(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	return has("HEAD") && (has("commondir") || has("objects") && has("refs"))
}

// findGitLayout finds the git directories that are not called .git: bare
// repositories, and those to which a .git points. It looks at each root, above it
// and one level below, since a walk of the whole tree would hold up the start.
func findGitLayout(roots []Root) gitLayout {
	var places []string
	for _, r := range roots {
		entries, _ := os.ReadDir(r.Path) // If we cannot list it, neither can a tool.
		for _, entry := range entries {
			if entry.IsDir() {
				places = append(places, filepath.Join(r.Path, entry.Name()))
			}
		}
		for dir := r.Path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			places = append(places, dir)
		}
	}
	var dirs []string
	for _, place := range places {
		dotGit := filepath.Join(place, ".git")
		for _, dir := range []string{place, dotGit, gitDirNamedBy(dotGit)} {
			if dir != "" && isGitDir(dir) {
				dirs = append(dirs, dir, commonDirOf(dir))
			}
		}
	}
	dirs = slices.DeleteFunc(realPaths(dirs), InGitDir)
	return gitLayout{dirs: dirs, workTrees: realPaths(linkedWorkTrees(dirs))}
}

func linkedWorkTrees(gitDirs []string) (trees []string) {
	for _, dir := range gitDirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "worktrees")) // Most repositories have none.
		for _, entry := range entries {
			if dotGit := dirNamedBy(filepath.Join(dir, "worktrees", entry.Name(), "gitdir"), ""); dotGit != "" {
				trees = append(trees, filepath.Dir(dotGit))
			}
		}
	}
	return trees
}

// commonDirOf returns the main git directory of a linked work tree's, or "".
func commonDirOf(gitDir string) string {
	return dirNamedBy(filepath.Join(gitDir, "commondir"), "")
}
