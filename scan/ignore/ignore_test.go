package ignore

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fsu/internal/testenv"
)

func TestSources(t *testing.T) {
	box := sandbox(t)
	files := tree{
		"home/.config/git/ignore": "global\n!flag2",
		"extra":                   "flag*",
		"top/.ignore":             "above",
		"top/.gitignore":          "outside",
		"top/r/.git/info/exclude": "exclude",
		"top/r/.gitignore":        "git*",
		"top/r/d/.ignore":         "dot*\n!git2\n!.shown",
		"top/r/d/.rgignore":       "{rg,other}\n!dot2",
		"top/r/d/nested/.git/":    "",
	}
	for name := range strings.FieldsSeq("global flag flag2 above outside exclude git git2 dot dot2 rg .shown nested/git nested/dot") {
		files["top/r/d/"+name] = ""
	}
	files.write(t, box)
	const usual = ".shown dot2 flag flag2 git2 nested/git outside "
	for name, c := range map[string]struct {
		cfg  Config
		want string
	}{
		"default":      {Config{}, usual},
		"NoDot":        {Config{NoDot: true}, "above dot dot2 flag flag2 nested/dot nested/git outside rg"},
		"NoRgignore":   {Config{NoRgignore: true}, ".shown flag flag2 git2 nested/git outside rg"},
		"NoVCS":        {Config{NoVCS: true}, usual + "exclude git global"},
		"NoExclude":    {Config{NoExclude: true}, usual + "exclude"},
		"NoGlobal":     {Config{NoGlobal: true}, usual + "global"},
		"NoParent":     {Config{NoParent: true}, usual + "above exclude git"},
		"NoRequireGit": {Config{NoRequireGit: true}, ".shown dot2 flag flag2 git2"},
		"Hidden":       {Config{Hidden: true}, usual + ".ignore .rgignore"},
		"Files":        {Config{Dir: box, Files: []string{"extra"}}, ".shown dot2 flag2 git2 nested/git outside"},
		"Ceiling":      {Config{Ceiling: filepath.Join(box, "top/r/d")}, usual + "above"},
		"Globs":        {Config{Dir: box, Globs: []Glob{{"top/*/d/G*", true}, {"!*2", false}}}, "git global"},
	} {
		t.Run(name, func(t *testing.T) {
			wantFiles(t, c.cfg, filepath.Join(box, "top/r/d"), slices.Sorted(strings.FieldsSeq(c.want)))
		})
	}
}

func TestOutsideARepository(t *testing.T) {
	box := sandbox(t)
	tree{".gitignore": "a", "in/.gitignore": "b", "in/d/a": "", "in/d/b": ""}.write(t, box)
	start := filepath.Join(box, "in/d")
	wantFiles(t, Config{}, start, []string{"a", "b"})
	wantFiles(t, Config{Ceiling: start}, start, []string{"a", "b"})
	wantFiles(t, Config{Ceiling: filepath.Dir(start)}, start, []string{"a"})
	wantFiles(t, Config{NoRequireGit: true}, start, nil)
	tree{"home/.config/git/ignore": "/a"}.write(t, box)
	wantFiles(t, Config{NoRequireGit: true, NoParent: true}, start, []string{"b"})
	tree{".jj/": ""}.write(t, box)
	wantFiles(t, Config{}, start, nil)
}

func TestStartThroughASymlink(t *testing.T) {
	box := sandbox(t)
	tree{"r/.git/": "", "r/.gitignore": "/d/a", "r/d/a": "", "r/d/b": ""}.write(t, box)
	if err := testenv.Symlink(t, filepath.Join(box, "r/d"), filepath.Join(box, "link")); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, Config{}, filepath.Join(box, "link"), []string{"b"})
}

func TestVerdicts(t *testing.T) {
	var types Types
	types.Negate("c")
	d := withGitignore("*.o\n!.git")
	var err error
	if d.filter, err = New(Config{SkipGit: true, Types: &types}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Verdict{"a": Keep, "a.o": Ignored, ".a": Hidden, "a.c": Filtered, ".git": Filtered} {
		if got := d.Decide(name, false); got != want {
			t.Errorf("Decide(%q) = %v, want %v", name, got, want)
		}
		if n := testing.AllocsPerRun(10, func() { d.Decide(name, false) }); n != 0 {
			t.Errorf("Decide(%q) allocates", name)
		}
	}
}

func TestInputs(t *testing.T) {
	box := sandbox(t)
	tree{"r/.git/": "", "r/d/": "", "home/.gitconfig": "[include]\npath = more"}.write(t, box)
	f, _ := New(Config{})
	d, _ := f.Start(filepath.Join(box, "r/d"))
	for want := range strings.FieldsSeq(".ignore .git r/.git r/.gitignore r/.rgignore r/.git/config r/.git/info/exclude home/.gitconfig home/more home/.config/git/ignore") {
		if !slices.Contains(d.Inputs(), filepath.Join(box, want)) {
			t.Errorf("%s is not among the inputs %q", want, d.Inputs())
		}
	}
	if inputs := d.Child("e").Inputs(); inputs != nil {
		t.Errorf("a plain directory has inputs %q", inputs)
	}
}

func TestBadIgnoreFilesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"a\n{b\n":             `.ignore: line 2: error parsing glob "{b": unclosed alternate group`,
		"\xff\xfea\x00\n\x00": ".ignore: saved as UTF-16",
	} {
		box := sandbox(t)
		tree{".ignore": content}.write(t, box)
		_, errs := walk(t, Config{}, box)
		if _, ok := errors.AsType[*RuleError](errors.Join(errs...)); !ok || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%q: got %v, want %s", content, errs, want)
		}
	}
}

