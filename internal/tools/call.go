package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"fsu/internal/journal"
	"fsu/internal/params"
	"fsu/internal/phrase"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/write"
)

// A Request is one call of a tool.
type Request struct {
	Tool string
	// Args is a JSON object, or empty.
	Args string
	// Progress, if set, hears how a long call is going, a few times a second and
	// never after Call returns. Done rises every time; total is 0 if unknown.
	Progress func(done, total float64, message string)
	// Waiting, if set, is called when the call has waited a second for the write lock.
	Waiting func()
	// Overtakes says that the call runs before an earlier change, which is waiting so.
	Overtakes bool
}

// Call runs a tool. Every failure, a panic included, is a reply with IsError set.
// Calls may run at the same time.
func (s *Session) Call(ctx context.Context, request Request) tool.Reply {
	start := time.Now()
	t := s.find(request.Tool)
	if t == nil {
		return tool.Reply{Text: tool.Clip(s.notFound(request.Tool).Error(), s.settings.MaxResponseSize), IsError: true}
	}
	progress := startProgress(request.Progress)
	defer progress.stop()
	defer s.core.Indexes.Yield()()

	// No call may see the half of a change that a killed process left.
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	recovered := s.recoveries.take()

	reader := s.core.NewReader(s.withWaitNotice(ctx, request, progress), s.workspace.Load())
	c := &tool.ChangeCall{
		Call:   &tool.Call{Reader: reader, Settings: &s.settings, Tools: s.tools, Progress: progress.advance, Reserved: s.noteRoom(recovered)},
		Writer: s.core.NewWriter(reader),
	}
	if s.settings.WSLAutoSync {
		c.Writer.Mirror = write.MirrorToWindows
	}
	var args any
	var reply tool.Reply
	err := ctx.Err()
	if err == nil && request.Args != "" {
		args, err = params.Parse(request.Args)
	}
	if err == nil {
		reply, err = run(c, t, args)
	}
	if err != nil {
		reply = tool.Reply{Text: explain(t, err, c.Budget()), IsError: true}
	}
	reply = reply.WithNote("autosync", c.Writer.MirrorNote).WithNote("links", c.Writer.LinkNote)
	if request.Overtakes {
		reply = reply.WithNote("pending", overtakeNote)
	}
	// A call that writes may have done some recovery itself.
	reply = reply.WithNote("recovery", strings.TrimSpace(recovered+"\n"+s.recoveries.take()))
	reply.Text = tool.Clip(tool.ValidText(reply.Text), s.settings.MaxResponseSize)
	s.record(t, args, reply, time.Since(start))
	return reply
}

// noteRoom is what the note of a recovery takes from a reply's budget.
func (s *Session) noteRoom(note string) int {
	if note == "" {
		return 0
	}
	return min(phrase.JSONLength(note)+len(`,"recovery":`), s.settings.MaxResponseSize/2)
}

func run(c *tool.ChangeCall, t *tool.Tool, args any) (reply tool.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Settings.Log.Error("panic", "tool", t.Name, "cause", cause, "stack", string(debug.Stack()))
			err = tool.ReportError(fmt.Sprintf("%s failed with an internal error: %v. Check the files that the call names before you retry.", t.Name, cause))
		}
	}()
	return t.Run(c, args)
}

// explain turns a handler's error into the text of a reply.
func explain(t *tool.Tool, err error, budget int) string {
	if _, ok := errors.AsType[tool.ReportError](err); ok || errors.Is(err, journal.ErrIncomplete) {
		return err.Error()
	}
	text := tool.Clip(tool.ValidText(err.Error()), budget-tool.FooterRoom)
	if _, ok := errors.AsType[*params.Error](err); ok {
		text = fmt.Sprintf("Invalid arguments for %s:\n%s", t.Name, text)
	} else if errors.Is(err, context.Canceled) {
		text = "Cancelled: the call is incomplete."
	}
	if t.Effect != tool.Reads {
		text += "\nNothing was written."
	}
	if strings.HasPrefix(t.Name, "ubi_") {
		return phrase.JSON(map[string]string{"error": text})
	}
	return text
}
