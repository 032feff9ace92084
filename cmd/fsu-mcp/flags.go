package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
)

const usage = `Usage: fsu-mcp [flags] [DIR...]

Serves file tools to a coding agent over MCP on standard input and output.
Each DIR may be read and changed. With none, nothing can be changed, and the
client's roots, or else the working directory, can be read.

Access:
  --allowed-paths A,B          more directories that may be read and changed
  --read-only DIR              a directory that may only be read (repeatable)
  --deny GLOB                  paths that are never read or changed (repeatable)
  --tools ultra|ubi|all        the set of tools (ultra)
  --git-hooks                  let the git tool run the repository's hooks

Safety:
  --auto-occ off|warn|block    when a file changed since the agent saw it (warn,
                               which refuses edits by line and write_file)
  --backup-dir DIR             keep backups and trash here, not with the state
  --backup-max-age AGE         days, or a duration such as 72h (7)
  --backup-max-count N         the most backups to keep (no limit)
  --risk-threshold-medium PCT  share of a file that makes an edit MEDIUM (20)
  --risk-threshold-high PCT    and HIGH (75)
  --risk-occurrences-medium N  replacements that make an edit MEDIUM (50)
  --risk-occurrences-high N    and HIGH (100)

Size and speed:
  --max-response-size SIZE     the most text in a reply (32KiB)
  --max-search-results N       the most results on a page of a search (1000)
  --max-list-items N           the most entries in a listing (500)
  --parallel-ops N             the most workers for a call (one per processor)
  --no-index                   always scan; build no index

Logs:
  --log-dir DIR                keep an audit log, without file contents
  --log-level LEVEL            debug, info, warn or error, on standard error (info)
  --debug                      the same as --log-level debug
  --version                    print the version

Accepted and ignored: --compact-mode, --cache-size, --binary-threshold,
--vscode-api, --normalizer-rules.

Environment:
  FSU_STATE_DIR     the journal, backups, trash and locks
  FSU_CACHE_DIR     indexes; safe to delete
  MCP_WSL_AUTOSYNC  true mirrors each write from WSL to Windows
`

type options struct {
	settings tool.Settings
	logLevel slog.Level
	version  bool
	warnings []string
}

// parseFlags takes flags with one dash or two, before and after directories:
// a --deny that came last must not be lost.
func parseFlags(args []string) (*options, error) {
	opts := &options{settings: tool.DefaultSettings()}
	opts.settings.WSLAutoSync, _ = strconv.ParseBool(os.Getenv("MCP_WSL_AUTOSYNC")) // Anything else is off.
	flags := opts.flagSet()
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		dirs := min(1, len(rest))
		if parsed := args[:len(args)-len(rest)]; len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			dirs = len(rest)
		}
		opts.settings.Dirs, args = append(opts.settings.Dirs, rest[:dirs]...), rest[dirs:]
	}
	s := &opts.settings
	if slices.Contains(s.Dirs, "") || slices.Contains(s.ReadOnly, "") {
		return nil, errors.New("a directory's name is empty")
	}
	if s.Risk.MediumPercent > s.Risk.HighPercent || s.Risk.MediumOccurrences > s.Risk.HighOccurrences {
		opts.warnings = append(opts.warnings, "a medium risk threshold is above the high one, so no edit is rated MEDIUM by it")
	}
	return opts, nil
}

