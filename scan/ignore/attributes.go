package ignore

// Git looks for a file's attributes in info/attributes, then in each
// .gitattributes from the file's directory up to the top, then in the user's file
// and the system's. It reads the lines of each from the last, and the words of a
// line from the last. The first word to name an attribute settles it. If that sets
// a macro, the macro's own words are read next.

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	binaryAttribute = "binary"
	// Git passes over a line of maxAttributeLine bytes or more.
	maxAttributeLine = 2048
)

// attributes holds what decides the binary attribute in one directory.
type attributes struct {
	// files has the lowest precedence first, and info is above them all.
	files []attributeFile
	info  attributeFile
	// macros holds those that may lead to the binary attribute.
	macros map[string][]assignment
	fold   bool
}

// An attributeFile is the lines of one file that bear on the binary attribute.
type attributeFile struct {
	dir   string // where its patterns start
	lines []attributeLine
}

type attributeLine struct {
	pattern  cursors
	anchored bool
	words    []assignment
}

// An assignment is one word of a line. -name, !name and name=value do not set it.
type assignment struct {
	name string
	set  bool
}

// topAttributes reads the files that hold for all of the work tree at top, which
// are the only ones that may define macros. One that cannot be read says nothing,
// as it does to git.
func topAttributes(top string, repo repository) *attributes {
	config := loadGitConfig(repo, readRegular)
	var system, user, info []byte
	if !gitBool(os.Getenv("GIT_ATTR_NOSYSTEM")) {
		system, _ = readRegular("/etc/gitattributes")
	}
	if repo.gitDir != "" {
		info, _ = readRegular(filepath.Join(repo.commonDir, "info", "attributes"))
	}
	if config.attributesFile != "" {
		user, _ = readRegular(resolve(top, config.attributesFile))
	}
	texts := [][]byte{system, user, readGitattributes(top), info}
	a := &attributes{macros: macrosForBinary(texts), fold: config.ignoreCase}
	for _, text := range texts[:len(texts)-1] {
		a.files = append(a.files, a.parse(top, text))
	}
	a.info = a.parse(top, info)
	return a
}

// below returns the attributes of dir, whose parent has a.
func (a *attributes) below(dir string) *attributes {
	file := a.parse(dir, readGitattributes(dir))
	if len(file.lines) == 0 {
		return a
	}
	child := *a
	child.files = append(slices.Clip(a.files), file)
	return &child
}

// readGitattributes follows no link, as git does not.
func readGitattributes(dir string) []byte {
	path := filepath.Join(dir, ".gitattributes")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := readRegular(path)
	return text
}

// macrosForBinary returns the macros that name the binary attribute, or another
// that does. The last definition of a name counts.
func macrosForBinary(texts [][]byte) map[string][]assignment {
	all := map[string][]assignment{}
	for _, text := range texts {
		eachAttributeLine(text, func(pattern string, words []assignment) {
			if name, ok := strings.CutPrefix(pattern, "[attr]"); ok {
				all[name] = words
			}
		})
	}
	namedBy := map[string][]string{}
	for name, words := range all {
		for _, word := range words {
			namedBy[word.name] = append(namedBy[word.name], name)
		}
	}
	wanted := map[string][]assignment{binaryAttribute: nil}
	for queue := []string{binaryAttribute}; len(queue) > 0; queue = queue[1:] {
		for _, name := range namedBy[queue[0]] {
			if _, seen := wanted[name]; !seen {
				wanted[name] = all[name]
				queue = append(queue, name)
			}
		}
	}
	return wanted
}

func (a *attributes) parse(dir string, text []byte) attributeFile {
	file := attributeFile{dir: dir}
	matters := func(word assignment) bool {
		_, found := a.macros[word.name]
		return found
	}
	eachAttributeLine(text, func(pattern string, words []assignment) {
		// A final slash matches only a directory, which passes nothing on to its files.
		if strings.HasPrefix(pattern, "[attr]") || strings.HasPrefix(pattern, "!") || strings.HasSuffix(pattern, "/") {
			return
		}
		if !slices.ContainsFunc(words, matters) {
			return
		}
		var list ruleList
		anchored := strings.Contains(pattern, "/")
		globs, err := parseGlob(strings.TrimPrefix(pattern, "/"), syntax{git: true, fold: a.fold})
		if err == nil && list.addGlobs(globs, anchored, 0) == nil {
			file.lines = append(file.lines, attributeLine{cursors{}.with(list.root, 0), anchored, words})
		}
	})
	return file
}

// eachAttributeLine visits the lines that git does not pass over.
func eachAttributeLine(text []byte, visit func(pattern string, words []assignment)) {
	for line := range strings.Lines(strings.TrimPrefix(string(text), utf8BOM)) {
		line = strings.TrimRight(line, "\r\n")
		if len(line) >= maxAttributeLine {
			continue
		}
		pattern, rest := cutPattern(strings.TrimLeftFunc(line, isBlank))
		if words, ok := parseAssignments(rest); ok && pattern != "" {
			visit(pattern, words)
		}
	}
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\r' }

// cutPattern cuts off the first word of a line, which may be quoted as in C. A comment has none.
func cutPattern(line string) (pattern, rest string) {
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
		return pattern, line[len(quoted):]
	}
	if end := strings.IndexFunc(line, isBlank); end > 0 && line[0] != '#' {
		return line[:end], line[end:]
	}
	return "", ""
}

// parseAssignments fails if any name is malformed, which voids the line.
func parseAssignments(text string) (words []assignment, ok bool) {
	malformed := func(r rune) bool { return !strings.ContainsRune("-._0123456789", r) && otherCase(r) == r }
	for word := range strings.FieldsFuncSeq(text, isBlank) {
		name, _, hasValue := strings.Cut(word, "=")
		unset := word[0] == '-' || word[0] == '!'
		if unset {
			name = name[1:]
		}
		if name == "" || name[0] == '-' || strings.ContainsFunc(name, malformed) {
			return nil, false
		}
		words = append(words, assignment{name, !unset && !hasValue})
	}
	return words, true
}

// binary reports whether the attribute is set for the file at path.
func (a *attributes) binary(path string) bool {
	settled := map[string]bool{}
	a.apply(&a.info, path, settled)
	for i := range slices.Backward(a.files) {
		a.apply(&a.files[i], path, settled)
	}
	return settled[binaryAttribute]
}

func (a *attributes) apply(file *attributeFile, path string, settled map[string]bool) {
	rel := strings.TrimPrefix(filepath.ToSlash(path[len(file.dir):]), "/")
	for _, line := range slices.Backward(file.lines) {
		subject := rel
		if !line.anchored {
			subject = filepath.Base(path)
		}
		if line.pattern.matchPath(subject, false, false) {
			a.settle(line.words, settled)
		}
	}
}

func (a *attributes) settle(words []assignment, settled map[string]bool) {
	for _, word := range slices.Backward(words) {
		if _, done := settled[word.name]; done {
			continue
		}
		settled[word.name] = word.set
		if word.set {
			a.settle(a.macros[word.name], settled)
		}
	}
}
