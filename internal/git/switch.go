package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fsu/internal/sys"
	"fsu/internal/text"
	"fsu/internal/workspace"
)

// A Switch is a change of branch that has been checked but not made.
type Switch struct {
	// Paths are the files that differ between the two commits.
	Paths []string

	repo    *Repo
	branch  *Branch
	changes []Change
	// from is the current commit or, before the first, the empty tree.
	from string
}

// PlanSwitch refuses a switch to the branch if it would change a file that may not be changed.
func (b *Branch) PlanSwitch() (s *Switch, err error) {
	r := b.repo
	s = &Switch{repo: r, branch: b}
	if b.Commit == b.head {
		return s, nil
	}
	if s.from, err = r.head(); err != nil {
		return nil, err
	}
	if s.changes, err = r.changes(s.from, b.Commit, "--"); err != nil {
		return nil, err
	}
	s.Paths = pathsOf(s.changes)
	if err := r.checkWritable("checkout", s.Paths); err != nil {
		return nil, err
	}
	if err := r.checkConversion(r.runner, s.Paths); err != nil {
		return nil, err
	}
	return s, s.checkTargetFilters()
}

// checkTargetFilters applies the attributes of the other branch, by which git writes its files.
func (s *Switch) checkTargetFilters() error {
	r := s.repo
	if len(r.offFilters) == 0 {
		return nil
	}
	dir, err := r.tempDir()
	if err != nil {
		return err
	}
	run := r.withScratchIndex(filepath.Join(dir, "index"))
	if _, err := run.output("read-tree", s.branch.Commit); err != nil {
		return err
	}
	return r.checkConversion(run, s.Paths, "--cached")
}

// Try fails where Make would overwrite something. Call UseIndexCopy first,
// since it refreshes the index.
func (s *Switch) Try() error {
	r := s.repo
	if len(s.Paths) == 0 {
		return nil
	}
	if _, err := r.output("update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return err
	}
	if _, err := r.output("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", s.from, s.branch.Commit); err != nil {
		return err
	}
	// Unlike our switch, read-tree would overwrite ignored files.
	untracked, err := r.fields(slices.Concat([]string{"ls-files", "-z", "--others"}, r.pathspecs(nil))...)
	covered := r.covered(untracked)
	if i := slices.IndexFunc(s.Paths, func(path string) bool { return covered[path] }); i >= 0 {
		return fmt.Errorf("the checkout would overwrite ignored files at %s", r.ws.Display(s.Paths[i]))
	}
	return err
}

// writeFailure matches the messages with which git passes over a file that it could not update.
var writeFailure = regexp.MustCompile(`(?m)^(?:error|warning): (unable to (?:unlink|create|write|read sha1|stat just)\b.*|cannot (?:create|stat)\b.*)`)

// maxSwitchMessages keeps git's own messages in spite of a hook's, which follow them.
const maxSwitchMessages = 4 << 20

// Make checks out the branch, and creates it if it is new. Git refuses to
// overwrite local changes, and untracked or ignored files.
func (s *Switch) Make() error {
	r, b := s.repo, s.branch
	r.runner = r.uncancellable() // An interrupted checkout would leave files of both branches.
	before, err := s.saveState()
	if err != nil {
		return err
	}
	run, messages := r.runner, text.NewTail(maxSwitchMessages)
	run.stderr = messages
	_, err = run.output(b.switchCommand()...)
	printed, _, _ := messages.Kept()
	switch failure := writeFailure.FindSubmatch(printed); {
	case failure != nil:
		return s.fail(before, fmt.Errorf("git switch: %s", failure[1]))
	case failedWith(err, "index.lock': File exists"):
		return err
	case err != nil && (r.currentRef() != b.ref() || before.ref == b.ref()):
		return s.fail(before, err)
	case err != nil:
		r.note("The switch was made, but a hook then failed: %v", err)
	}
	r.noteSkippedHooks("post-checkout")
	return nil
}

func (b *Branch) switchCommand() []string {
	// Without --quiet, git lists local changes, and looks into submodules for them.
	args := []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules"}
	if b.Exists {
		return append(args, b.Name)
	}
	args = append(args, "--no-track", "--create", b.Name)
	if b.Commit != "" {
		args = append(args, b.Commit)
	}
	return args
}

// A savedState is what a failed switch goes back to.
type savedState struct {
	ref, index string
	files      map[string]fs.FileInfo // nil for a missing file
}

func (s *Switch) saveState() (state savedState, err error) {
	state = savedState{ref: s.repo.currentRef(), files: map[string]fs.FileInfo{}}
	for _, path := range s.Paths {
		state.files[path], _ = sys.LstatReal(path)
	}
	if len(s.Paths) > 0 {
		state.index, err = s.repo.copyIndex()
	}
	return state, err
}

