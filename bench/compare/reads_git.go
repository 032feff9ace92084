package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// makeHistory turns the working directory into a repository of two commits. The
// second, which the branch old lacks, changes up to 500 files.
const makeHistory = `
git init -q -b main; git config user.name bench; git config user.email bench@example.com; git config gc.auto 0
seq 3000 >notes; git add -f .; git commit -qm first; git branch old
git ls-files | grep '\.\(c\|go\)$' | head -n 500 | xargs sed -i '1i // second'
git commit -qam second; sleep 1; git update-index --refresh; sync`

func (b *bench) smallRepository() (string, error) {
	dir, err := b.writeFiles("repository", 200, smallFile)
	return dir, inOrder(func() error { return err }, shell(dir, makeHistory).run)
}

func (b *bench) goRepository(goSource string) (string, error) {
	kept, err := b.cached("go-repository", func(path string) error {
		return shell("", `cp -RL "$1" "$2"; chmod -R u+w "$2"; cd "$2"`+makeHistory, goSource, path).run()
	})
	const clone = `git clone -q -c user.name=bench -c user.email=bench@example.com -c gc.auto=0 "$1" "$2"; cd "$2"
git branch old origin/old; sleep 1; git update-index --refresh; sync`
	dir := filepath.Join(b.scratch, "go-repository")
	return dir, inOrder(func() error { return err }, shell("", clone, kept, dir).run)
}

// A gitAction is a call of the git tool, and the command that it stands for.
type gitAction struct {
	args, command string
	// facts finds in the command's output what the reply must hold. An action
	// that changes the repository has none, and is checked by gitState.
	facts string
	// before prepares each run, and after takes it back.
	before, after string
}

const (
	gitState   = `git status --porcelain --branch; git branch; git rev-parse HEAD^{tree}; cksum notes; ls -A fresh`
	dirtyNotes = "echo more >>notes"
	cleanNotes = "git checkout -q HEAD -- notes"
)

var gitActions = []gitAction{
	{args: `"status"`, command: "status --short", facts: `^(.+)`},
	{args: `"diff"`, command: "diff --numstat", facts: `\t([^\t\n]+)$`},
	{args: `"diff","output":"full"`, command: "diff", facts: `^([-+ ].*)`},
	{args: `"diff","rev":"old..main","output":"name-only"`, command: "diff --name-only old..main", facts: `^(.+)`},
	{args: `"log"`, command: "log --oneline -10", facts: `^\w+ (.+)`},
	{args: `"show"`, command: "show --numstat", facts: `^\d+\t\d+\t(.+)`},
	{args: `"branch"`, command: "branch -v", facts: `^. (\w+)`},
	{args: `"add","paths":["notes"]`, command: "add notes", before: dirtyNotes, after: cleanNotes},
	{args: `"add","paths":["."]`, command: "add .", before: dirtyNotes, after: cleanNotes},
	{args: `"commit","message":"third"`, command: "commit -qm third", before: dirtyNotes + "; git add notes", after: "git reset -q --soft HEAD~; " + cleanNotes},
	{args: `"restore","paths":["notes"]`, command: "restore notes", before: dirtyNotes},
	{args: `"restore","paths":["notes"],"staged":true`, command: "restore --staged notes", before: dirtyNotes + "; git add notes", after: cleanNotes},
	{args: `"branch","name":"topic"`, command: "branch topic", after: "git branch -qD topic"},
	{args: `"branch","name":"topic","delete":true`, command: "branch -d topic", before: "git branch topic"},
	{args: `"branch","name":"old","checkout":true`, command: "switch -q old", after: "git switch -q main"},
	{args: `"init","path":"fresh"`, command: "init -q --template= fresh", after: "rm -r fresh/.git"},
}

// inRepository times git, the dry runs and backup's reports in the repository that create
// makes. The last two work on a file of so many lines, and on the directory tree.
func (b *bench) inRepository(name string, lines int, tree string, create func() (string, error)) error {
	s := b.site(name, "", "--no-index")
	defer s.close()
	var actions []gitAction
	for _, action := range gitActions {
		if _, wanted := s.label("git", action.json()); wanted {
			actions = append(actions, action)
		}
	}
	if actions == nil && !slices.ContainsFunc(previewRows("", "", tree), s.wants) {
		return nil
	}
	var err error
	if s.dir, err = create(); err != nil {
		return err
	}
	if err := inOrder(shell(s.dir, "mkdir fresh").run, s.start); err != nil {
		return err
	}
	var errs []error
	for _, action := range actions {
		errs = append(errs, s.raceGit(action))
	}
	return errors.Join(append(errs, s.previews(lines, tree))...)
}

