// Command fsu-grep searches files for a pattern. It takes ripgrep's flags and
// prints what ripgrep prints; docs/cli.md is its manual.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"fsu/internal/grepflags"
	"fsu/internal/version"
)

// The exit statuses, as in grep.
const (
	exitFound    = 0
	exitNotFound = 1
	exitError    = 2
)

// ripgrepVersion is the release whose flags and output this program follows.
const ripgrepVersion = "15.2.0"

func main() {
	delayFirstCollection()
	os.Exit(run(os.Args[1:]))
}

// delayFirstCollection lets the heap reach 24 MiB rather than 4 before it is
// first collected. Most searches then end with no collection, which saves a
// listing a tenth of its time.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(600)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func run(args []string) int {
	reportClosedPipes()
	status, err := dispatch(args)
	switch {
	case err == nil:
		return status
	case isClosedPipe(err):
		return exitFound // the reader has all that it wants
	}
	warn(err)
	return exitError
}

func dispatch(args []string) (status int, err error) {
	s, err := grepflags.Parse(args, os.Getenv(grepflags.ConfigEnv), warn)
	if err != nil {
		return exitError, err
	}
	if s.Change != (grepflags.Change{}) && s.Action < grepflags.ShortHelp {
		return change(s)
	}
	switch s.Action {
	case grepflags.ShortHelp, grepflags.LongHelp:
		return show(grepflags.Help(s.Action == grepflags.LongHelp))
	case grepflags.ShortVersion:
		return show(versionLine())
	case grepflags.LongVersion:
		return show(versionLine() + "\nfeatures:+pcre2\n\n" + backtrackVersion)
	case grepflags.BacktrackVersion:
		return show(backtrackVersion)
	case grepflags.Generate:
		return show(grepflags.Generated(s.Generate, version.Version))
	case grepflags.BuildIndex:
		return buildIndex(s)
	case grepflags.ListTypes:
		return listTypes(s)
	default:
		return search(s)
	}
}

func show(text string) (status int, err error) {
	_, err = os.Stdout.WriteString(text)
	return exitFound, err
}

const backtrackVersion = "PCRE2 syntax is available (through the regexp2 library, with no JIT)\n"

// programName is rg under a link of that name, since callers know ripgrep's
// errors by their first words.
func programName() string {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "rg" {
		return "rg"
	}
	return "fsu-grep"
}

// versionLine leads with ripgrep's name and version when the program is run as
// rg, since editors read them to decide which flags they may use.
func versionLine() string {
	if programName() == "rg" {
		return fmt.Sprintf("ripgrep %s (compatible: fsu-grep %s)\n", ripgrepVersion, version.Version)
	}
	return fmt.Sprintf("fsu-grep %s (compatible: ripgrep %s)\n", version.Version, ripgrepVersion)
}

func listTypes(s *grepflags.Settings) (status int, err error) {
	types, err := fileTypes(s.Filter.Types)
	if err != nil {
		return exitError, err
	}
	var list strings.Builder
	for _, t := range types.List() {
		fmt.Fprintf(&list, "%s: %s\n", t.Name, strings.Join(t.Globs, ", "))
	}
	return show(list.String())
}
