package minify

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// libraries are among those that npm is shipped with, and need only each other.
var libraries = []string{"balanced-match", "brace-expansion", "diff", "ini", "minimatch", "ms", "semver"}

// useLibraries prints results, errors and function names from the libraries in
// the directory that lib names.
const useLibraries = `
const load = name => require(lib + '/' + name)
const semver = load('semver'), diff = load('diff'), ini = load('ini'), ms = load('ms'), {minimatch} = load('minimatch')
const versions = ['1.2.3', '1.10.0', '2.0.0-rc.1', '0.0.4+b7', 'v3.1.4']
for (const range of ['^1.2', '~1.2.3 || >=3', '0.0.x', '1.2 - 2', '*'])
  console.log(semver.validRange(range), versions.filter(v => semver.satisfies(v, range)), semver.minVersion(range).raw)
try { new semver.SemVer('one') } catch (e) { console.log(e.name, e.message) }
const patch = diff.createPatch('f', 'a\nb\nc\nd\n', 'a\nB\nc\nd\ne')
console.log(patch, diff.applyPatch('a\nb\nc\nd\n', patch), diff.diffWords('é one two', 'é three two'))
for (const glob of ['**/*.{js,ts}', '!(a|b)/?.js', '[[:alpha:]]/{1..3}.*'])
  console.log(String(minimatch.makeRe(glob)), ['a/1.js', 'c/x.js', '.h/y.ts'].filter(minimatch.filter(glob)))
console.log(ini.stringify(ini.parse('a=1\n[s.t]\nb[]="x;y" ; c\nb[]=true')), ms('1.5h'), ms(9e7, {long: true}))
for (const library of [semver, diff, ini, load('minimatch')])
  console.log(Object.values(library).filter(f => typeof f == 'function').map(f => f.name + '/' + f.length).join())
`

// npmLibraries returns the directory of npm's own dependencies.
func npmLibraries(t *testing.T) string {
	t.Helper()
	npm, err := exec.LookPath("npm")
	if err == nil {
		npm, err = filepath.EvalSymlinks(npm)
	}
	dir := filepath.Join(filepath.Dir(npm), "..", "node_modules")
	for i := 0; err == nil && i < len(libraries); i++ {
		_, err = os.Stat(filepath.Join(dir, libraries[i]))
	}
	if err != nil {
		t.Skip("needs npm and the libraries that come with it: ", err)
	}
	return dir
}

// minifyTree copies the directory from, with its scripts minified, and returns
// the bytes that this saved.
func minifyTree(t *testing.T, from, to string, o Options) (saved int) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
	err := filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, "js") {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		code, err := JS(t.Context(), source, o)
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		saved += len(source) - len(code)
		return os.WriteFile(path, code, 0o644)
	})
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestLibrariesBehaveTheSameUnderNode(t *testing.T) {
	original := npmLibraries(t)
	run := func(dir string) string { return runNode(t, "const lib = "+strconv.Quote(dir)+useLibraries) }
	want := run(original)
	for _, o := range []Options{{}, {Mangle: true, Wrap: true}} {
		dir := filepath.Join(t.TempDir(), "node_modules")
		for _, name := range libraries {
			if minifyTree(t, filepath.Join(original, name), filepath.Join(dir, name), o) <= 0 {
				t.Errorf("%+v did not shrink %s", o, name)
			}
		}
		if got := run(dir); got != want {
			t.Errorf("%+v printed\n%s\nwant\n%s", o, got, want)
		}
	}
}