func (a gitAction) json() string { return `{"action":` + a.args + `}` }

// raceGit sets no target, since the tool runs git itself.
func (s *site) raceGit(a gitAction) error {
	work, _ := s.label("git", a.json())
	ours, peer := s.ours.doJSON("git", a.json()), commandLine(s.dir, "git "+a.command)
	before, after := shell(s.dir, a.before).run, shell(s.dir, a.after).run
	start := time.Now()
	if a.facts != "" {
		defer shell(s.dir, cleanNotes).run() //nolint:errcheck // the next action's check would fail
		err := shell(s.dir, dirtyNotes).run()
		reply, callErr := s.ours.callJSON("git", a.json())
		printed, peerErr := peer.output()
		if err = errors.Join(err, callErr, peerErr); err != nil || !sameFacts(a.facts, "").agrees(reply, printed) {
			return errors.Join(err, fmt.Errorf("%s: the reply %.300q does not agree with %.300q", work, reply, printed))
		}
		before, after = func() error { return nil }, func() error { return nil }
	} else if err := s.sameOutcome(before, ours, peer.run, after); err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	prepared := func(do func() error) trial {
		return func() (time.Duration, error) {
			if err := before(); err != nil {
				return 0, err
			}
			return timed(do).then(after)()
		}
	}
	_, err := race{work, "git", prepared(ours), prepared(peer.run), noTarget}.run(s.runsOf(time.Since(start) / 2))
	return err
}

// sameOutcome checks that two ways to change a repository leave it the same.
func (s *site) sameOutcome(before, ours, peer, after func() error) error {
	var states []string
	record := func() error {
		state, err := shell(s.dir, gitState).output()
		states = append(states, state)
		return err
	}
	err := inOrder(before, ours, record, after, before, peer, record, after)
	if err == nil && states[0] != states[1] {
		err = fmt.Errorf("the tool left %.300q, and git %.300q", states[0], states[1])
	}
	return err
}

func (s *site) previews(lines int, tree string) error {
	old := numberedLines(lines)
	changed := strings.Replace(old, "value_00042", "other_00042", 1)
	var reply string
	err := errors.Join(writeFile(filepath.Join(s.dir, "old"), []byte(old)), writeFile(filepath.Join(s.dir, "new"), []byte(old)))
	if err == nil {
		reply, err = s.ours.call("write_file", object{"path": "new", "content": changed})
	}
	if err != nil {
		return err
	}
	return s.read(previewRows(changed, regexp.MustCompile(`\d{8}-\d{6}-\w+`).FindString(reply), tree)...)
}

// previewRows take the file old to content, as the change with the given id took the file new.
func previewRows(content, id, tree string) []reading {
	id = `"backup_id":` + encode(id)
	const changes = `^[-+](\t.*)`
	diff := sameFacts(changes, "diff -u old new")
	return []reading{
		row("read_file", `{"path":"old","head":60}`, sameText("head -n 60 old")),
		row("analyze_operation", `{"operation":"write","path":"old","content":`+encode(content)+`}`, diff),
		row("analyze_operation", `{"operation":"edit","path":"old","old_text":"value_00042","new_text":"other_00042"}`,
			sameFacts(changes, "sed s/value_00042/other_00042/ old | diff -u old -"),
			sameFacts(changes, `fs edit_file {"path":"old","edits":[{"oldText":"value_00042","newText":"other_00042"}],"dryRun":true}`)),
		row("analyze_operation", `{"operation":"delete","path":"`+tree+`"}`, sameFacts(`\t(.+)`, "du -sb "+tree)),
		row("backup", `{"action":"list"}`),
		row("backup", `{"action":"list_trash"}`),
		row("backup", `{"action":"undo_chain","file_path":"new"}`),
		row("backup", `{"action":"info",`+id+`}`),
		row("backup", `{"action":"compare","file_path":"new",`+id+`}`, diff),
	}
}
