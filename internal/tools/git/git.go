// Package git holds the tool git.
package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/git"
	"fsu/internal/journal"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

type params struct {
	Action   string   `param:"action,required" enum:"init,status,diff,log,show,add,commit,restore,branch"`
	Path     string   `param:"path" doc:"In the repository" help:"By default the first allowed directory. A file stands in for paths"`
	Paths    []string `param:"paths" doc:"Literal files or directories" help:"As replies print them, or from the top of the repository"`
	Rev      string   `param:"rev" doc:"Commit or range" help:"Such as HEAD~2 or main..topic. For restore it is the source, and for branch where a new one starts"`
	Output   string   `param:"output" enum:"stat,name-only,full,oneline" help:"diff and show: stat unless given. log: oneline or full. status: full is porcelain version 2"`
	Staged   bool     `param:"staged" help:"diff and restore act on the index"`
	Message  string   `param:"message" help:"The commit's message"`
	Name     string   `param:"name" doc:"Branch"`
	Checkout bool     `param:"checkout" help:"Switch to the branch"`
	Delete   bool     `param:"delete" help:"Delete the branch"`
	Force    bool     `param:"force" help:"Delete a branch that is not merged"`
	Limit    int      `param:"limit" default:"10" min:"1" help:"The most commits in a log"`
	MaxLines int      `param:"max_lines,rare" default:"200" min:"1" help:"The most lines of output"`
	Offset   int      `param:"offset" min:"0" help:"Lines of output to skip. A reply that was cut gives the value"`
	DryRun   bool     `param:"dry_run,rare" help:"Say what init, add, commit, restore or branch would do"`
}

const help = `It runs the installed git, 2.32 or later, with no shell. There is no fetch or push.

- status, diff, log and show only read. diff compares the work tree with the index, or with rev; with staged, the index with HEAD; with a range, its two ends. show gives a commit and its difference from its first parent.
- add stages the changes in paths, deletions included. commit records what is staged or, with paths, those tracked files as they are now.
- restore puts paths back as the index or rev has them, with a backup that undo_last restores. With staged it unstages them instead.
- branch lists, or creates name, or with checkout switches to it, or with delete removes it. A switch never overwrites local changes, or untracked or ignored files, and one that fails half way is taken back.

Only allowed paths are shown or changed, also where the repository is larger than the allowed directory; commit messages and branch names are shown as they are. A commit or switch that would touch any other path is refused. Git opens files by name, so writes by the other tools wait while it shows or changes their content; a program outside the server that swaps a directory for a link just then can still mislead it.

No program runs that a tool could have written. Pagers, external diffs, textconv, fsmonitor, rerere and automatic maintenance are off, and submodules are not entered. PATH, LD_LIBRARY_PATH and their like lose their writable and relative entries. Included settings and signing programs in a writable directory are off. So is a filter, unless it is one plain command whose program and files lie outside the writable directories; a file that has such a filter cannot be added, committed by path, restored or switched. Nor can any file, if a setting that is off would decide its content, as core.autocrlf does. Hooks run only if the server is started with --git-hooks. A partial clone does not fetch what it lacks.`

var readingActions = []string{"status", "diff", "log", "show"}

// Tool defines git.
func Tool() *tool.Tool {
	edited := `write_file {"path":"notes.txt","content":"one\n"}`
	return tool.DefineChange(tool.Tool{
		Name:    "git",
		Summary: "Local git. add and restore need paths, commit a message. restore keeps a backup. No push.",
		Help:    help,

		ReadingActions: readingActions,
		Examples: []tool.Example{
			{Does: "See what changed", Args: `{"action":"status"}`, Want: " M notes.txt", After: []string{edited}},
			{Does: "Show a file's changes", Args: `{"action":"diff","paths":["notes.txt"],"output":"full"}`, Want: "-two", After: []string{edited}},
			{Does: "Stage a file", Args: `{"action":"add","paths":["notes.txt"]}`, Want: "Staged 1 file", After: []string{edited}},
			{Does: "Commit", Args: `{"action":"commit","message":"Trim the notes"}`, Want: "Committed", After: []string{edited, `git {"action":"add","paths":["notes.txt"]}`}},
			{Does: "Discard changes", Args: `{"action":"restore","paths":["notes.txt"]}`, Want: "backup_id", After: []string{edited}},
			{Does: "Start a branch", Args: `{"action":"branch","name":"topic","checkout":true}`, Want: "switched to"},
			{Does: "Look at a commit", Args: `{"action":"show","rev":"HEAD"}`, Want: "cart/tax.go"},
		},
	}, run)
}

// A call is a call of the git tool on an open repository.
type call struct {
	*tool.ChangeCall
	*params
	repo *git.Repo
	// paths are the real paths that the action covers; none means all.
	paths []string
}

