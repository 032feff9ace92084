package gitindex

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/internal/testenv"
)

const (
	sha1Size  = 20
	emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
)

func git(t *testing.T, dir, input, command string) string {
	t.Helper()
	testenv.NeedGit(t)
	cmd := exec.Command("git", strings.Fields("-c splitIndex.maxPercentChange=100 -c index.threads=4 "+command)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v", command, err)
	}
	return string(out)
}

// agree compares the index with git's own listing of it.
func agree(t *testing.T, repo string) *Index {
	t.Helper()
	var paths, sparse []string
	for line := range strings.Lines(git(t, repo, "", "ls-files -t")) {
		path := strings.TrimSpace(line[2:])
		paths = append(paths, path)
		if line[0] == 'S' {
			sparse = append(sparse, path)
		}
	}
	x, err := Load(filepath.Join(repo, ".git"), sha1Size)
	if err != nil || !slices.Equal(x.Paths, slices.Compact(paths)) || !slices.Equal(x.Sparse, sparse) {
		t.Fatalf("got %d paths, %d sparse, error %v; want %d and %d", len(x.Paths), len(x.Sparse), err, len(paths), len(sparse))
	}
	return x
}

func numbered(format string, from, to int) (lines string) {
	for i := from; i < to; i++ {
		lines += fmt.Sprintf(format+"\n", i)
	}
	return lines
}

func TestIndexAgreesWithGitAsItChanges(t *testing.T) {
	const entry = "100644 " + emptyBlob
	for _, form := range []string{"--index-version 2", "--index-version 4", "--split-index", "--index-version 4 --split-index"} {
		t.Run(form, func(t *testing.T) {
			repo := t.TempDir()
			git(t, repo, "", "init -q --template=")
			agree(t, repo)
			long, conflict := entry+"\tb"+strings.Repeat("/long", 1000)+"\n", entry+" 2\tc\n"+entry+" 3\tc\n"
			git(t, repo, long+conflict+numbered(entry+"\td/%03d", 0, 600), "update-index --index-info")
			before := agree(t, repo)
			git(t, repo, "", "update-index "+form)
			if agree(t, repo) != before {
				t.Error("the same paths gave a new Index")
			}
			// Long runs and odd ends exercise both kinds of word in a split index's bitmaps.
			git(t, repo, numbered("d/%03d", 70, 300), "update-index --force-remove --stdin")
			git(t, repo, numbered("d/%03d", 330, 590), "update-index --skip-worktree --stdin")
			git(t, repo, numbered(entry+"\ta%d", 0, 20), "update-index --index-info")
			agree(t, repo)
		})
	}
}

func TestDamagedIndexIsAnError(t *testing.T) {
	for _, form := range []string{"--index-version 2", "--index-version 4 --split-index"} {
		repo := t.TempDir()
		git(t, repo, "", "init -q --template=")
		git(t, repo, numbered("100644 "+emptyBlob+"\tfile%d", 0, 2), "update-index --index-info")
		git(t, repo, "", "update-index "+form)
		path := filepath.Join(repo, ".git", "index")
		sound, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		load := func(data []byte) (*Index, error) {
			if err := os.WriteFile(path, data, 0o644); err != nil {
				t.Fatal(err)
			}
			return location{filepath.Dir(path), sha1Size}.read(empty)
		}
		for i := range sound {
			// A cut at the end of an extension looks like a sound index, and loses no path.
			if x, err := load(sound[:i]); err == nil && !slices.Equal(x.Paths, []string{"file0", "file1"}) {
				t.Errorf("%s, cut to %d of %d bytes, gave %q", form, i, len(sound), x.Paths)
			}
			flipped := slices.Clone(sound)
			flipped[i] ^= 0xff
			if _, err := load(flipped); err == nil && i < headerSize {
				t.Errorf("%s: byte %d of the header is not checked", form, i)
			}
		}
		end := len(sound) - sha1Size
		if _, err := load(slices.Concat(sound[:end], []byte("next\x00\x00\x00\x00"), sound[end:])); err == nil {
			t.Errorf("%s: an unknown extension that is required was passed over", form)
		}
	}
}
