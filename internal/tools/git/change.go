package git

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"fsu/edit"
	"fsu/internal/git"
	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/sys"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

func initRepo(c *tool.ChangeCall, dir, file string, dryRun bool) (string, error) {
	if file != "" {
		return "", c.WS.Explain(file, workspace.ErrNotDir)
	}
	if _, err := sys.LstatReal(filepath.Join(dir, ".git")); err == nil {
		return c.WS.Display(dir) + " is a git repository already.", nil
	}
	var err error
	if !dryRun {
		err = git.Init(c.Ctx, c.WS, dir)
	}
	return fmt.Sprintf("%s an empty git repository in %s", tool.Outcome(dryRun, "Initialized", "initialize"), c.WS.Display(dir)), err
}

// fileList words what was done to paths, with a line for each.
func (g *call) fileList(did, would string, paths []string, skipped int) string {
	headline := fmt.Sprintf("%s %s", tool.Outcome(g.DryRun, did, would), phrase.Count(len(paths), "file"))
	if len(paths) == 0 {
		headline = fmt.Sprintf("Nothing to %s: no file there differs", would)
	}
	if skipped > 0 {
		headline += fmt.Sprintf("; left %d alone (denied, read-only or another repository)", skipped)
	}
	return headline + "." + g.PathLines(paths)
}

func (g *call) add() (string, error) {
	staging, err := g.repo.Add(g.paths)
	if err != nil {
		return "", err
	}
	return g.stage("Staged", "stage", staging)
}

func (g *call) stage(did, would string, staging *git.Staging) (text string, err error) {
	if !g.DryRun && len(staging.Paths) > 0 {
		err = staging.Apply()
	}
	return g.fileList(did, would, staging.Paths, staging.Skipped), err
}

func (g *call) restore(tx *journal.Tx) (string, error) {
	if g.Staged {
		staging, err := g.repo.Unstage(g.Rev, g.paths)
		if err != nil {
			return "", err
		}
		return g.stage("Unstaged", "unstage", staging)
	}
	versions, skipped, err := g.repo.Versions(g.Rev, g.paths)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, v := range versions {
		if v.Source == "" {
			err = tx.Trash(v.Path)
		} else if err = g.clearWay(tx, v.Path, false); err == nil {
			err = tx.Import(v.Source, v.Path)
		}
		if err != nil {
			return "", err
		}
		paths = append(paths, v.Path)
	}
	slices.Sort(paths)
	return g.fileList("Restored", "restore", paths, skipped), nil
}

// clearWay trashes what git would delete to restore path: a directory in its
// place, or a file or link in the place of a directory above it.
func (g *call) clearWay(tx *journal.Tx, path string, wantDir bool) error {
	if path == g.repo.Top || !g.WS.Allows(path, workspace.Remove) {
		return nil
	}
	if err := g.clearWay(tx, filepath.Dir(path), true); err != nil {
		return err
	}
	if info, err := tx.Stat(path); err == nil && info.IsDir() != wantDir {
		return tx.Trash(path)
	}
	return nil
}

func (g *call) commit() (string, error) {
	commit, err := g.repo.PlanCommit(g.paths)
	if err != nil {
		return "", err
	}
	headline := tool.Outcome(g.DryRun, "Committed ", "commit")
	if !g.DryRun {
		hash, err := commit.Make(g.Message)
		if err != nil {
			return "", err
		}
		headline += hash
	}
	added, removed := lineTotals(commit.Changes)
	headline += fmt.Sprintf(": %s changed, +%d -%d.", phrase.Count(len(commit.Changes), "file"), added, removed)
	if risk := commitRisk(len(commit.Changes), added, removed); risk != edit.RiskLow {
		headline += fmt.Sprintf(` Risk %v: a large commit, which action "show" lists.`, risk)
	}
	return headline, nil
}

// commitRisk grades a commit by how hard it is to review.
func commitRisk(files, added, removed int) edit.Risk {
	switch {
	case files > 40 || added > 3000 || removed > 500:
		return edit.RiskHigh
	case files > 15 || added > 800:
		return edit.RiskMedium
	}
	return edit.RiskLow
}

func (g *call) branch() (string, error) {
	if g.Name == "" {
		out := g.newWindow()
		if err := g.repo.Branches(out); err != nil || out.total > 0 {
			return out.String(), err
		}
		return "No branches: the first commit makes one.", nil
	}
	b, err := g.repo.Branch(g.Name, g.Rev)
	switch {
	case err != nil:
		return "", err
	case g.Checkout:
		return g.checkout(b)
	case g.Delete && !b.Exists:
		return "", fmt.Errorf("there is no branch %s", b.Name)
	case g.Delete:
		if g.DryRun {
			err = b.TryDelete(g.Force)
		} else {
			err = b.Delete(g.Force)
		}
		return fmt.Sprintf("%s the branch %s, at %.10s.", tool.Outcome(g.DryRun, "Deleted", "delete"), b.Name, b.Commit), err
	case b.Exists:
		return "", fmt.Errorf("the branch %s already exists; checkout:true switches to it, and delete:true removes it", b.Name)
	case b.Commit == "":
		return "", errors.New("there is no commit for a branch to start at; add checkout:true to make the first one on it")
	case !g.DryRun:
		err = b.Create()
	}
	return fmt.Sprintf("%s the branch %s, at %.10s.", tool.Outcome(g.DryRun, "Created", "create"), b.Name, b.Commit), err
}

func (g *call) checkout(b *git.Branch) (string, error) {
	plan, err := b.PlanSwitch()
	if err == nil {
		err = journal.CheckNoWriters(g.WS, plan.Paths)
	}
	if err == nil && g.DryRun {
		err = plan.Try()
	}
	if err != nil {
		return "", err
	}
	paths := plan.Paths
	if !g.DryRun {
		if err := plan.Make(); err != nil {
			return "", err
		}
		changes := make([]journal.Change, len(paths))
		for i, path := range paths {
			changes[i] = journal.Change{Kind: journal.Written, Path: path}
		}
		g.Seen.Wrote(journal.Result{Changes: changes}, nil)
	}
	verb := tool.Outcome(g.DryRun, "Switched to", "switch to")
	if !b.Exists {
		verb = tool.Outcome(g.DryRun, "Created and switched to", "create and switch to")
	}
	return fmt.Sprintf("%s the branch %s: %s changed.%s", verb, b.Name, phrase.Count(len(paths), "file"), g.PathLines(paths)), nil
}
