package main

import (
	_ "embed" // for queries.tsv
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed queries.tsv
var queryTable string

// A query is a line of queries.tsv.
type query struct {
	flags   []string
	pattern string
}

func (q query) args() []string { return append(slices.Clone(q.flags), "-e", q.pattern) }

func (q query) String() string {
	return "`" + strings.Join(append(slices.Clone(q.flags), q.pattern), " ") + "`"
}

// queries returns those of the given classes that -only lets through.
func (b *bench) queries(classes ...string) []query {
	var queries []query
	for line := range strings.SplitSeq(queryTable, "\n") {
		fields := strings.Split(line, "\t")
		if !slices.Contains(classes, fields[0]) || !b.only.MatchString(fields[2]) {
			continue
		}
		q := query{pattern: fields[2]}
		if fields[1] != "-" {
			q.flags = strings.Fields(fields[1])
		}
		queries = append(queries, q)
	}
	return queries
}

// dataDirectory is the same one that the Makefile keeps its tools in.
func dataDirectory() (string, error) {
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		cache = filepath.Join(home, ".cache")
	}
	dir := filepath.Join(cache, "fsu-bench")
	return dir, os.MkdirAll(dir, 0o755)
}

// cached returns the path of name in the data directory. If it is missing,
// create makes it under another name, so that an interrupted run leaves no half.
func (b *bench) cached(name string, create func(path string) error) (string, error) {
	path := filepath.Join(b.data, name)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	fmt.Fprintln(os.Stderr, "preparing", path)
	defer useHome(userHome)()
	partial := path + ".partial"
	return path, inOrder(
		func() error { return os.RemoveAll(partial) },
		func() error { return create(partial) },
		func() error { return os.Rename(partial, path) },
	)
}

// unpackLinux fills the directory $1. Debian ends the tree's .gitignore with a
// block that hides everything, which has to go.
const unpackLinux = `
ls linux-source-6.12_*.deb >/dev/null 2>&1 || apt-get download linux-source-6.12
deb=$(ls linux-source-6.12_*.deb | tail -n 1)
mkdir "$1"
dpkg-deb --fsys-tarfile "$deb" | tar -xO ./usr/src/linux-source-6.12.tar.xz | tar -xJ --strip-components 1 -C "$1"
sed -i '/Debian packaging/,$d' "$1/.gitignore"
git init -q "$1"`

func (b *bench) linuxTree() (string, error) {
	tree, err := b.cached("linux", func(path string) error { return shell(b.data, unpackLinux, path).run() })
	if err != nil {
		return "", fmt.Errorf("fetching Debian's linux-source-6.12 (try apt-get update, or name a Linux tree with -tree): %w", err)
	}
	return tree, nil
}

func goSourceTree() (string, error) {
	defer useHome(userHome)()
	goroot, err := program("", "go", "env", "GOROOT").output()
	return filepath.Join(strings.TrimSpace(goroot), "src"), err
}

// derived names data made from the tree, apart from that of any other tree.
func (b *bench) derived(kind string) string {
	if b.tree == filepath.Join(b.data, "linux") {
		return "linux-" + kind
	}
	return strings.ReplaceAll(b.tree, string(filepath.Separator), "_") + "-" + kind
}

// sources lists the tree's C files, in a fixed order.
func (b *bench) sources() ([]string, error) {
	paths, err := program(b.tree, "rg", "--files", "--null", "--glob", "*.[ch]").paths()
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no C files", b.tree)
	}
	slices.Sort(paths)
	for i, path := range paths {
		paths[i] = filepath.Join(b.tree, path)
	}
	return paths, err
}

// bigFile returns a file of 1 GiB, made of the tree's C files end to end.
func (b *bench) bigFile() (string, error) {
	return b.cached(b.derived("1GiB.txt"), func(path string) error {
		sources, err := b.sources()
		if err != nil {
			return err
		}
		out, err := os.Create(path)
		if err != nil {
			return err
		}
		defer out.Close()
		for i, size := 0, 0; size < 1<<30; i++ {
			data, err := os.ReadFile(sources[i%len(sources)])
			if err != nil {
				return err
			}
			if _, err := out.Write(data); err != nil {
				return err
			}
			size += len(data)
		}
		return out.Sync()
	})
}

// withCopy lends use a copy of the tree, which it must leave as it found it.
// The copy is kept for the next run unless use fails or is interrupted.
func (b *bench) withCopy(use func(dir string) error) error {
	kept, err := b.cached(b.derived("copy"), func(path string) error {
		return shell("", `cp -a "$1" "$2"; sync`, b.tree, path).run()
	})
	lent := filepath.Join(b.scratch, "tree")
	return inOrder(
		func() error { return err },
		func() error { return os.Rename(kept, lent) },
		func() error { return use(lent) },
		func() error { return os.Rename(lent, kept) },
	)
}

// writeFiles fills a new scratch directory with n files.
func (b *bench) writeFiles(name string, n int, file func(i int) (path, content string)) (string, error) {
	dir := filepath.Join(b.scratch, name)
	for i := range n {
		path, content := file(i)
		if err := writeFile(filepath.Join(dir, path), []byte(content)); err != nil {
			return "", err
		}
	}
	return dir, syncDisks()
}

func writeFile(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}

// syncDisks keeps one side from paying for writes that the other left pending.
func syncDisks() error { return program("", "sync").run() }

// numberedLines returns n distinct lines of C, of about 52 bytes each.
func numberedLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "\tvalue_%05d = read_register(device, OFFSET_%05d);\n", i, i)
	}
	return text.String()
}

func smallFile(i int) (path, content string) {
	return fmt.Sprintf("d%d/f%d.c", i/100, i), numberedLines(80)
}

func totalSize(dir string, paths []string) (total uint64, err error) {
	for _, path := range paths {
		info, err := os.Stat(filepath.Join(dir, path))
		if err != nil {
			return 0, err
		}
		total += uint64(info.Size())
	}
	return total, nil
}

// nodePeers returns the directory that the peers from npm are installed in.
func (b *bench) nodePeers() (string, error) {
	return b.cached("node", func(path string) error {
		return program("", "npm", "install", "--prefix", path, "--ignore-scripts", "--no-audit", "--no-fund",
			"@modelcontextprotocol/server-filesystem@2026.8.31", "@ff-labs/fff-node@0.11.0").run()
	})
}
