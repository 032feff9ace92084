package grepflags

import (
	"fmt"
	"strings"
)

// Generated returns what --generate prints for a kind that Parse accepted.
func Generated(kind, version string) string {
	switch kind {
	case "complete-bash":
		return bashCompletion()
	case "complete-zsh":
		return zshCompletion()
	case "complete-fish":
		return fishCompletion()
	case "complete-powershell":
		return powerShellCompletion()
	}
	return manPage(version)
}

// listTypes prints the names of the file types, the user's own included.
const listTypes = program + " --type-list | cut -d: -f1"

// A spelling is one way to write a flag.
type spelling struct {
	text, summary string
	arg, choices  string
}

func spellings() []spelling {
	var all []spelling
	for f := range allFlags() {
		if f.short != 0 {
			all = append(all, spelling{"-" + string(f.short), f.summary, f.arg, f.choices})
		}
		for _, name := range f.names() {
			if name == f.negation {
				all = append(all, spelling{text: "--" + name, summary: "Undo --" + f.long + "."})
			} else {
				all = append(all, spelling{"--" + name, f.summary, f.arg, f.choices})
			}
		}
	}
	return all
}

func bashCompletion() string {
	var cases, words strings.Builder
	for _, s := range spellings() {
		words.WriteString(" " + s.text)
		var reply string
		switch {
		case s.arg == "":
			continue
		case s.choices != "":
			reply = "-W '" + s.choices + "'"
		case s.arg == argType:
			reply = `-W "$(` + listTypes + `)"`
		case s.arg == argCommand:
			reply = "-c"
		default:
			fmt.Fprintf(&cases, "    %s) return ;;\n", s.text)
			continue
		}
		fmt.Fprintf(&cases, "    %s) COMPREPLY=($(compgen %s -- \"$cur\")); return ;;\n", s.text, reply)
	}
	return fmt.Sprintf(`_fsu_grep() {
  local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}
  COMPREPLY=()
  # Bash splits --flag=value into three words.
  if [[ $cur == = ]]; then
    cur=
  elif [[ $prev == = ]]; then
    prev=${COMP_WORDS[COMP_CWORD-2]}
  fi
  case $prev in
%s  esac
  if [[ $cur == -* ]]; then
    COMPREPLY=($(compgen -W '%s' -- "$cur"))
  fi
}
complete -F _fsu_grep -o bashdefault -o default %s
`, cases.String(), words.String(), program)
}

func zshCompletion() string {
	escape := strings.NewReplacer(`'`, `'\''`, `\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	var specs strings.Builder
	for _, s := range spellings() {
		attach, value := "", ""
		if s.arg != "" {
			attach = "+"
			if len(s.text) > 2 {
				attach = "="
			}
			value = ":" + s.arg + ":" + zshAction(s)
		}
		fmt.Fprintf(&specs, "    '*%s%s[%s]%s' \\\n", s.text, attach, escape(s.summary), value)
	}
	return fmt.Sprintf(`#compdef %[1]s

_fsu_grep_types() {
  compadd "$@" -- $(%[2]s)
}

_%[1]s() {
  _arguments -s -S \
%[3]s    '*:pattern or path:_files'
}

if [[ $funcstack[1] == _%[1]s ]]; then
  _%[1]s "$@"
else
  compdef _%[1]s %[1]s
fi
`, program, listTypes, specs.String())
}

func zshAction(s spelling) string {
	switch {
	case s.choices != "":
		return "(" + s.choices + ")"
	case s.arg == argType:
		return "_fsu_grep_types"
	case s.arg == argCommand:
		return "_command_names -e"
	case s.arg == argFile:
		return "_files"
	}
	return " "
}

func fishCompletion() string {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	var b strings.Builder
	for _, s := range spellings() {
		name := "-s " + s.text[1:]
		if len(s.text) > 2 {
			name = "-l " + s.text[2:]
		}
		var value string
		switch {
		case s.choices != "":
			value = " -x -a '" + s.choices + "'"
		case s.arg == argType:
			value = " -x -a '(" + listTypes + ")'"
		case s.arg == argCommand:
			value = " -x -a '(__fish_complete_command)'"
		case s.arg == argFile:
			value = " -r -F"
		case s.arg != "":
			value = " -x"
		}
		fmt.Fprintf(&b, "complete -c %s %s -d '%s'%s\n", program, name, escape(s.summary), value)
	}
	return b.String()
}

func powerShellCompletion() string {
	var rows strings.Builder
	for _, s := range spellings() {
		fmt.Fprintf(&rows, "        ,@('%s', '%s')\n", s.text, strings.ReplaceAll(s.summary, "'", "''"))
	}
	return fmt.Sprintf(`Register-ArgumentCompleter -Native -CommandName '%s' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)
    if (-not $wordToComplete.StartsWith('-')) { return }
    $flags = @(
%s    )
    foreach ($flag in $flags) {
        if ($flag[0].StartsWith($wordToComplete, [System.StringComparison]::Ordinal)) {
            [System.Management.Automation.CompletionResult]::new($flag[0], $flag[0], 'ParameterName', $flag[1])
        }
    }
}
`, program, rows.String())
}
