package write

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"fsu/internal/journal"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/internal/wsl"
	"fsu/scan/ignore"
)

type wslParams struct {
	Action        string `param:"action" enum:"sync,status" default:"sync"`
	WSLPath       string `param:"wsl_path" help:"A file or directory. It is the source, unless direction says otherwise"`
	WindowsPath   string `param:"windows_path" help:"Either path may be left out, and follows from the other"`
	Direction     string `param:"direction" enum:"wsl_to_windows,windows_to_wsl" help:"With no path, it syncs the workspaces that status lists"`
	FilterPattern string `param:"filter_pattern,rare" help:"In a directory, only the files that match this glob"`
	CreateDirs    *bool  `param:"create_dirs,rare" help:"False refuses a destination whose directory is missing"`
	Overwrite     bool   `param:"overwrite" alias:"force" help:"Replace a newer destination too, with a backup"`
	DryRun        bool   `param:"dry_run"`
}

// WSLTool defines wsl.
func WSLTool() *tool.Tool {
	return tool.DefineChange(tool.Tool{
		Name:    "wsl",
		Summary: "Copy changed files between WSL and Windows. direction alone syncs the workspaces.",
		Help: `Every tool takes both C:\ and /mnt/c spellings, so this one is only for keeping two copies. Drives are found where /etc/wsl.conf mounts them.

The home directory stands for the Windows profile, /tmp for its AppData\Local\Temp, and any other path for the same one under its .wsl. WSLUSER names the profile if it cannot be found. The workspaces are ~/claude, ~/projects, /tmp/claude and any allowed directory whose counterpart is allowed too.

Both ends must be allowed. A sync is one change that undo_last takes back. It never deletes, and leaves out .git, symlinks and denied paths. A destination that differs and is newer is a conflict: it is reported and left alone. To bring both sides up to date, sync one way and then the other.

With MCP_WSL_AUTOSYNC=true in the server's environment, what any tool writes in WSL is copied to Windows as part of the same change, and undone with it. Deletions, and git's switching of branches, are not mirrored.`,
		Idempotent: true,
		Examples: []tool.Example{
			{Does: "See how paths are paired", Args: `{"action":"status"}`, Want: "Auto-sync: off"},
			{Does: "Preview copying a directory", Args: `{"wsl_path":"web","windows_path":"C:\\Users\\dev\\web","dry_run":true}`, Want: "Would copy 1 file"},
		},
	}, runWSL)
}

