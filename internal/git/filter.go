package git

import (
	"fmt"
	"slices"
	"strings"
)

var filterCommands = []string{"clean", "smudge", "process"}

// conversionSettings decide, as filters do, what git stages or checks out for a file.
var conversionSettings = strings.Fields(`
	core.autocrlf core.eol core.safecrlf core.checkroundtripencoding core.attributesfile attr.tree core.excludesfile
	core.filemode core.symlinks core.ignorecase core.precomposeunicode core.sparsecheckout core.sparsecheckoutcone`)

// switchOffFilters empties each filter that has a command which is not trusted,
// or a setting which was dropped. All includes the dropped settings.
func (r *Repo) switchOffFilters(all settings) {
	r.offFilters = map[string]bool{}
	for _, s := range all {
		section, variable, _ := strings.CutLast(s.key, ".")
		name, isFilter := strings.CutPrefix(section, "filter.")
		if !isFilter || r.offFilters[name] {
			continue
		}
		value := all.get(s.key)
		if value == r.settings.get(s.key) && (!slices.Contains(filterCommands, variable) || r.trustsCommand(value)) {
			continue
		}
		r.offFilters[name] = true
		for _, command := range filterCommands {
			r.overrides = append(r.overrides, setting{key: section + "." + command})
		}
		r.overrides = append(r.overrides, setting{key: section + ".required", value: "false"})
		r.note("The filter %q is off, because tools can change what it runs.", name)
	}
}

// checkConversion refuses to stage or check out files for which git in a shell
// would use a filter or a setting that is off here. A filter may be what strips
// their secrets. The attributes come from git check-attr, run with flags.
func (r *Repo) checkConversion(run runner, paths []string, flags ...string) error {
	if len(paths) > 0 && r.offConversion != "" {
		return fmt.Errorf("the result depends on %s, which is off because tools can change the file that sets it; use git in a shell, or move the setting to .git/config", r.offConversion)
	}
	if len(paths) == 0 || len(r.offFilters) == 0 {
		return nil
	}
	fields, err := run.reading(r.nameList(paths)).fields(slices.Concat([]string{"check-attr", "-z", "--stdin"}, flags, []string{"filter"})...)
	for record := range slices.Chunk(fields, 3) {
		if name, filter := record[0], record[2]; r.offFilters[filter] {
			return fmt.Errorf("%s needs the filter %q, which is off because tools can change what it runs; use git in a shell for this file",
				r.ws.Display(r.real(name)), filter)
		}
	}
	return err
}
