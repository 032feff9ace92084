package main

import (
	"os"
	"os/exec"
	"strings"

	"fsu/internal/grepflags"
	"fsu/scan/print"
)

// printConfig settles the output settings that the flags left open.
func printConfig(s *grepflags.Settings, j *job) print.Config {
	cfg := s.Print
	terminal, vimgrep := isTerminal(os.Stdout), cfg.PerMatch
	cfg.Format = format(s)
	cfg.Column = s.Column.Or(vimgrep)
	cfg.Heading = s.Heading.Or(terminal) && !vimgrep
	cfg.WithPath = s.WithPath.Or(vimgrep || !j.oneFile())
	cfg.LineNumber = s.LineNumber.Or(cfg.Format == print.JSON || terminal && !j.onlyStdin() || cfg.Column || vimgrep || s.Code.Def != "")
	cfg.EscapePaths = terminal
	cfg.Multiline = j.Pattern != nil && j.Pattern.SpansLines()
	if s.Match.CRLF {
		cfg.Terminator = print.CRLF
	} else if s.Match.NullData {
		cfg.Terminator = print.NUL
	}
	if s.Color.Or(terminal && terminalWantsColor()) {
		cfg.Colors = &s.Colors
		if cfg.Hyperlink.Uses("host") {
			cfg.Hyperlink.Host = hostname(s.HostnameBin)
		}
		if distro := os.Getenv("WSL_DISTRO_NAME"); distro != "" {
			cfg.Hyperlink.WSLPrefix = "wsl$/" + distro
		}
	}
	return cfg
}

func format(s *grepflags.Settings) print.Format {
	switch f := s.Print.Format; {
	case s.Action == grepflags.ListFiles:
		return print.Files
	case f == print.Count && s.Print.OnlyMatching:
		return print.CountMatches
	default:
		return f
	}
}

// hostname asks program, if there is one, and otherwise the system. A link
// with no host still works on this machine, so neither may fail the search.
func hostname(program string) string {
	if program != "" {
		if out, err := exec.Command(program).Output(); err == nil {
			return strings.TrimSpace(string(out))
		}
	}
	name, _ := os.Hostname()
	return name
}
