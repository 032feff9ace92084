package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	privateFiles = 24
	sharedFiles  = 3
	sharedDir    = "shared"
	// One change in killOdds has its server killed, up to killDelay after it is sent.
	killOdds  = 12
	killDelay = 40 * time.Millisecond
	trailLen  = 8
)

var backupID = regexp.MustCompile(`backup_id ([0-9a-f-]+)`)

// An agent is one client, with a model of its own lines. It has two in each of
// its files: a token that is in no other file, and one that many files share.
type agent struct {
	*soak
	name   string
	dice   *rand.Rand
	tokens int
	files  files
	undos  []undo // for the latest steps, oldest first
	trail  []string
}

// An undo is a change that can be taken back.
type undo struct {
	id      string
	before  files
	changes int64 // the soak's count when it was made
}

// A change is a call, and the model that it leads to.
type change struct {
	tool  string
	args  object
	after files
	// refusal, if set, is a phrase with which the server may decline.
	refusal string
}

func newAgent(s *soak, n int) *agent {
	a := &agent{soak: s, name: fmt.Sprint("agent", n), dice: rand.New(rand.NewPCG(*soakSeed, uint64(n))), files: files{}}
	private, shared := a.newToken(), a.newToken()
	for range privateFiles {
		a.files[a.newPath()] = a.newToken() + "\n" + private + "\n"
	}
	for i := range sharedFiles {
		a.files[fmt.Sprintf("%s/%d.txt", sharedDir, i)] = a.newToken() + "\n" + shared + "\n"
	}
	return a
}

// newToken returns text that was never in the tree. Tokens have one length, so
// that a file's size gives no change away, and a random part, so that an index
// can tell them apart.
func (a *agent) newToken() string {
	a.tokens++
	return fmt.Sprintf("%s_%08x_%07d", a.name, a.dice.Uint32(), a.tokens)
}

func (a *agent) newPath() string {
	return fmt.Sprintf("%s/%d/%d/%s.txt", a.name, a.dice.IntN(3), a.dice.IntN(3), a.newToken())
}

func isShared(path string) bool { return strings.HasPrefix(path, sharedDir+"/") }

func (a *agent) anyServer() *soakServer { return a.servers[a.dice.IntN(len(a.servers))] }

func (a *agent) privatePath() string {
	paths := slices.DeleteFunc(a.files.paths(), isShared)
	return paths[a.dice.IntN(len(paths))]
}

func (a *agent) anyPath() string {
	if a.dice.IntN(2) == 0 {
		return fmt.Sprintf("%s/%d.txt", sharedDir, a.dice.IntN(sharedFiles))
	}
	return a.privatePath()
}

func (a *agent) tokensOf(path string) (own, common string) {
	tokens := strings.Fields(a.files[path])
	return tokens[0], tokens[1]
}

// replaced returns the model with one token in place of another.
func (a *agent) replaced(old, fresh string) files {
	after := files{}
	for path, content := range a.files {
		after[path] = strings.ReplaceAll(content, old, fresh)
	}
	return after
}

func (a *agent) note(format string, args ...any) {
	a.trail = append(a.trail[max(0, len(a.trail)-trailLen):], fmt.Sprintf(format, args...))
}

// step makes one change, and at once asks about it.
func (a *agent) step() error {
	before := a.files
	actions := []func() error{a.edit, a.edit, a.replace, a.replace, a.batch, a.undo, a.editAndUndo, a.changeOutside, a.changeOutside}
	if err := actions[a.dice.IntN(len(actions))](); err != nil {
		return err
	}
	if err := a.checkDisk(a.files); err != nil {
		return err
	}
	path := a.anyPath()
	for _, p := range a.files.paths() {
		if a.files[p] != before[p] {
			path = p
		}
	}
	own, common := a.tokensOf(path)
	return errors.Join(a.search(a.anyServer(), own), a.search(a.anyServer(), common), a.read(path))
}

func (a *agent) editOf(path string) change {
	old, _ := a.tokensOf(path)
	fresh := a.newToken()
	return change{tool: "edit_file", args: object{"path": path, "old_text": old, "new_text": fresh}, after: a.replaced(old, fresh)}
}

func (a *agent) edit() error { return a.apply(a.anyServer().process(), a.editOf(a.anyPath())) }

func (a *agent) replace() error {
	path := a.anyPath()
	_, old := a.tokensOf(path)
	fresh := a.newToken()
	c := change{tool: "project_replace", args: object{"path": ".", "find": old, "replace": fresh}, after: a.replaced(old, fresh)}
	if isShared(path) {
		c.refusal = "stale edit"
	}
	return a.apply(a.anyServer().process(), c)
}

// batch edits one file and moves another.
func (a *agent) batch() error {
	edit, from, to := a.editOf(a.privatePath()), a.privatePath(), a.newPath()
	edit.args["type"] = "edit"
	edit.after[to] = edit.after[from]
	delete(edit.after, from)
	operations := []object{edit.args, {"type": "move", "source": from, "destination": to}}
	return a.apply(a.anyServer().process(), change{tool: "batch_operations", args: object{"request_json": object{"operations": operations}}, after: edit.after})
}