func (o *options) flagSet() *flag.FlagSet {
	s := &o.settings
	f := flag.NewFlagSet("fsu-mcp", flag.ContinueOnError)
	f.SetOutput(io.Discard)

	f.Func("allowed-paths", "", func(list string) error {
		for dir := range strings.SplitSeq(list, ",") {
			if dir = strings.TrimSpace(dir); dir != "" {
				s.Dirs = append(s.Dirs, dir)
			}
		}
		return nil
	})
	f.Func("read-only", "", appendTo(&s.ReadOnly))
	f.Func("deny", "", appendTo(&s.Deny))
	f.Func("tools", "", oneOf(&s.Toolset, "ultra", "ubi", "all"))
	f.BoolVar(&s.GitHooks, "git-hooks", false, "")

	f.Func("auto-occ", "", oneOf(&s.AutoOCC, "off", "warn", "block"))
	f.Func("backup-dir", "", directory(&s.BackupDir))
	f.Func("backup-max-age", "", age(&s.BackupMaxAge))
	f.Func("backup-max-count", "", atLeast(&s.BackupMaxCount, 0))
	f.Func("risk-threshold-medium", "", percent(&s.Risk.MediumPercent))
	f.Func("risk-threshold-high", "", percent(&s.Risk.HighPercent))
	f.Func("risk-occurrences-medium", "", atLeast(&s.Risk.MediumOccurrences, 1))
	f.Func("risk-occurrences-high", "", atLeast(&s.Risk.HighOccurrences, 1))

	f.Func("max-response-size", "", size(&s.MaxResponseSize, tool.MinResponseSize))
	f.Func("max-search-results", "", atLeast(&s.MaxSearchResults, 1))
	f.Func("max-list-items", "", atLeast(&s.MaxListItems, 1))
	f.Func("parallel-ops", "", atLeast(&s.ParallelOps, 0))
	f.BoolVar(&s.NoIndex, "no-index", false, "")

	f.Func("log-dir", "", directory(&s.LogDir))
	f.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "")
	f.BoolFunc("debug", "", ifTrue(func() error { o.logLevel = slog.LevelDebug; return nil }))
	f.BoolVar(&o.version, "version", false, "")

	o.addForeignFlags(f)
	return f
}

// addForeignFlags covers the rest of what configurations for MCP Filesystem Ultra pass.
func (o *options) addForeignFlags(f *flag.FlagSet) {
	f.Bool("compact-mode", true, "")
	f.Bool("vscode-api", true, "")
	f.String("cache-size", "", "")
	f.String("binary-threshold", "", "")
	f.Func("normalizer-rules", "", func(string) error {
		o.warnings = append(o.warnings, "--normalizer-rules is ignored: the usual aliases are built in")
		return nil
	})
	noHooks := errors.New("fsu-mcp runs no hooks, and will not start as if yours were guarding it; use --deny and --read-only")
	f.BoolFunc("hooks-enabled", "", ifTrue(func() error { return noHooks }))
	f.Func("hooks-config", "", func(string) error { return noHooks })
	f.BoolFunc("bench", "", ifTrue(func() error { return errors.New("the benchmarks are run by make bench") }))
}

func ifTrue(then func() error) func(string) error {
	return func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			return then()
		}
		return err
	}
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

func oneOf(dst *string, choices ...string) func(string) error {
	return func(value string) error {
		*dst = strings.ToLower(value)
		if !slices.Contains(choices, *dst) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
		return nil
	}
}

// directory takes any spelling that the tools do, since clients start us with no shell to expand ~.
func directory(dst *string) func(string) error {
	return func(value string) (err error) {
		if *dst, err = workspace.ThisHost().Native(value); err == nil && value != "" {
			*dst, err = workspace.Real(*dst)
		}
		return err
	}
}

func atLeast(dst *int, least int) func(string) error {
	return func(value string) (err error) {
		if *dst, err = strconv.Atoi(value); err != nil || *dst < least {
			return fmt.Errorf("want a whole number, at least %d", least)
		}
		return nil
	}
}

func percent(dst *float64) func(string) error {
	return func(value string) (err error) {
		if *dst, err = strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64); err != nil || !(*dst > 0 && *dst <= 100) {
			return errors.New("want a percentage above 0, at most 100")
		}
		return nil
	}
}

func size(dst *int, least uint64) func(string) error {
	return func(value string) error {
		n, err := humanize.ParseBytes(value)
		if err != nil || n < least || n > math.MaxInt32 {
			return fmt.Errorf("want a size from %s to 2 GB", humanize.IBytes(least))
		}
		*dst = int(n)
		return nil
	}
}

func age(dst *time.Duration) func(string) error {
	return func(value string) (err error) {
		if days, notDays := strconv.ParseUint(strings.TrimSuffix(value, "d"), 10, 16); notDays == nil {
			*dst = time.Duration(days) * 24 * time.Hour
		} else {
			*dst, err = time.ParseDuration(value)
		}
		if err != nil || *dst <= 0 {
			return errors.New("want a positive number of days, or a duration such as 72h")
		}
		return nil
	}
}
