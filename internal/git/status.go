package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/workspace"
)

// A Status is the state of the allowed part of a work tree.
type Status struct {
	// Branch is "(detached)" on no branch, and Commit "(initial)" before the first.
	Branch, Commit, Upstream string
	Ahead, Behind            int
	Entries                  []Entry
}

// An Entry is a path that is changed or untracked.
type Entry struct {
	// Code is the two letters of git's short format.
	Code string
	// Detail is what precedes the path in porcelain version 2.
	Detail string
	// From is the old path after a rename.
	Path, From string
	// IsDir marks an untracked directory.
	IsDir      bool
	Conflicted bool
}

// detailFields is the number of fields before the path in each kind of record.
var detailFields = map[byte]int{'1': 8, '2': 9, 'u': 10, '?': 1}

// Status describes paths, or everything if there is none.
func (r *Repo) Status(paths []string) (*Status, error) {
	s, renamedHidden, err := r.status("--find-renames", paths)
	if renamedHidden {
		s, _, err = r.status("--no-renames", paths)
	}
	return s, err
}

// status also reports whether it left out a rename with only one end hidden.
func (r *Repo) status(renames string, paths []string) (s *Status, renamedHidden bool, err error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--untracked-files=normal", "--ignore-submodules=dirty", renames}
	records, err := r.fields(slices.Concat(args, r.pathspecs(paths))...)
	if err != nil {
		return nil, false, err
	}
	s = new(Status)
	for i := 0; i < len(records); i++ {
		record := records[i]
		n, isEntry := detailFields[record[0]]
		if !isEntry {
			s.readHeader(record)
			continue
		}
		parts := strings.SplitN(record, " ", n+1)
		e := Entry{
			Code: "??", Detail: strings.Join(parts[:n], " "), Path: r.real(parts[n]),
			IsDir: strings.HasSuffix(record, "/"), Conflicted: record[0] == 'u',
		}
		if n > 1 {
			e.Code = strings.ReplaceAll(parts[1], ".", " ")
		}
		if record[0] == '2' {
			i++
			e.From = r.real(records[i])
		}
		if e.From != "" && r.readable(e.From) != r.readable(e.Path) {
			renamedHidden = true
		} else if r.readable(e.Path) {
			s.Entries = append(s.Entries, e)
		}
	}
	return s, renamedHidden, nil
}

// Submodules lists the submodules that are checked out and that overlap paths, or
// all of them if there is none. No command looks at the files inside them.
func (r *Repo) Submodules(paths []string) (dirs []string, err error) {
	entries, err := r.fields(slices.Concat([]string{"ls-files", "-z", "--stage"}, r.pathspecs(nil))...)
	for _, entry := range entries {
		if !strings.HasPrefix(entry, submoduleMode) {
			continue
		}
		_, name, _ := strings.Cut(entry, "\t")
		dir := r.real(name)
		overlaps := func(path string) bool { return workspace.Within(dir, path) || workspace.Within(path, dir) }
		if r.readable(dir) && exists(filepath.Join(dir, ".git")) && (len(paths) == 0 || slices.ContainsFunc(paths, overlaps)) {
			dirs = append(dirs, dir)
		}
	}
	return slices.Compact(dirs), err // A conflict has an entry for each side.
}

func (s *Status) readHeader(record string) {
	switch key, value, _ := strings.Cut(strings.TrimPrefix(record, "# branch."), " "); key {
	case "oid":
		s.Commit = value
	case "head":
		s.Branch = value
	case "upstream":
		s.Upstream = value
	case "ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // Git prints "+? -?" when it has not counted.
	}
}
