package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"fsu/internal/params"
	"fsu/internal/seen"
	"fsu/internal/workspace"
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

// A call is what a handler works with.
type call struct {
	*Session
	ctx context.Context
	// ws stays the same for the whole call, even if the client changes its roots.
	ws    *workspace.Workspace
	meter *meter
	// mirrorNote says what auto-sync left out of the call's change.
	mirrorNote string
	// linkNote tells of the hard links that changed along with the call's files.
	linkNote string
	// recoveryNote says what recovery had done before the call began.
	recoveryNote string
	// began and since are the start of the call, by the clock and among the session's writes.
	began time.Time
	since seen.Time
	files callFiles
}

// budget is the most text that the reply may hold, in bytes.
func (c *call) budget() int { return c.settings.MaxResponseSize - c.noteRoom() }

// noteRoom is what the note of a recovery takes from the reply's budget.
func (c *call) noteRoom() int {
	if c.recoveryNote == "" {
		return 0
	}
	return min(jsonLength(c.recoveryNote)+len(`,"recovery":`), c.settings.MaxResponseSize/2)
}

// progress reports that done out of total units are finished; total is 0 if it
// is unknown. It may be called often, and from several goroutines.
func (c *call) progress(done, total int64, message string) { c.meter.tick(done, total, message) }

// Call runs a tool. Every failure, a panic included, is a reply with IsError set.
// Calls may run at the same time.
func (s *Session) Call(ctx context.Context, request Request) Reply {
	start := time.Now()
	tool := s.find(request.Tool)
	if tool == nil {
		return Reply{Text: clip(s.notFound(request.Tool).Error(), s.settings.MaxResponseSize), IsError: true}
	}
	c := &call{Session: s, ctx: ctx, ws: s.workspace.Load(), meter: startMeter(request.Progress), began: start, since: s.baselines.Now()}
	defer c.meter.stop()
	c.ctx = c.withWaitNotice(request)
	defer s.indexes.yield()()

	// No call may see the half of a change that a killed process left.
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	c.recoveryNote = s.recoveries.take()

	var args any
	var reply Reply
	err := ctx.Err()
	if err == nil && request.Args != "" {
		args, err = params.Parse(request.Args)
	}
	if err == nil {
		reply, err = c.run(tool, args)
	}
	if err != nil {
		reply = Reply{Text: explain(tool, err, c.budget()), IsError: true}
	}
	reply = reply.withNote("autosync", c.mirrorNote).withNote("links", c.linkNote)
	if request.Overtakes {
		reply = reply.withNote("pending", overtakeNote)
	}
	// A call that writes may have done some recovery itself.
	reply = reply.withNote("recovery", strings.TrimSpace(c.recoveryNote+"\n"+s.recoveries.take()))
	reply.Text = clip(validText(reply.Text), s.settings.MaxResponseSize)
	s.record(tool, args, reply, time.Since(start))
	return reply
}

func (c *call) run(tool *Tool, args any) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.settings.Log.Error("panic", "tool", tool.Name, "cause", cause, "stack", string(debug.Stack()))
			err = reportError(fmt.Sprintf("%s failed with an internal error: %v. Check the files that the call names before you retry.", tool.Name, cause))
		}
	}()
	return tool.run(c, args)
}

// explain turns a handler's error into the text of a reply.
func explain(tool *Tool, err error, budget int) string {
	if _, ok := errors.AsType[reportError](err); ok {
		return err.Error()
	}
	text := clip(validText(err.Error()), budget-footerRoom)
	if _, ok := errors.AsType[*params.Error](err); ok {
		text = fmt.Sprintf("Invalid arguments for %s:\n%s", tool.Name, text)
	} else if errors.Is(err, context.Canceled) {
		text = "Cancelled: the call is incomplete."
	}
	if tool.Effect != Reads {
		text += "\nNothing was written."
	}
	if strings.HasPrefix(tool.Name, "ubi_") {
		return jsonText(map[string]string{"error": text})
	}
	return text
}