func TestTypes(t *testing.T) {
	box := sandbox(t)
	tree{"a.c": "", "a.h": "", "a.go": "", ".b.go": "", "a.zz": "", "d/Makefile": ""}.write(t, box)
	var types Types
	types.Clear("make")
	if err := errors.Join(types.Add("mine:*.{zz,y}"), types.Add("mine:include:c,go")); err != nil {
		t.Fatal(err)
	}
	types.Select("mine")
	types.Negate("h")
	wantFiles(t, Config{Types: &types}, box, []string{".b.go", "a.c", "a.go", "a.zz"})

	types.Select("make")
	if _, err := New(Config{Types: &types}); err == nil {
		t.Error("a cleared type was accepted")
	}
	for _, bad := range []string{"", "x", "x:", ":*.x", "all:*.x", "a-b:*.x", "x:y:z", "x:include:nothing"} {
		if types.Add(bad) == nil {
			t.Errorf("Add(%q) was accepted", bad)
		}
	}
	var all Types
	all.Select("all")
	wantFiles(t, Config{Types: &all}, box, []string{".b.go", "a.c", "a.go", "a.h", "d/Makefile"})
}

func TestGeneratedTreesAgreeWithRipgrep(t *testing.T) {
	if out, _ := exec.Command("rg", "--version").Output(); !strings.HasPrefix(string(out), "ripgrep 15.") {
		t.Skip("needs ripgrep 15")
	}
	for seed := range uint64(25) {
		box, g := sandbox(t), newGenerator(seed, "{a,b}", "{x,*.c}", "{a/b,ab}", "{a,{b,x}}", "x{,a}")
		files := tree{"r/.git/info/exclude": g.rule(), "r/" + g.pick(dirNames...) + "/.git/": "", "extra": g.rules()}
		g.fill(files, "r/", 3, ".ignore", ".rgignore")
		files["r/.gitignore"], files["r/.git/info/exclude"] = newGenerator(seed).rules(), newGenerator(^seed).rules()
		files.write(t, box)
		for range 4 {
			cfg, args := g.flags(filepath.Join(box, "r"))
			cmd := exec.Command("rg", append(args, "--files", "--null")...)
			cmd.Dir = cfg.Dir
			out, err := cmd.Output()
			if cmd.ProcessState.ExitCode() > 1 {
				t.Fatalf("rg %q: %v", args, err)
			}
			if wantFiles(t, cfg, cfg.Dir, splitSorted(string(out))); t.Failed() {
				t.Fatalf("seed %d: rg %q", seed, args)
			}
		}
	}
}

// flags returns a random Config and the same as ripgrep's flags.
func (g generator) flags(dir string) (Config, []string) {
	cfg := Config{Dir: dir, Types: new(Types)}
	var args []string
	sometimes := func(flag string) bool {
		chosen := g.IntN(4) == 0
		if chosen {
			args = append(args, flag)
		}
		return chosen
	}
	cfg.Hidden, cfg.NoDot, cfg.NoVCS = sometimes("--hidden"), sometimes("--no-ignore-dot"), sometimes("--no-ignore-vcs")
	cfg.NoExclude, cfg.NoRequireGit = sometimes("--no-ignore-exclude"), sometimes("--no-require-git")
	if sometimes("--ignore-file=../extra") {
		cfg.Files = []string{"../extra"}
	} else {
		cfg.FoldCase = sometimes("--ignore-file-case-insensitive")
	}
	if sometimes("-tc") {
		cfg.Types.Select("c")
	}
	for _, flag := range []string{"glob", "glob", "iglob"} {
		if pattern := g.rule(); sometimes(fmt.Sprintf("--%s=%s", flag, pattern)) {
			cfg.Globs = append(cfg.Globs, Glob{pattern, flag == "iglob"})
		}
	}
	return cfg, args
}
