package grepflags

import (
	"fmt"
	"strings"
)

const (
	program = "fsu-grep"
	tagline = "search files for a pattern, fast"

	description = "Searches each PATH, or the working directory, for lines that match a regular " +
		"expression. Hidden files, binary files and whatever .gitignore, .ignore and .rgignore " +
		"list are skipped. Piped input is searched in place of the working directory, and a " +
		"PATH of - names it. Flags, patterns and output are those of ripgrep 15, and results " +
		"always come in the same order."

	helpWidth = 80
)

var usages = []string{
	"[FLAGS] PATTERN [PATH...]",
	"[FLAGS] -e PATTERN... [PATH...]",
	"[FLAGS] --files [PATH...]",
	"[FLAGS] --def NAME [PATH...]",
	"[FLAGS] --outline [PATH...]",
}

// topics close the long help and the manual page.
var topics = []struct{ title, text string }{
	{"Configuration", "If " + ConfigEnv + " names a file, each of its lines is one argument, placed " +
		"before those of the command line. Nothing is quoted or split, so write --glob=!*.min.js " +
		"or put the value on the next line. Blank lines and lines that start with # are skipped."},
	{"Languages", "The flags for source code read C, C++, C#, Go, Java, JavaScript, Python, Rust and TypeScript, and " +
		"the headings of Markdown. A file's name tells its language; for standard input, or a named file whose name " +
		"does not, give one -t. Where the language is needed and not known, a named file is an error, and other " +
		"files that may match are counted on standard error."},
	{"Exit status", "0 if something was found, 1 if nothing was, and 2 after any error, even if " +
		"the search went on. With -q, a match gives 0 in spite of errors."},
}

// Help returns the help screen: a line for each flag, or all that is known.
func Help(full bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\nUsage:\n", program, tagline)
	for _, usage := range usages {
		fmt.Fprintf(&b, "  %s %s\n", program, usage)
	}
	b.WriteString("\n" + wrap(description, ""))
	for _, sec := range sections() {
		fmt.Fprintf(&b, "\n%s:\n", sec.title)
		for _, f := range sec.flags {
			if full {
				fmt.Fprintf(&b, "  %s\n%s", f.synopsis(), wrap(f.doc(), "        "))
			} else {
				b.WriteString(f.brief())
			}
		}
	}
	if !full {
		return b.String() + "\nUse --help for the details, and for the flags that undo these.\n"
	}
	for _, topic := range topics {
		fmt.Fprintf(&b, "\n%s:\n%s", topic.title, wrap(topic.text, "  "))
	}
	return b.String()
}

func (f *flag) synopsis() string {
	s := "    --" + f.long
	if f.short != 0 {
		s = fmt.Sprintf("-%c, --%s", f.short, f.long)
	}
	if f.arg != "" {
		s += "=" + f.arg
	}
	return s
}

func (f *flag) brief() string {
	const column = 27
	synopsis := f.synopsis()
	if len(synopsis) > column {
		synopsis += "\n" + strings.Repeat(" ", column+2)
	}
	return fmt.Sprintf("  %-*s %s\n", column, synopsis, f.summary)
}

// doc returns all the prose about a flag.
func (f *flag) doc() string {
	doc := f.summary
	if f.choices != "" {
		doc += " " + f.arg + " is one of " + strings.ReplaceAll(f.choices, " ", ", ") + "."
	}
	if f.detail != "" {
		doc += " " + f.detail
	}
	if f.alias != "" {
		doc += " Also spelled --" + f.alias + "."
	}
	if f.negation != "" {
		doc += " Undone by --" + f.negation + "."
	}
	return doc
}

// wrap fills each paragraph of text to the width of the help screen.
func wrap(text, indent string) string {
	var b strings.Builder
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(indent)+len(line)+len(word) >= helpWidth {
				b.WriteString(indent + line[1:] + "\n")
				line = ""
			}
			line += " " + word
		}
		b.WriteString(indent + line[1:] + "\n")
	}
	return b.String()
}

func manPage(version string) string {
	// \& keeps a paragraph that starts with a dot from being read as a request.
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n", "\n.IP\n\\&").Replace
	var b strings.Builder
	fmt.Fprintf(&b, ".TH FSU-GREP 1 \"\" \"fsu %s\" \"User Commands\"\n.nh\n.ad l\n", version)
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", escape(program), tagline)
	for _, usage := range usages {
		fmt.Fprintf(&b, ".B %s\n%s\n.br\n", escape(program), escape(usage))
	}
	fmt.Fprintf(&b, ".SH DESCRIPTION\n%s\n.SH OPTIONS\n", escape(description))
	for _, sec := range sections() {
		fmt.Fprintf(&b, ".SS %s\n", sec.title)
		for _, f := range sec.flags {
			fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(strings.TrimSpace(f.synopsis())), escape(f.doc()))
		}
	}
	for _, topic := range topics {
		fmt.Fprintf(&b, ".SH %s\n%s\n", strings.ToUpper(topic.title), escape(topic.text))
	}
	return b.String()
}
