package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fsu/internal/workspace"
)

// maxLinks is the longest chain of symlinks that Linux follows.
const maxLinks = 40

// toolCanChange reports whether a tool could decide what is found at the absolute
// path: by writing there, or by replacing a link or directory on the way.
func toolCanChange(ws *workspace.Workspace, path string) bool {
	const separator = string(filepath.Separator)
	at := filepath.VolumeName(path) + separator
	rest := strings.Split(path[len(at)-1:], separator)
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		if name == ".." && ws.Allows(at, workspace.Remove) {
			return true
		}
		next := filepath.Join(at, name)
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		links++
		if links > maxLinks || ws.Allows(next, workspace.Write) {
			return true
		}
		if filepath.IsAbs(target) {
			at = filepath.VolumeName(target) + separator
			target = target[len(at)-1:]
		}
		rest = append(strings.Split(target, separator), rest...)
	}
	// Real gives the spelling on disk, where the file system ignores case.
	resolved, err := workspace.Real(at)
	return ws.Allows(at, workspace.Write) || err == nil && ws.Allows(resolved, workspace.Write)
}

// interpreters run the code that their arguments name, or that they find in
// the working directory, which for git's children is the work tree.
var interpreters = strings.Fields(`
	sh bash dash zsh ksh fish busybox cmd powershell pwsh env exec command nice nohup sudo time timeout xargs
	python pypy py node nodejs deno bun perl ruby php lua tclsh rscript julia java dotnet`)

// launchers take code or plug-ins from the project, whatever their arguments.
var launchers = strings.Fields(`
	make gmake just task rake npm npx pnpm pnpx yarn bunx uv uvx poetry pipenv pdm hatch tox bundle
	go cargo gradle mvn bazel nix direnv mise docker prettier eslint jupyter jupytext`)

// trustsProgram reports whether the program that name stands for lies where no
// tool can write.
func (r *Repo) trustsProgram(name string) bool {
	if strings.ContainsAny(name, `/\`) {
		return !toolCanChange(r.ws, r.expand(name, r.Top))
	}
	program := r.lookPath(name)
	return program != "" && !toolCanChange(r.ws, program)
}

// trustsCommand reports whether a shell command plainly runs nothing that a
// tool could have written. In doubt, it reports false.
func (r *Repo) trustsCommand(command string) bool {
	words, plain := shellWords(command)
	if len(words) == 0 || !plain {
		return plain
	}
	program, args := words[0], words[1:]
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	name = strings.TrimRight(name, "0123456789.")
	switch {
	case !r.trustsProgram(program), slices.Contains(launchers, name):
		return false
	case name == "git":
		// A subcommand that is not a separate program might be an alias.
		return len(args) > 0 && r.trustsProgram("git-"+args[0])
	case slices.Contains(interpreters, name):
		if len(args) == 0 || !filepath.IsAbs(args[0]) && !strings.HasPrefix(args[0], "~/") || !r.trustsProgram(args[0]) {
			return false
		}
	}
	// Git puts a file's name for %f, and a tool can make that look like an option.
	if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "%f") }); at >= 0 && !slices.Contains(args[:at], "--") {
		return false
	}
	return !slices.ContainsFunc(args, r.namesChangeableFile)
}

// namesChangeableFile reports whether an argument such as x.sed, -fx.sed or
// --file=x.sed names a file that a tool can change.
func (r *Repo) namesChangeableFile(arg string) bool {
	_, value, _ := strings.Cut(arg, "=")
	names := []string{arg, value}
	if len(arg) > 2 && arg[0] == '-' {
		names = append(names, arg[2:])
	}
	return slices.ContainsFunc(names, func(name string) bool {
		path := r.expand(name, r.Top)
		info, err := os.Stat(path)
		return err == nil && !info.IsDir() && toolCanChange(r.ws, path)
	})
}

// shellWords splits a command as sh would. It is plain if it is only words and
// quotes, with no expansion, redirection or second command.
func shellWords(command string) (words []string, plain bool) {
	var word []byte
	var quote byte
	for _, c := range []byte(command + " ") {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			word = append(word, c)
		case c == '$' || c == '`' || c == '\\':
			return nil, false
		case quote == '"':
			word = append(word, c)
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte(";&|<>(){}*?[#\n", c) >= 0:
			return nil, false
		case c != ' ' && c != '\t':
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), nil
		}
	}
	return words, quote == 0
}
