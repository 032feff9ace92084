package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A setting is one line of git's configuration. The section and the name in
// its key are in lower case.
type setting struct {
	key, value string
	// file is where it was read, or "" if it came from the environment.
	file string
}

type settings []setting

// fixedSettings apply to every command, and override the user's.
var fixedSettings = settings{
	{key: "safe.barerepository", value: "explicit"},
	// Empty, since git before 2.36 would take "false" for a program.
	{key: "core.fsmonitor"},
	{key: "submodule.recurse", value: "false"},
	{key: "status.submodulesummary", value: "false"},
	{key: "diff.ignoresubmodules", value: "dirty"},
	{key: "log.showsignature", value: "false"},
	{key: "gc.auto", value: "0"},
	{key: "maintenance.auto", value: "false"},
	// After a commit it would run merge drivers, and rewrite files with no backup.
	{key: "rerere.enabled", value: "false"},
	// Following a rename would lead out of the allowed paths.
	{key: "log.follow", value: "false"},
	{key: "log.showroot", value: "true"},
	{key: "diff.autorefreshindex", value: "true"},
	{key: "i18n.logoutputencoding", value: "UTF-8"},
	{key: "core.quotepath", value: "false"},
}

// get returns the value in force for key, or "".
func (list settings) get(key string) string {
	for _, s := range slices.Backward(list) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

func (list settings) isTrue(key string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(list.get(key)))
}

// configure switches off those of the user's settings that an agent could have
// written, or that name a program which it could have.
func (r *Repo) configure() error {
	all, err := r.readSettings()
	if err != nil {
		return err
	}
	var dropped bool
	r.settings, dropped = r.trusted(all)
	if dropped {
		if err := r.replaceSettings(); err != nil {
			return fmt.Errorf("cannot run git without the settings that a tool could change: %w", err)
		}
	}
	r.switchOffFilters(all)
	for _, key := range conversionSettings {
		if r.settings.get(key) != all.get(key) {
			r.offConversion = key
		}
	}
	// A status saves what it learns in the index, which speeds up the next. But with
	// fsmonitor off, it would also erase what the user's fsmonitor has saved there.
	r.leaveIndex = !r.writable(r.start) || all.isTrue("core.fsmonitor")
	if r.leaveIndex {
		r.runner = r.withVariable("GIT_OPTIONAL_LOCKS=0")
	}
	return nil
}

// readSettings lists every setting but our own, in the order that git reads them.
func (r *Repo) readSettings() (settings, error) {
	fields, err := r.fields("config", "--list", "--includes", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}
	var list settings
	for ; len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		s := setting{key: key, value: value}
		if file, ok := strings.CutPrefix(fields[0], "file:"); ok {
			s.file = r.expand(file, r.Top)
		}
		list = append(list, s)
	}
	end := len(list) - (len(r.overrides) - len(inheritedSettings()))
	if end < 0 || list[end] != fixedSettings[0] {
		return nil, errors.New("git must be 2.32 or later")
	}
	return list[:end], nil
}

// included returns the file that s includes, or "" if it is another kind of
// setting. The file is not known if its path starts at another user's home
// directory or at git's own prefix.
func (r *Repo) included(s setting) (file string, known bool) {
	if section, _, _ := strings.Cut(s.key, "."); section != "include" && section != "includeif" {
		return "", true
	}
	base, _ := filepath.Split(s.file)
	unknown := strings.HasPrefix(s.value, "%(") || strings.HasPrefix(s.value, "~") && !strings.HasPrefix(s.value, "~/")
	return r.expand(s.value, strings.TrimSuffix(base, string(filepath.Separator))), !unknown
}

// trusted returns the settings that no tool can have influenced, leaving out the
// include lines. It also reports whether git would read any others. An included
// file that is missing still counts, since a tool could create it before git starts.
func (r *Repo) trusted(all settings) (kept settings, dropped bool) {
	untrusted := map[string]bool{"": false}
	for _, s := range all {
		if _, checked := untrusted[s.file]; !checked {
			untrusted[s.file] = toolCanChange(r.ws, s.file)
		}
		switch file, known := r.included(s); {
		case file != "":
			untrusted[file] = untrusted[file] || untrusted[s.file] || toolCanChange(r.ws, file)
			if untrusted[file] && !untrusted[s.file] {
				r.note("The included settings in %s are off, because tools can change that file.", r.ws.Display(filepath.Clean(file)))
			}
			dropped = dropped || untrusted[file] || !known
		case untrusted[s.file], strings.HasPrefix(s.key, "hook.") && !r.options.Hooks:
			dropped = true
		default:
			kept = append(kept, s)
		}
	}
	return kept, dropped
}

// replaceSettings makes git read r.settings and nothing else. Git has no switch
// for includes, so it gets a substitute for the repository's common directory.
// That has links to the real entries, and a configuration with only the format.
func (r *Repo) replaceSettings() error {
	substitute, err := r.tempDir()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(r.commonDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, "config") {
			if err := os.Symlink(filepath.Join(r.commonDir, name), filepath.Join(substitute, name)); err != nil {
				return err
			}
		}
	}
	var format strings.Builder
	for _, s := range r.settings {
		section, name, _ := strings.Cut(s.key, ".")
		if s.key == "core.repositoryformatversion" || section == "extensions" && name != "worktreeconfig" {
			fmt.Fprintf(&format, "[%s]\n%s = %q\n", section, name, s.value)
		}
	}
	// Git documents this spelling for every system, Windows included.
	r.env = append(r.env, "GIT_COMMON_DIR="+substitute, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null")
	// Git LFS would start a new store in the substitute, which is temporary.
	lfs := settings{{key: "lfs.storage", value: r.expand(cmp.Or(r.settings.get("lfs.storage"), "lfs"), r.commonDir)}}
	r.overrides = slices.Concat(r.settings, lfs, r.overrides[len(inheritedSettings()):])
	return os.WriteFile(filepath.Join(substitute, "config"), []byte(format.String()), 0o600)
}

// signingPrograms are git's defaults, by format.
var signingPrograms = map[string]string{"openpgp": "gpg", "x509": "gpgsm", "ssh": "ssh-keygen"}

// trustsSigning reports whether every program that signing may run is trusted.
func (r *Repo) trustsSigning() bool {
	format := cmp.Or(r.settings.get("gpg.format"), "openpgp")
	// GnuPG's own settings can name a program.
	if format != "ssh" && toolCanChange(r.ws, r.expand(cmp.Or(os.Getenv("GNUPGHOME"), "~/.gnupg")+"/gpg.conf", r.Top)) {
		return false
	}
	if program := r.lookPath(signingPrograms[format]); program != "" && toolCanChange(r.ws, program) {
		return false
	}
	for _, s := range r.settings {
		value := r.settings.get(s.key)
		isProgram := strings.HasPrefix(s.key, "gpg.") && strings.HasSuffix(s.key, ".program")
		if isProgram && !r.trustsProgram(value) || s.key == "gpg.ssh.defaultkeycommand" && !r.trustsCommand(value) {
			return false
		}
	}
	return true
}

func (r *Repo) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}
