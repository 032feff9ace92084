package tool

import (
	"io"
	"log/slog"
	"time"

	"fsu/edit"
	"fsu/internal/core"
)

// Settings are what the command line decides. Start from [DefaultSettings].
type Settings struct {
	// Dirs may be read and changed, and ReadOnly only read. Deny holds globs of
	// paths that are out of bounds.
	Dirs, ReadOnly, Deny []string
	// Toolset is ultra, ubi or all.
	Toolset string

	core.Config

	// Risk says where the risk of an edit rises.
	Risk edit.Thresholds

	// MaxResponseSize is the most text in a reply, in bytes.
	MaxResponseSize int
	// MaxSearchResults caps a page of search results, and MaxListItems a listing.
	MaxSearchResults, MaxListItems int

	GitHooks bool
	// WSLAutoSync mirrors every write in WSL to Windows.
	WSLAutoSync bool

	// LogDir, if set, is kept from the tools, as StateDir is.
	LogDir string
	// Audit, if set, receives one line of JSON for each call, in one Write.
	Audit io.Writer
}

// DefaultResponseSize is below the 40,000 characters at which Codex and Gemini CLI cut a reply.
const DefaultResponseSize = 32 << 10

// MinResponseSize leaves room for a footer and a few of the longest lines.
const MinResponseSize = 4 << 10

// DefaultSettings returns the settings of a server started with no flags.
func DefaultSettings() Settings {
	return Settings{
		Toolset:          "ultra",
		BackupMaxAge:     7 * 24 * time.Hour,
		AutoOCC:          "warn",
		Risk:             edit.DefaultThresholds(),
		MaxResponseSize:  DefaultResponseSize,
		MaxSearchResults: 1000,
		MaxListItems:     500,
		Log:              slog.New(slog.DiscardHandler),
	}
}