func run(c *tool.ChangeCall, p *params) (tool.Reply, error) {
	if err := p.check(); err != nil {
		return tool.Reply{}, err
	}
	var reply tool.Reply
	var done bool
	stage := func(tx *journal.Tx) (err error) {
		reply.Text, err = act(c, tx, p)
		if _, wrote := errors.AsType[*git.WroteError](err); wrote {
			return tool.ReportError(tool.Clip(tool.ValidText(err.Error()+"."), c.Budget()-tool.FooterRoom))
		}
		// Only a restore of files leaves work to the transaction.
		done = err == nil && (p.Action != "restore" || p.Staged)
		return err
	}
	dir, _, err := locate(c, p)
	if err != nil {
		return tool.Reply{}, err
	}
	// Git goes by path, so no tool may put a link in a directory's place while it
	// reads files there, or works in a repository that could be moved.
	showsFiles := p.Action == "diff" && p.Output == "full" && c.WS.Allows(dir, workspace.Write)
	if !p.changes() && !showsFiles && !c.WS.Allows(dir, workspace.Remove) {
		err := stage(nil)
		return reply, err
	}
	// A hook might itself need the lock.
	runsHooks := c.Settings.GitHooks && (p.Action == "commit" || p.Checkout)
	result, err := c.Writer.Transact(journal.Options{Operation: "git " + p.Action, DryRun: p.DryRun, Lock: !runsHooks}, stage)
	if done {
		return reply, nil // What git did stands, even if the call was cancelled since.
	}
	if result.ID != "" {
		reply.Text += fmt.Sprintf("\nWhat it replaced is kept: backup_id %s.", result.ID)
	}
	return reply, err
}

// changes reports whether the action changes the repository or the work tree.
func (p *params) changes() bool {
	return !slices.Contains(readingActions, p.Action) && (p.Action != "branch" || p.Name != "")
}

func (p *params) check() error {
	switch {
	case p.Action == "commit" && strings.TrimSpace(p.Message) == "":
		return errors.New(`commit needs a message, as in git({action:"commit", message:"Fix the total"})`)
	case p.Action == "commit" && (p.Rev != "" || p.Name != ""):
		return errors.New("a commit goes on the current branch, so it takes neither rev nor name")
	case p.Action != "branch" && (p.Checkout || p.Delete):
		return errors.New(`checkout and delete belong to action "branch"`)
	case p.Name == "" && (p.Checkout || p.Delete):
		return errors.New(`give the branch's name, as in git({action:"branch", name:"topic", checkout:true})`)
	case p.Checkout && p.Delete:
		return errors.New("give checkout or delete, not both")
	}
	return nil
}

func act(c *tool.ChangeCall, tx *journal.Tx, p *params) (string, error) {
	dir, file, err := locate(c, p)
	if err != nil {
		return "", err
	}
	if p.Action == "init" {
		return initRepo(c, dir, file, p.DryRun)
	}
	g := &call{ChangeCall: c, params: p}
	if g.repo, err = openRepo(c, dir); err != nil {
		return "", err
	}
	defer g.repo.Close()
	if err := g.resolvePaths(file); err != nil {
		return "", err
	}
	if p.DryRun {
		if err := g.repo.UseIndexCopy(); err != nil {
			return "", err
		}
	}
	text, err := map[string]func() (string, error){
		"status": g.status, "diff": g.diff, "log": g.log, "show": g.show, "add": g.add, "commit": g.commit, "branch": g.branch,
		"restore": func() (string, error) { return g.restore(tx) },
	}[p.Action]()
	return tool.JoinLines(strings.TrimSuffix(text, "\n"), g.repo.Notes...), err
}

func openRepo(c *tool.ChangeCall, dir string) (*git.Repo, error) {
	scratch := c.Settings.CacheDir
	if scratch == "" {
		var err error
		if scratch, err = workspace.CacheDir(); err != nil {
			return nil, err
		}
	}
	return git.Open(c.Ctx, c.WS, dir, git.Options{Hooks: c.Settings.GitHooks, Scratch: scratch})
}

// locate returns the directory that path names or, if it names a file, that
// file and its directory.
func locate(c *tool.ChangeCall, p *params) (dir, file string, err error) {
	if dir, err = c.WS.Resolve(cmp.Or(p.Path, "."), p.access()); err != nil {
		return "", "", err
	}
	info, err := c.WS.Lstat(dir)
	if err == nil && !info.IsDir() {
		return filepath.Dir(dir), dir, nil
	}
	return dir, "", err
}

func (p *params) access() workspace.Access {
	if p.changes() {
		return workspace.Write
	}
	return workspace.Read
}

func (g *call) resolvePaths(file string) error {
	for _, name := range g.Paths {
		path, err := g.resolvePath(name)
		if err != nil {
			return err
		}
		g.paths = append(g.paths, path)
	}
	if len(g.paths) == 0 && file != "" {
		g.paths = []string{file}
	}
	if len(g.paths) == 0 && (g.Action == "add" || g.Action == "restore") {
		return fmt.Errorf(`%s needs paths, as in git({action:%q, paths:["src/main.go"]}); "." means everything`, g.Action, g.Action)
	}
	return nil
}

// resolvePath reads name as every tool does, unless it makes sense only from
// the top of the repository.
func (g *call) resolvePath(name string) (string, error) {
	top := g.repo.Top
	path, err := g.WS.ResolveEntry(name, g.access())
	inside := err == nil && workspace.Within(path, top)
	if _, missing := g.WS.Lstat(path); filepath.IsLocal(name) && (!inside || errors.Is(missing, fs.ErrNotExist)) {
		other, otherErr := g.WS.ResolveEntry(filepath.Join(top, name), g.access())
		if _, absent := g.WS.Lstat(other); otherErr == nil && workspace.Within(other, top) && (absent == nil || err == nil && !inside) {
			return other, nil
		}
	}
	if err == nil && !inside {
		err = fmt.Errorf("%s is not in the repository at %s", g.WS.Display(path), g.WS.Display(top))
	}
	return path, err
}
