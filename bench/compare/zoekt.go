package main

import (
	_ "embed" // for zoekt_driver.go
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
)

// zoektModule is at its latest commit; Zoekt tags no releases.
const zoektModule = "github.com/sourcegraph/zoekt@v0.0.0-20260114143800-c747a3bccc2a"

//go:embed zoekt_driver.go
var zoektDriver string

// zoektProgram builds the driver in a module of its own, which keeps Zoekt out of our go.mod.
func (b *bench) zoektProgram() (string, error) {
	dir, err := b.cached(fmt.Sprintf("zoekt-%x", xxhash.Sum64String(zoektModule+zoektDriver)), func(path string) error {
		if err := writeFile(filepath.Join(path, "main.go"), []byte(zoektDriver)); err != nil {
			return err
		}
		return shell(path, `go mod init peer; go get "$1"; go build -mod=mod -o zoekt main.go`, zoektModule).run()
	})
	return filepath.Join(dir, "zoekt"), err
}

// serveZoekt starts Zoekt on an index of the files that search_files covers.
func (b *bench) serveZoekt() (*server, error) {
	zoekt, err := b.zoektProgram()
	if err != nil {
		return nil, err
	}
	shards, err := b.cached(b.derived("zoekt"), func(path string) error {
		if err := os.Mkdir(path, 0o755); err != nil {
			return err
		}
		args := append([]string{zoekt, path}, b.ripgrepLikeServer("--files", "--null").args...)
		return shell(b.tree, `zoekt=$1 dir=$2; shift 2; "$@" | "$zoekt" index "$dir"`, args...).run()
	})
	if err != nil {
		return nil, err
	}
	return program(b.tree, zoekt, "search", shards).serve()
}

// askZoekt returns how many lines Zoekt counts, and the time that it took inside its process.
func askZoekt(zoekt *server, pattern string) (lines int, took time.Duration, err error) {
	return zoekt.askDriver(object{"Pattern": pattern})
}