func runWSL(c *tool.ChangeCall, p *wslParams) (tool.Reply, error) {
	layout := wsl.Detect(c.WS.Host())
	if p.Action == "status" {
		return tool.Reply{Text: wslStatus(c, layout)}, nil
	}
	routes, err := wslRoutes(c, layout, p)
	if err != nil {
		return tool.Reply{}, err
	}
	sync := &wsl.Sync{Force: p.Overwrite}
	if p.FilterPattern != "" {
		glob, err := ignore.CompileGlobs([]string{p.FilterPattern}, false)
		if err != nil {
			return tool.Reply{}, fmt.Errorf("filter_pattern: %w", err)
		}
		sync.Keep = func(rel string) bool { return glob.Match(rel, false) }
	}
	c.Writer.Mirror = nil // A sync makes its own copies.
	result, err := c.Writer.Transact(journal.Options{Operation: "wsl", DryRun: p.DryRun}, func(tx *journal.Tx) error {
		sync.Tx = tx
		for _, r := range routes {
			if _, err := tx.Stat(filepath.Dir(r.to)); errors.Is(err, fs.ErrNotExist) && p.CreateDirs != nil && !*p.CreateDirs {
				return fmt.Errorf("%w, and create_dirs is false", err)
			}
			if err := sync.Copy(r.from, r.to); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return tool.Reply{}, err
	}
	report := syncReport(c, sync, p.DryRun, result)
	if len(sync.Conflicts) > 0 && len(sync.Copied) == 0 {
		return tool.Reply{}, errors.New(report)
	}
	return tool.Reply{Text: report}, nil
}

// A route is the two real paths of a copy.
type route struct{ from, to string }

func wslRoutes(c *tool.ChangeCall, layout wsl.Layout, p *wslParams) ([]route, error) {
	if p.WSLPath == "" && p.WindowsPath == "" {
		return workspaceRoutes(c, layout, p.Direction)
	}
	pair := wsl.Pair{WSL: p.WSLPath, Windows: p.WindowsPath}
	var err error
	if pair.WSL == "" {
		pair.WSL, err = counterpart(c, layout, pair.Windows)
	} else if pair.Windows == "" {
		pair.Windows, err = counterpart(c, layout, pair.WSL)
	}
	if err != nil {
		return nil, err
	}
	r, err := newRoute(c, pair, p.Direction == "windows_to_wsl" || p.Direction == "" && p.WSLPath == "")
	return []route{r}, err
}

func counterpart(c *tool.ChangeCall, layout wsl.Layout, name string) (string, error) {
	path, err := c.WS.Resolve(name, workspace.Read)
	if err != nil {
		return "", err
	}
	other, err := layout.Counterpart(path)
	return other, c.WS.Explain(path, err)
}

func newRoute(c *tool.ChangeCall, pair wsl.Pair, fromWindows bool) (r route, err error) {
	source, dest := pair.WSL, pair.Windows
	if fromWindows {
		source, dest = dest, source
	}
	if r.from, err = c.WS.Resolve(source, workspace.Read); err == nil {
		r.to, err = c.WS.Resolve(dest, workspace.Write)
	}
	return r, err
}

func workspaceRoutes(c *tool.ChangeCall, layout wsl.Layout, direction string) (routes []route, err error) {
	if direction == "" {
		return nil, errors.New("give wsl_path or windows_path to copy one file or directory, or direction to sync the workspaces")
	}
	for _, pair := range layout.Workspaces(c.WS) {
		r, err := newRoute(c, pair, direction == "windows_to_wsl")
		if err != nil {
			return nil, err
		}
		if _, err := c.WS.Lstat(r.from); !errors.Is(err, fs.ErrNotExist) {
			routes = append(routes, r)
		}
	}
	if len(routes) == 0 {
		return nil, errors.New(`no workspace exists at the source with both its ends allowed; give wsl_path and windows_path, or see action "status"`)
	}
	return routes, nil
}

func syncReport(c *tool.ChangeCall, sync *wsl.Sync, dryRun bool, result journal.Result) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s; %d up to date", tool.Outcome(dryRun, "Copied", "copy"), phrase.Count(len(sync.Copied), "file"), sync.Same)
	if sync.Skipped > 0 {
		fmt.Fprintf(&out, "; skipped %d (links, special files, or not writable)", sync.Skipped)
	}
	out.WriteString(tool.BackupNote(result) + c.PathLines(sync.Copied))
	if len(sync.Conflicts) > 0 {
		fmt.Fprintf(&out, "\n%s, left alone because the destination is newer. Sync the other way, or add overwrite:true:%s",
			phrase.Count(len(sync.Conflicts), "conflict"), c.PathLines(sync.Conflicts))
	}
	return out.String()
}

func wslStatus(c *tool.ChangeCall, layout wsl.Layout) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Environment: %s\n", strings.TrimSpace(layout.System()+" "+layout.Host.Distro))
	fmt.Fprintf(&out, "Drives: under %s\nWSL home: %s\n", layout.Host.Mounts, layout.Home)
	if profile, err := layout.Host.ToWindows(layout.Profile); err == nil && profile != "" {
		fmt.Fprintf(&out, "Windows profile: %s\n", profile)
	} else {
		out.WriteString("Windows profile: not found; WSLUSER names the Windows user\n")
	}
	for _, pair := range layout.Workspaces(c.WS) {
		_, missingHere := c.WS.Lstat(pair.WSL)
		if _, missingThere := c.WS.Lstat(pair.Windows); missingHere == nil || missingThere == nil {
			fmt.Fprintf(&out, "Workspace: %s <-> %s\n", c.WS.Display(pair.WSL), c.WS.Display(pair.Windows))
		}
	}
	if c.Settings.WSLAutoSync {
		return out.String() + "Auto-sync: on (MCP_WSL_AUTOSYNC)"
	}
	return out.String() + "Auto-sync: off (MCP_WSL_AUTOSYNC=true turns it on)"
}

// MirrorToWindows adds to tx a copy on Windows of what it writes in WSL. It returns
// what the caller should know of the copies that it left out.
func MirrorToWindows(tx *journal.Tx) string {
	sync, ws := &wsl.Sync{Tx: tx}, tx.Workspace()
	var notes []string
	if err := sync.Mirror(wsl.Detect(ws.Host())); err != nil {
		notes = append(notes, fmt.Sprintf("Auto-sync: %.300s.", err))
	}
	if n := len(sync.Conflicts); n > 0 {
		notes = append(notes, fmt.Sprintf("Auto-sync: %s, left alone because the Windows copy is newer, starting with %.200s. Settle it with the wsl tool.",
			phrase.Count(n, "conflict"), ws.Display(sync.Conflicts[0])))
	}
	return strings.Join(notes, "\n")
}
