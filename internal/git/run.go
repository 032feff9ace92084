package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fsu/internal/text"
	"fsu/internal/workspace"
)

// exitGrace is how long git has to remove its lock files after an interrupt,
// and how long a program that it left running may hold its output open.
const exitGrace = 2 * time.Second

// maxLockPause is the longest of the doubling pauses in which we wait for the
// index's lock, about a second in all. A lock held longer was probably left by a crash.
const maxLockPause = 700 * time.Millisecond

// maxErrorText is how many of the last bytes of git's errors are kept. A hook can print any amount.
const maxErrorText = 16 << 10

// A runner starts git commands. A copy may be given further settings.
type runner struct {
	ctx     context.Context
	program string
	dir     string
	// path lists the directories of PATH that no agent can write to.
	path      []string
	env       []string
	overrides settings
	stdin     string
	// stderr, if set, gets all of git's messages, even from a command that succeeds.
	stderr io.Writer
}

// keptVariables are the prefixes of git's own variables that are passed on.
// The others choose a repository, name programs or write traces.
var keptVariables = []string{
	"GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL=", "GIT_CONFIG_SYSTEM=", "GIT_CONFIG_NOSYSTEM=",
	"GIT_CEILING_DIRECTORIES=", "GIT_DISCOVERY_ACROSS_FILESYSTEM=",
}

// loaderVariables list places from which git, or a filter's interpreter, loads
// code. A relative or empty entry, as in "/opt/lib:", means the work tree.
var loaderVariables = strings.Fields(`
	LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT GCONV_PATH LOCPATH
	DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH DYLD_FRAMEWORK_PATH DYLD_INSERT_LIBRARIES
	BASH_ENV PYTHONPATH PYTHONHOME NODE_PATH PERL5LIB PERLLIB RUBYLIB CLASSPATH`)

var fixedVariables = []string{
	"LC_ALL=C",
	"GIT_TERMINAL_PROMPT=0",
	// A partial clone would fetch what it lacks, through ssh and credential helpers.
	"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=",
	// Settings can send a trace to any file.
	"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0",
}

func newRunner(ctx context.Context, ws *workspace.Workspace, dir string, hooks bool) (runner, error) {
	r := runner{ctx: ctx, dir: dir, overrides: slices.Concat(inheritedSettings(), fixedSettings)}
	r.path = trustedPlaces(ws, os.Getenv("PATH"))
	r.program = r.lookPath("git")
	if r.program == "" || toolCanChange(ws, r.program) {
		return r, errors.New("git is not on PATH, outside the writable directories; install it, or start the server with --read-only for the directory that holds it")
	}
	if !hooks {
		// Nothing can be below a file. On Windows, NUL would be a relative path and /dev/null an ordinary one.
		r.overrides = append(r.overrides, setting{key: "core.hookspath", value: r.program})
	}
	path := "PATH=" + strings.Join(r.path, string(os.PathListSeparator))
	r.env = slices.Concat(inheritedVariables(ws), fixedVariables, []string{path})
	return r, nil
}

// trustedPlaces returns the entries of a list like PATH that no agent can write to.
func trustedPlaces(ws *workspace.Workspace, list string) []string {
	return slices.DeleteFunc(filepath.SplitList(list), func(place string) bool { return !filepath.IsAbs(place) || toolCanChange(ws, place) })
}

// inheritedVariables returns the part of the server's environment that git gets.
func inheritedVariables(ws *workspace.Workspace) (env []string) {
	for _, variable := range os.Environ() {
		upper := strings.ToUpper(variable)
		switch name, value, _ := strings.Cut(variable, "="); {
		case slices.Contains(loaderVariables, strings.ToUpper(name)):
			if places := trustedPlaces(ws, value); len(places) > 0 {
				env = append(env, name+"="+strings.Join(places, string(os.PathListSeparator)))
			}
		case !strings.HasPrefix(upper, "GIT_"), slices.ContainsFunc(keptVariables, func(kept string) bool { return strings.HasPrefix(upper, kept) }):
			env = append(env, variable)
		}
	}
	return env
}

