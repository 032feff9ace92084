package core

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"fsu/match"
	"fsu/scan"
)

// A Respelling is a file that saves a pattern's text in another way, and the
// pattern that finds it there. Path is empty if there is no such file.
type Respelling struct{ Path, Pattern string }

// checkForms sets OtherForm. It looks for single letters, since the pattern may be a regex.
func (u *Unsearched) checkForms(c *Reader, scope *Scope, pattern string) {
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if u.OtherForm.Path != "" || form.IsNormalString(pattern) {
			continue
		}
		var letters []string
		for rest := pattern; rest != ""; {
			end := form.NextBoundaryInString(rest, true)
			if letter := rest[:end]; !form.IsNormalString(letter) {
				letters = append(letters, match.Quote(form.String(letter)))
			}
			rest = rest[end:]
		}
		if probe, err := match.Compile(letters, match.Options{Case: match.CaseInsensitive}); err == nil {
			u.OtherForm = Respelling{c.firstFileWith(scope, probe), form.String(pattern)}
		}
	}
}

var breaksAsCR = strings.NewReplacer("\r\n", "\r", "\n", "\r")

// CheckEndings sets OnlyCRs for a search that found nothing. A file whose lines
// end in CR alone is one line to a search, so no line break matches in it.
func (u *Unsearched) CheckEndings(c *Reader, scope *Scope, q *CompiledQuery) {
	other := q.Query
	other.Text = breaksAsCR.Replace(q.Text)
	// A class that leaves out \n would cross lines once it left out \r instead.
	isRegex := q.regex != nil || q.Literal != nil && !*q.Literal
	if isRegex && strings.Contains(q.Text, `\n`) && !strings.Contains(q.Text, "[^") {
		other.Text, other.Literal = strings.ReplaceAll(other.Text, `\n`, `\r`), new(false)
	}
	if u.OnlyCRs.Path != "" || other.Text == q.Text || q.Filter.IsSet() {
		return
	}
	if probe, err := other.Compile(); err == nil {
		u.OnlyCRs = Respelling{c.firstFileWith(scope, probe.Pattern), other.Text}
	}
}

// firstFileWith returns the real path of a text file in scope that matches, or "".
func (c *Reader) firstFileWith(scope *Scope, pattern *match.Pattern) string {
	req := scan.Request{Scope: scope.Scope, Pattern: pattern, Workers: c.core.config.ParallelOps}
	req.Options = scan.Options{Detail: scan.Presence, Binary: scan.BinarySkip, NamedBinary: scan.BinaryAsText}
	path := ""
	sink := &fileSink{problemSink{reader: c}, func(f *scan.File) {
		if path == "" && f.Lines > 0 {
			path = strings.Clone(f.Path)
		}
	}}
	_, _ = c.core.Indexes.Search(c.Ctx, req, sink) // The search itself has reported any failure.
	return path
}
