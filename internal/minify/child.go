package minify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
)

// Esbuild's parser recurses without bound and cannot be cancelled, so a large
// source goes to a copy of the running program, which may crash or be killed.

const (
	// childVariable holds the Options, as JSON, in the environment of that copy.
	childVariable = "FSU_MINIFY_CHILD"
	// childStack allows several times the 10,000 levels at which Node gives up.
	childStack = 256 << 20
	// exitRefused is the status of a child that printed an ordinary error.
	exitRefused = 1
)

// program is the running program's file, as it was at the start.
var program struct {
	path string
	info fs.FileInfo
}

func init() {
	if options, isChild := os.LookupEnv(childVariable); isChild {
		if err := serve(options); err != nil {
			fmt.Fprint(os.Stderr, err)
			os.Exit(exitRefused)
		}
		os.Exit(0)
	}
	program.path, _ = os.Executable() // A failure shows when the file is needed.
	program.info, _ = os.Stat(program.path)
}

// serve minifies standard input to standard output.
func serve(options string) error {
	debug.SetMaxStack(childStack)
	var o Options
	source, err := io.ReadAll(os.Stdin)
	if err = cmp.Or(err, json.Unmarshal([]byte(options), &o)); err != nil {
		return err
	}
	code, err := inProcess(source, o)
	if err == nil {
		_, err = os.Stdout.Write(code)
	}
	return err
}

func inChild(ctx context.Context, source []byte, o Options) ([]byte, error) {
	// The program may lie where an agent can write.
	if now, err := os.Stat(program.path); err != nil || !os.SameFile(now, program.info) || !now.ModTime().Equal(program.info.ModTime()) {
		return nil, errors.New("the server's program has been replaced since it started; restart it to minify a file of this size")
	}
	options, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program.path)
	cmd.Env, cmd.Stdin = append(os.Environ(), childVariable+"="+string(options)), bytes.NewReader(source)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	code, err := cmd.Output()
	switch {
	case err == nil:
		return code, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState.ExitCode() == exitRefused:
		return nil, errors.New(stderr.String())
	case strings.Contains(stderr.String(), "stack overflow"):
		return nil, errors.New("the code nests too deeply to be parsed")
	}
	return nil, fmt.Errorf("the minifier failed: %w", err)
}
