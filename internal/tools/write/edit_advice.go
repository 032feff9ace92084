package write

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"fsu/edit"
	"fsu/internal/text"
	"fsu/internal/tools/tool"
	"fsu/match"
)

// advice is an error in other words.
type advice struct {
	cause error
	text  string
}

func (a advice) Error() string { return a.text }

func (a advice) Unwrap() error { return a.cause }

func IsMiss(err error) bool {
	_, missed := errors.AsType[*edit.NotFoundError](err)
	return missed
}

const confinedToLines = `\s and [^x] match a line break only with multiline:true.`

// adviseEdit words the failure of a step on the text now, which earlier steps
// made of original, with what to do next. The result wraps err.
func adviseEdit(c *tool.ChangeCall, step EditStep, original, now []byte, err error) error {
	if miss, ok := errors.AsType[*edit.NotFoundError](err); ok {
		if miss.AcrossLines {
			return advice{err, step.Subject + " not found within a line, though it matches across lines. " + confinedToLines}
		}
		return advice{err, step.Subject + " not found. " + adviseMiss(c, step.Edit, original, now, miss.Near())}
	}
	if wrong, ok := errors.AsType[*edit.CountError](err); ok {
		next := "Check the count against the file."
		if wrong.Which == (edit.Which{}) {
			next = "Add surrounding text to make it unique, or pass occurrence, replace_all or expected_count."
		}
		return advice{err, fmt.Sprintf("%s %v. %s", step.Subject, err, next)}
	}
	if _, ok := errors.AsType[*edit.RewriteError](err); ok {
		return fmt.Errorf("%w. To replace the whole file, use %s. If this edit is meant, pass allow_rewrite:true", err, c.Served("write_file", "ubi_write_file"))
	}
	return err
}

var slipAdvice = map[edit.Cause]string{
	edit.CauseWhitespace:  "Only whitespace differs. Copy the file's tabs and spaces, or pass tolerant_whitespace:true.",
	edit.CauseEscapes:     "Your text has a backslash and a letter where the file has a real newline or tab. Escape it only once.",
	edit.CauseLineNumbers: "Leave out the line numbers: they are not part of the file.",
}

// adviseMiss gives the surest explanation of why e found nothing.
func adviseMiss(c *tool.ChangeCall, e edit.Edit, original, now []byte, near *edit.NearMiss) string {
	if !bytes.Equal(original, now) {
		if _, err := e.Spans(original); !IsMiss(err) {
			return "An earlier edit of this call changed it: each edit sees the result of those before it."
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
	spans, err := edit.Replace{Old: r.New, TolerantWhitespace: r.TolerantWhitespace}.Spans(content)
	if err != nil {
		return 0
	}
	return text.LineAt(content, spans[0].Start)
}
