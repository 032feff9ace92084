package write

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"fsu/edit"
	"fsu/internal/core"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/internal/workspace"
	"fsu/match"
	"fsu/match/code"
)

const confinedToLines = `\s and [^x] match a line break only with multiline:true.`

// AdviseEdit is [Advise] for an edit. oldText is the parameter that holds the text to find.
func AdviseEdit(c *tool.ChangeCall, err error, oldText string) error {
	failed, ok := errors.AsType[*core.EditError](err)
	switch {
	case errors.Is(err, workspace.ErrIsDir) && c.Serves("project_replace"):
		return fmt.Errorf("%w. To replace text across a directory, use project_replace", err)
	case !ok:
		return Advise(c, err)
	case failed.Unencodable:
		return fmt.Errorf(`%w. If the file is in another charset, name it, as in encoding:"latin1"`, err)
	}
	var lines []string
	for _, cause := range failed.Causes {
		step, isStep := errors.AsType[*core.StepError](cause)
		switch {
		case !isStep:
			lines = append(lines, Advise(c, cause).Error())
		case step.Total == 1:
			lines = append(lines, adviseStep(c, step, failed.Original, oldText))
		default:
			lines = append(lines, fmt.Sprintf("edit %d of %d: %s", step.Index+1, step.Total, adviseStep(c, step, failed.Original, oldText)))
		}
	}
	if core.IsMiss(err) && failed.OutsideChange {
		lines = append(lines, "The file changed on disk since you last read or wrote it")
	}
	if core.IsMiss(err) && failed.InvalidText {
		lines = append(lines, "The file is not valid UTF-8: pass encoding to match its other characters")
	}
	return advice{err, strings.Join(lines, "\n")}
}

// adviseStep words the failure of one step of the edits to original.
func adviseStep(c *tool.ChangeCall, step *core.StepError, original []byte, subject string) string {
	switch step.Edit.(type) {
	case edit.Insert:
		subject = "anchor"
	case edit.Regex:
		subject = "pattern"
	}
	if miss, ok := errors.AsType[*edit.NotFoundError](step); ok {
		if miss.AcrossLines {
			return subject + " not found within a line, though it matches across lines. " + confinedToLines
		}
		if miss.Within != "" {
			return fmt.Sprintf("%s not found in %s. %s", subject, miss.Within, adviseConfinedMiss(c, step, original, miss.Near()))
		}
		return subject + " not found. " + adviseMiss(c, step.Edit, original, step.Text, miss.Near())
	}
	if next := symbolAdvice(c, step, original); next != "" {
		return fmt.Sprintf("%v. %s", step, next)
	}
	if wrong, ok := errors.AsType[*edit.CountError](step); ok {
		next := "Check the count against the file."
		if wrong.Which == (edit.Which{}) {
			next = "Add surrounding text to make it unique, or pass occurrence, replace_all or expected_count."
		}
		return fmt.Sprintf("%s %v. %s", subject, step, next)
	}
	if _, ok := errors.AsType[*edit.RewriteError](step); ok {
		return fmt.Sprintf("%v. To replace the whole file, use %s. If this edit is meant, pass allow_rewrite:true", step, c.Served("write_file", "ubi_write_file"))
	}
	return step.Error()
}

// symbolAdvice returns what to do about a failure that has to do with a symbol, or "".
func symbolAdvice(c *tool.ChangeCall, step *core.StepError, original []byte) string {
	unclear, isUnclear := errors.AsType[*core.SymbolError](step)
	switch {
	case errors.Is(step, code.ErrUnknownLanguage):
		return fmt.Sprintf("symbol works in these: %s. Leave it out, and give old_text or line numbers", languageNames())
	case errors.Is(step, edit.ErrNoDefinition):
		return "It replaces all of the old one, so give the signature too, or give old_text to change a part. If this edit is meant, pass allow_rewrite:true"
	case !isUnclear || unclear.Found > 0:
		return ""
	}
	if _, err := edit.ScopeOf(step.Edit).Text(original); err == nil {
		return earlierEdit
	}
	return "Give a name such as parse or File.parse, or look for it with " + c.Served("search_files", "ubi_search_code")
}

