package tools

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"fsu/internal/journal"
)

const overtakeNote = "Note: a change that you sent earlier was still waiting for the write lock, so this may not show it."

// withWaitNotice returns a context under which a wait for the write lock is
// told to the client and the log.
func (s *Session) withWaitNotice(ctx context.Context, request Request, progress *progressReporter) context.Context {
	return journal.WithWaitNotice(ctx, func(notice string) {
		s.settings.Log.Warn(notice, "tool", request.Tool)
		progress.announce(notice)
		if request.Waiting != nil {
			request.Waiting()
		}
	})
}

// SharesFileWith reports whether r reads a file whose name is in the arguments of
// change. It goes by the text alone, and may be wrong either way.
func (r Request) SharesFileWith(change Request) bool {
	for _, value := range gjson.GetMany(r.Args, "path", "file_path", "filePath", "paths") {
		if slices.ContainsFunc(value.Array(), func(name gjson.Result) bool {
			base := path.Base(strings.ReplaceAll(name.Str, `\`, "/"))
			return base != "." && base != "/" && endsAName(change.Args, base)
		}) {
			return true
		}
	}
	return false
}

// endsAName reports whether base is the last part of a path in the JSON text args.
func endsAName(args, base string) bool {
	return slices.ContainsFunc([]string{`"`, "/", `\`}, func(before string) bool { return strings.Contains(args, before+base+`"`) })
}
