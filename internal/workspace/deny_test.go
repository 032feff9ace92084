package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// wantDenied checks each name both by itself and as an entry of a walk.
func wantDenied(t *testing.T, w *Workspace, names map[string]bool) {
	t.Helper()
	inWalk := w.DeniedBelow(w.Base())
	for name, want := range names {
		if path := filepath.Join(w.Base(), name); w.Allows(path, Read) == want || inWalk(path) != want {
			t.Errorf("%+q should be denied: %t", name, want)
		}
	}
}

func TestDenyTakesLists(t *testing.T) {
	w := confine(t, scratch(t), Config{Deny: []string{"a,b", ".env, conf/*.key,", "*.{pem,p12},x[,]y"}})
	wantDenied(t, w, map[string]bool{
		"a": true, "d/b": true, "a,b": true, ".env": true, "conf/k.key": true, "k.pem": true, "k.p12": true, "x,y": true,
		"c": false, "p12": false, "x": false,
	})
}

func TestDenyIgnoresSpelling(t *testing.T) {
	w := confine(t, scratch(t), Config{Deny: []string{"café", "cle\u0301s/*", "straße", "*.config", "pass", "gr?ße", "na?ve"}})
	wantDenied(t, w, map[string]bool{
		"cafe\u0301": true, "CAFÉ": true, "clés/k": true, "STRASSE": true, "a.conﬁg": true, "paß": true, "pa\u200css": true, "größe": true, "nai\u0308ve": true,
		"cafe": false, "cles/k": false,
	})
}

func TestFoldNameAgreesWithUnicode(t *testing.T) {
	fold := cases.Fold()
	for r := range rune(0x20000) {
		if !unicode.IsGraphic(r) {
			continue
		}
		if folded := fold.String(norm.NFD.String(string(r))); foldName(folded) != foldName(string(r)) {
			t.Errorf("%U differs from %+q", r, folded)
		}
	}
}

func TestDenyCoversGitsCopies(t *testing.T) {
	gitDirs := []string{".git", "a/b/.git", ".git/worktrees/x", ".git/modules/hooks", ".git/modules/lib/refs", "deep/er/data", "bare.git", "deep/main", "deep/main/worktrees/y"}
	var names []string
	for _, dir := range gitDirs {
		names = append(names, "w/"+dir+"/HEAD", "w/"+dir+"/objects/", "w/"+dir+"/refs/")
	}
	dir := scratch(t, append(names, "w/separate/", "w/linked/", "w/bare.git/worktrees/z/")...)
	for name, text := range map[string]string{
		"separate/.git": "gitdir: ../deep/er/data\n", "linked/.git": "gitdir: ../deep/main/worktrees/y\n", "deep/main/worktrees/y/commondir": "../..\n",
		"bare.git/worktrees/z/gitdir": "../../topic/z/.git\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, "w", name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]bool{".git/modules/lib": false, ".git/modules/lib/stray": true, "a/.GIT/index": true, ".github/index": false, "deep/index": false, "linked/.git": false}
	want["bare.git/topic"], want["bare.git/topic/z/index"], want["bare.git/topic/z/.env"] = false, false, true
	for _, dir := range gitDirs {
		for name, denied := range map[string]bool{
			"rebase-merge/patch": true, "rr-cache/1/preimage": true, "COMMIT_EDITMSG": true, "objects/ab/cd": true, "index": true, "info/new": true, "new-tool/HEAD": true,
			".": false, "HEAD": false, "config": false, "refs/heads/main": false, "hooks/pre-commit": false, "info/exclude": false,
		} {
			want[dir+"/"+name] = denied
		}
	}
	wantDenied(t, confine(t, dir, Config{Deny: []string{".env"}}), want)
	if w := confine(t, dir, Config{}); !w.Allows(filepath.Join(w.Base(), ".git", "index"), Read) {
		t.Error("the index is denied with no rule")
	}
}
