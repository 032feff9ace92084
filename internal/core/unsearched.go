package core

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"fsu/internal/workspace"
	"fsu/match"
	"fsu/scan"
	"fsu/scan/walk"
)

// Unsearched is what a search passed over that could have held a match. It leaves
// out what the search's filters would have. Its paths are real ones.
type Unsearched struct {
	// Binary counts files, and Ignored files and directories.
	Binary, Ignored int64
	Worktrees       []string
	// Links lead to what the search did not cover, and OutsideLinks out of the allowed directories.
	Links, OutsideLinks []string
	// Sparse says that a sparse checkout lacks some tracked files.
	Sparse bool
	// Charset says that the pattern could be in a file that is not UTF-8, and NotUTF8 is such a file, if one is known.
	Charset bool
	NotUTF8 string
	// OtherForm has the pattern's letters in another Unicode normal form, and OnlyCRs its lines with a CR between them.
	OtherForm, OnlyCRs Respelling
}

// Add adds what a finished search of scope passed over.
func (u *Unsearched) Add(ws *workspace.Workspace, scope *Scope, summary scan.Summary) {
	omitted := scope.Omissions
	u.Binary += summary.Binary
	if len(omitted.Of(walk.Ignored)) > 0 {
		u.Ignored += summary.Ignored
	}
	u.Sparse = u.Sparse || len(omitted.Of(walk.Sparse)) > 0
	for _, worktree := range omitted.Of(walk.Worktree) {
		u.Worktrees = append(u.Worktrees, filepath.Join(scope.Root.Path, worktree.Rel))
	}
	links := omitted.Of(walk.Symlink)
	for i, link := range links {
		name := filepath.Join(scope.Root.Path, link.Rel)
		if i == walk.MaxOmissions-1 {
			// The last link of a full list stands for those that were not kept.
			u.Links = append(u.Links, name)
		} else if !scope.coversTarget(name, link.Rel) {
			u.addLink(ws, scope, name, link.Rel)
		}
	}
}

// coversTarget reports whether a link points at something in the scope, which is then searched
// under its own name, or reported for its own reason. It costs one system call, since most links do.
func (s *Scope) coversTarget(link, rel string) bool {
	target, err := os.Readlink(link)
	if err != nil {
		return false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	below, err := filepath.Rel(s.Root.Path, target)
	if err != nil || !filepath.IsLocal(below) {
		return false
	}
	below = filepath.ToSlash(below)
	for dir := below; dir != "."; dir = path.Dir(dir) {
		if s.Rejects(dir, true) {
			return false
		}
	}
	return s.Rejects(rel, false) || !s.Rejects(below, false)
}

// addLink adds a link unless it leads nowhere, or the filters would leave out what it leads to.
func (u *Unsearched) addLink(ws *workspace.Workspace, scope *Scope, link, rel string) {
	target, err := ws.Resolve(link, workspace.Read)
	if errors.Is(err, workspace.ErrOutside) {
		u.OutsideLinks = append(u.OutsideLinks, link)
	}
	if err != nil {
		return
	}
	if info, err := ws.Lstat(target); err == nil && !scope.Rejects(rel, info.IsDir()) {
		u.Links = append(u.Links, link)
	}
}

const (
	// notUTF8 finds a lead byte with no continuation, the reverse, or a shift of
	// ISO-2022. Hardly a text in a legacy charset has none of them.
	notUTF8 = `(?-u)[\xc0-\xff](?:[^\x80-\xbf]|$)|(?:^|[\x00-\x7f])[\x80-\xbf]|\x1b\$`
	// maxCharsetCheck is the most text that is read again to look for it, which takes some tens of milliseconds.
	maxCharsetCheck = 32 << 20
)

// CheckCharset sets Charset, NotUTF8 and OtherForm for a search that named no charset. Its scope must still be open.
func (u *Unsearched) CheckCharset(c *Reader, scope *Scope, summary scan.Summary, pattern string) {
	u.checkForms(c, scope, pattern)
	if u.Charset || !strings.ContainsFunc(pattern, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return
	}
	stoppedCounting := scope.Skip != nil && scope.CountTo > 0 && summary.Files > scope.CountTo
	probe, err := match.Compile([]string{notUTF8}, match.Options{})
	if err != nil || stoppedCounting || summary.Bytes > maxCharsetCheck {
		u.Charset = true
		return
	}
	req := scan.Request{Scope: scope.Scope, Pattern: probe, Workers: c.core.config.ParallelOps}
	req.Options = scan.Options{Detail: scan.Presence, Binary: scan.BinarySkip, NamedBinary: scan.BinaryAsText}
	paths, _, err := c.ListFiles(req)
	u.Charset = err != nil || len(paths) > 0
	if len(paths) > 0 {
		u.NotUTF8 = paths[0]
	}
}
