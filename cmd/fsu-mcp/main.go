// Command fsu-mcp is a file server for coding agents. It speaks the Model
// Context Protocol on standard input and output.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"fsu/internal/sys"
	"fsu/internal/tools"
	"fsu/internal/version"
	"fsu/mcpshim"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	opts, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "fsu-mcp: %v\nRun fsu-mcp --help for the flags.\n", err)
		return 2
	case opts.version:
		fmt.Println("fsu-mcp", version.Version)
		return 0
	}
	if err := serve(opts); err != nil {
		fmt.Fprintln(os.Stderr, "fsu-mcp:", err)
		return 1
	}
	return 0
}

func serve(opts *options) error {
	settings := opts.settings
	settings.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: opts.logLevel}))
	for _, warning := range opts.warnings {
		settings.Log.Warn(warning)
	}
	if settings.LogDir != "" {
		audit, err := openAuditLog(settings.LogDir, auditLogSize)
		if err != nil {
			return err
		}
		settings.Audit = audit
	}
	session, err := tools.NewSession(settings)
	if err != nil {
		return err
	}

	ctx, stop := sys.InterruptContext()
	defer stop()
	// A client that goes away must not kill us in the middle of a change.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	err = mcpshim.Serve(ctx, session, os.Stdin, os.Stdout)
	if errors.Is(err, syscall.EPIPE) {
		err = nil
	}
	return errors.Join(err, session.Close())
}