// lookPath returns the program that git would run for a bare name, or "".
func (r runner) lookPath(name string) string {
	for _, dir := range r.path {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program
		}
	}
	return ""
}

// inheritedSettings returns those that the server's environment gives to git.
func inheritedSettings() (list settings) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // Unset means none.
	for i := range n {
		key, ok := os.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			break
		}
		list = append(list, setting{key: key, value: os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))})
	}
	return list
}

// reading returns a runner whose commands get input.
func (r runner) reading(input string) runner {
	r.stdin = input
	return r
}

// withVariable returns a runner whose commands have NAME=value in their environment.
func (r runner) withVariable(variable string) runner {
	r.env = append(slices.Clip(r.env), variable)
	return r
}

// withIndex returns a runner whose commands use another index file.
func (r runner) withIndex(file string) runner { return r.withVariable("GIT_INDEX_FILE=" + file) }

// with returns a runner whose commands have more settings.
func (r runner) with(more ...setting) runner {
	r.overrides = slices.Concat(r.overrides, more)
	return r
}

// uncancellable returns a runner whose commands finish even if the call is cancelled.
func (r runner) uncancellable() runner {
	r.ctx = context.WithoutCancel(r.ctx)
	return r
}

// output runs git and returns all that it printed. It retries while the index is
// locked, since any git status locks it briefly and git itself does not wait.
func (r runner) output(args ...string) (string, error) {
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		var out strings.Builder
		err := r.stream(&out, args...)
		if pause > maxLockPause || !failedWith(err, "index.lock': File exists") {
			return out.String(), err
		}
		time.Sleep(pause)
	}
}

// fields runs git and returns the NUL-terminated fields that it printed.
func (r runner) fields(args ...string) ([]string, error) {
	out, err := r.output(args...)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// stream runs git with its output going to out.
func (r runner) stream(out io.Writer, args ...string) error {
	cmd := exec.CommandContext(r.ctx, r.program, append([]string{"--no-pager"}, args...)...)
	cmd.Dir, cmd.WaitDelay = r.dir, exitGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	// Unlike -c, these variables can carry a key that holds an equals sign.
	cmd.Env = append(slices.Clip(r.env), "GIT_CONFIG_COUNT="+strconv.Itoa(len(r.overrides)))
	for i, s := range r.overrides {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	stderr := text.NewTail(maxErrorText)
	cmd.Stdout, cmd.Stderr = out, stderr
	if r.stderr != nil {
		cmd.Stderr = io.MultiWriter(stderr, r.stderr)
	}
	if r.stdin != "" {
		cmd.Stdin = strings.NewReader(r.stdin)
	}
	switch err := cmd.Run(); {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return nil
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case errors.Is(err, syscall.E2BIG):
		return errors.New("the paths or names do not fit on git's command line; give fewer, or the directories that hold them")
	default:
		return &commandError{command: args[0], message: errorText(stderr), err: err}
	}
}

// errorText returns git's errors. It drops warnings, which may name a hidden
// path, and hints, which are meant for a shell.
func errorText(stderr *text.Excerpt) string {
	var kept strings.Builder
	end, _, midLine := stderr.Kept()
	if midLine {
		end = end[text.LineEnd(end, 0):] // It may be the rest of a warning.
	}
	for line := range strings.Lines(string(end)) {
		if !strings.HasPrefix(line, "warning: ") && !strings.HasPrefix(line, "hint:") {
			kept.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
		}
	}
	return strings.TrimSpace(kept.String())
}

// A WroteError is a failure after git began to write. It says what was left changed.
type WroteError struct{ error }

// A commandError is a failure of git itself.
type commandError struct {
	command, message string
	err              error
}

func (e *commandError) Error() string {
	if e.message == "" {
		return fmt.Sprintf("git %s: %v", e.command, e.err)
	}
	return fmt.Sprintf("git %s: %s", e.command, e.message)
}

// failedWith reports whether git failed with a message that holds phrase.
func failedWith(err error, phrase string) bool {
	e, ok := errors.AsType[*commandError](err)
	return ok && strings.Contains(e.message, phrase)
}