// fail takes back whatever git did before it failed, and says how things stand.
func (s *Switch) fail(before savedState, cause error) error {
	r := s.repo
	if strings.Contains(cause.Error(), "promisor") {
		cause = fmt.Errorf("%w\nThis partial clone lacks files of that branch, and the tool does not fetch; switch in a shell", cause)
	}
	touched := s.touchedSince(before)
	moved := r.currentRef() != before.ref
	if len(touched) == 0 && !moved && !s.indexSwitched(before) {
		return cause
	}
	if err := s.goBack(before, touched, moved); err != nil {
		return &WroteError{fmt.Errorf("%w\nThe switch is half made, and could not be taken back: %w\nAction \"status\" lists the files that differ", cause, err)}
	}
	return &WroteError{fmt.Errorf("%w\nThe switch was taken back: the branch, the index and the files are as before", cause)}
}

// touchedSince returns the changes whose files have been created, removed or replaced.
func (s *Switch) touchedSince(before savedState) []Change {
	return slices.DeleteFunc(slices.Clone(s.changes), func(c Change) bool {
		old := before.files[c.Path]
		now, _ := sys.LstatReal(c.Path)
		if old == nil || now == nil {
			return old == nil && now == nil
		}
		return old.IsDir() && now.IsDir() || old.Mode() == now.Mode() && old.Size() == now.Size() && old.ModTime().Equal(now.ModTime())
	})
}

// indexSwitched reports whether the index has other entries for the switch's files than it had.
func (s *Switch) indexSwitched(before savedState) bool {
	if len(s.Paths) == 0 {
		return false
	}
	entries := func(run runner) []string {
		all, _ := run.fields("ls-files", "-z", "--stage") // An index that cannot be read counts as changed.
		return slices.DeleteFunc(all, func(entry string) bool {
			_, name, _ := strings.Cut(entry, "\t")
			_, inSwitch := before.files[s.repo.real(name)]
			return !inSwitch
		})
	}
	return !slices.Equal(entries(s.repo.runner), entries(s.repo.withIndex(before.index)))
}

func (s *Switch) goBack(before savedState, touched []Change, moved bool) error {
	r := s.repo
	if moved {
		if err := s.restoreHead(before.ref); err != nil {
			return err
		}
	}
	if s.indexSwitched(before) {
		if err := r.restoreIndex(before.index); err != nil {
			return err
		}
	}
	removeErr := s.removeWritten(touched)
	var lost []string
	for _, c := range touched {
		if c.status != 'A' && before.files[c.Path] != nil {
			lost = append(lost, c.Path)
		}
	}
	// Without --force, this overwrites nothing.
	_, err := r.reading(r.nameList(lost)).output("checkout-index", "--index", "-z", "--stdin")
	return cmp.Or(removeErr, err)
}

func (s *Switch) restoreHead(ref string) error {
	b := s.branch
	args := []string{"symbolic-ref", "HEAD", ref}
	if ref == "" {
		args = []string{"update-ref", "--no-deref", "HEAD", b.head}
	}
	_, err := s.repo.output(args...)
	if err == nil && !b.Exists {
		_, err = s.repo.output("update-ref", "-d", b.ref(), b.Commit)
	}
	return err
}

// removeWritten removes the files that hold just what the other branch has. Any
// other content may be the work of another program, so it stays and is reported.
func (s *Switch) removeWritten(touched []Change) error {
	r := s.repo
	var written []indexEntry
	for _, c := range touched {
		if info, err := sys.LstatReal(c.Path); err == nil && !info.IsDir() && c.status != 'D' {
			written = append(written, indexEntry{r.name(c.Path), c.after})
		}
	}
	dir, err := r.tempDir()
	if err != nil {
		return err
	}
	run := r.withScratchIndex(filepath.Join(dir, "index"))
	if err := run.setEntries(written); err != nil {
		return err
	}
	differing, err := run.compare(slices.Concat([]string{"diff"}, diffFlags), r.Top, nil)
	if err != nil {
		return err
	}
	keep := map[string]bool{}
	for _, c := range differing {
		keep[c.Path] = true
	}
	var errs []error
	for _, c := range touched {
		if keep[c.Path] {
			errs = append(errs, fmt.Errorf("%s matches neither branch", r.ws.Display(c.Path)))
		} else if c.status != 'D' {
			errs = append(errs, r.removeWithEmptyParents(c.Path))
		}
	}
	return cmp.Or(errs...)
}

func (w *workTree) removeWithEmptyParents(path string) error {
	if _, err := sys.LstatReal(path); workspace.IsMissing(err) || errors.Is(err, workspace.ErrSwapped) {
		return nil
	}
	if err := os.Remove(path); err != nil {
		return w.ws.Explain(path, err)
	}
	dir := filepath.Dir(path)
	for w.ws.Allows(dir, workspace.Remove) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
	return nil
}