// adviseConfinedMiss is adviseMiss for a step that a symbol confines.
func adviseConfinedMiss(c *tool.ChangeCall, step *core.StepError, original []byte, near *edit.NearMiss) string {
	advice := adviseMiss(c, step.Edit, original, step.Text, near)
	if _, err := edit.WithScope(step.Edit, edit.Scope{}).Spans(step.Text); !core.IsMiss(err) && advice != earlierEdit {
		return "The file has it outside that definition: check symbol, or leave it out."
	}
	return advice
}

const earlierEdit = "An earlier edit of this call changed it: each edit sees the result of those before it."

var slipAdvice = map[edit.Cause]string{
	edit.CauseWhitespace:  "Only whitespace differs. Copy the file's tabs and spaces, or pass tolerant_whitespace:true.",
	edit.CauseEscapes:     "Your text has a backslash and a letter where the file has a real newline or tab. Escape it only once.",
	edit.CauseLineNumbers: "Leave out the line numbers: they are not part of the file.",
}

// adviseMiss gives the surest explanation of why e found nothing.
func adviseMiss(c *tool.ChangeCall, e edit.Edit, original, now []byte, near *edit.NearMiss) string {
	if !bytes.Equal(original, now) {
		if _, err := e.Spans(original); !core.IsMiss(err) {
			return earlierEdit
		}
	}
	if near != nil && slipAdvice[near.Cause] != "" {
		return near.String() + "\n" + slipAdvice[near.Cause]
	}
	hint := ""
	switch e := e.(type) {
	case edit.Regex:
		if at := bytes.Index(now, []byte(e.Pattern)); at >= 0 && !e.WholeWord {
			return fmt.Sprintf(`It was read as a regex, but line %d has it as exact text. Escape its special characters, or use edit_file with mode:"search_replace".`, text.LineAt(now, at))
		}
	case edit.Replace:
		if line := lineAsRegex(e.Old, now); line > 0 {
			hint = fmt.Sprintf("It is taken as exact text, and only as a regex would it match line %d. Copy the file's text, with no escapes.", line)
			if c.Serves("edit_file") {
				hint += ` For a regex, edit_file takes mode:"regex".`
			}
		} else if line := lineOfNewText(e, now); line > 0 {
			hint = fmt.Sprintf("The new text is at line %d already, so this edit may have been made before. If not, copy the file's text exactly.", line)
		}
	}
	switch {
	case near != nil && hint == "":
		return near.String() + "\nCopy the file's text exactly."
	case near != nil:
		return hint + "\n" + near.String()
	case hint == "":
		return "Read the file again, or look for the text with " + c.Served("search_files", "ubi_search_code") + "."
	}
	return hint
}

// regexSigns are the marks of a regex that plain code seldom has.
var regexSigns = regexp.MustCompile(`\\[^nrt"'\\]|\.[*+]|^\^`)

// lineAsRegex returns the first line that old would match as a regex, or 0 if
// there is none or it does not look like one.
func lineAsRegex(old string, content []byte) int {
	if len(old) > tool.FooterRoom || !regexSigns.MatchString(old) {
		return 0
	}
	pattern, err := match.Compile([]string{old}, match.Options{Multiline: true, CRLF: true})
	if err != nil {
		return 0
	}
	if found, ok := pattern.Matcher().Find(content, 0); ok && found.End > found.Start {
		return text.LineAt(content, found.Start)
	}
	return 0
}

// minTellingText is the shortest new text whose presence is unlikely to be chance.
const minTellingText = 8

// lineOfNewText returns the one line at which the new text of r stands, or 0.
func lineOfNewText(r edit.Replace, content []byte) int {
	if len(strings.TrimSpace(r.New)) < minTellingText || strings.Contains(r.Old, r.New) {
		return 0
	}
	spans, err := edit.Replace{Old: r.New, Scope: r.Scope, TolerantWhitespace: r.TolerantWhitespace}.Spans(content)
	if err != nil {
		return 0
	}
	return text.LineAt(content, spans[0].Start)
}

func languageNames() string {
	var names []string
	for _, language := range code.Languages() {
		names = append(names, language.String())
	}
	return strings.Join(names, ", ")
}