// undo takes back the agent's latest change, through either server.
func (a *agent) undo() error {
	if len(a.undos) == 0 {
		return nil
	}
	last, earlier := a.undos[len(a.undos)-1], a.undos[:len(a.undos)-1]
	c := change{tool: "backup", args: object{"action": "restore", "backup_id": last.id}, after: last.before}
	if slices.ContainsFunc(a.files.paths(), func(p string) bool { return isShared(p) && a.files[p] != last.before[p] }) {
		c.refusal = "changed since"
	}
	err := a.apply(a.anyServer().process(), c)
	if errors.Is(err, errDeclined) && a.changes.Load()-last.changes > keptBackups-2*soakAgents {
		a.count("undos of expired backups")
		err = nil
	}
	if a.undos = nil; maps.Equal(a.files, last.before) {
		a.undos = earlier
	}
	return err
}

// editAndUndo stays with one process, since undo_last means that process's last.
func (a *agent) editAndUndo() error {
	p, path, before := a.anyServer().process(), a.privatePath(), a.files
	if err := a.apply(p, a.editOf(path)); err != nil {
		return err
	}
	a.undos = nil
	return a.apply(p, change{tool: "backup", args: object{"action": "undo_last", "file_path": path}, after: before})
}

// changeOutside has another process change the agent's files.
func (a *agent) changeOutside() error {
	path := a.privatePath()
	after := a.editOf(path).after
	c := outsideChange{Kind: outsideKind(a.dice.IntN(int(moveDir) + 1)), Path: path, Content: after[path]}
	if c.Kind == moveDir {
		c.Path, c.To = filepath.Dir(path), a.name+"/"+a.newToken()
		after = files{}
		for p, content := range a.files {
			after[strings.Replace(p, c.Path+"/", c.To+"/", 1)] = content
		}
	}
	a.note("outside: %+v", c)
	a.count("outside changes")
	a.files, a.undos = after, nil
	return a.outsider.do(c)
}

// apply makes a change, perhaps killing the server meanwhile, and updates the model.
func (a *agent) apply(p *process, c change) error {
	changes := a.changes.Add(1)
	doomed, delay := a.dice.IntN(killOdds) == 0, time.Duration(a.dice.Int64N(int64(killDelay)))
	killed := make(chan struct{})
	if doomed && p.server.mortal {
		time.AfterFunc(delay, func() { p.kill(); close(killed) })
		defer func() { <-killed }()
	}
	text, err := p.call(c.tool, c.args)
	a.note("%s %v: %q, %v", c.tool, c.args, text, err)
	switch {
	case errors.Is(err, errKilled):
		return a.settle(c.after)
	case errors.Is(err, errDeclined) && c.refusal != "" && strings.Contains(text, c.refusal):
		a.count("conflicts")
		return nil
	case err != nil:
		return err
	}
	a.count("acknowledged " + c.tool)
	if id := backupID.FindStringSubmatch(text); id != nil {
		a.undos = append(a.undos, undo{id[1], a.files, changes})
	} else {
		a.undos = nil
	}
	a.files = c.after
	return nil
}

// settle learns the fate of a change that got no answer. Once any later write
// has succeeded, it must be whole or absent.
func (a *agent) settle(after files) error {
	a.changes.Add(1)
	// Each server gets its own file, since neither may write over the other's change unseen.
	server := a.dice.IntN(len(a.servers))
	path := fmt.Sprintf("%s/%s-%d", churnDir, a.name, server)
	if _, err := a.servers[server].call("write_file", object{"path": path, "content": a.newToken()}); err != nil {
		return err
	}
	a.undos = nil
	absent, whole := a.checkDisk(a.files), a.checkDisk(after)
	switch {
	case absent == nil:
		a.count("unanswered, absent")
	case whole == nil:
		a.count("unanswered, whole")
		a.files = after
	default:
		return fmt.Errorf("a killed change is neither absent:\n%w\nnor whole:\n%w", absent, whole)
	}
	return nil
}

func (a *agent) checkDisk(want files) error {
	got, err := readFiles(a.tree, a.name)
	for _, path := range a.files.paths() {
		if isShared(path) && err == nil {
			var content []byte
			content, err = os.ReadFile(filepath.Join(a.tree, path))
			got[path] = string(content)
		}
	}
	return errors.Join(err, want.compare("the disk", got.linesWith(a.name)))
}

func (a *agent) search(server *soakServer, token string) error {
	text, err := server.call("search_files", object{"path": ".", "pattern": token, "include_content": true, "output_format": "json"})
	if err != nil {
		return err
	}
	var reply struct {
		Matches []struct {
			File string
			Line string `json:"line_content"`
		}
	}
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		return err
	}
	got := files{}
	for _, m := range reply.Matches {
		got[m.File] += m.Line + "\n"
	}
	a.count("searches")
	return a.files.linesWith(token).compare("a search for "+token, got)
}

func (a *agent) read(path string) error {
	text, err := a.anyServer().call("read_file", object{"path": path})
	if err != nil {
		return err
	}
	text, _, _ = strings.Cut(text, "\n[") // The note that follows names the path.
	a.count("reads")
	return files{path: a.files[path]}.compare("a read", files{path: text}.linesWith(a.name))
}
