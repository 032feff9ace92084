// Package mcpshim serves a table of tools over the Model Context Protocol.
//
// mcp-go supplies the protocol: its versions, handshakes and message shapes.
// The stdio loop is ours, because mcp-go's runs calls in no fixed order,
// cancels them at the end of input, refuses them when its queue is full and
// can send progress after a result. It also keeps a call's arguments and text
// from mcp-go, which would scan each several times.
package mcpshim

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"fsu/internal/tools"
	"fsu/internal/tools/tool"
	"fsu/internal/version"
)

const (
	// maxMessage is some ten times what the largest context window could produce.
	maxMessage = 64 << 20
	// maxBatch bounds the replies that a batch holds in memory.
	maxBatch = 1000
	// rootsTimeout is how long calls wait for the client to list its roots. A
	// later answer still counts.
	rootsTimeout = 2 * time.Second
	// rootsMaxAge is how often we ask a stateless client, which cannot announce a change.
	rootsMaxAge = 30 * time.Second
	rootsID     = "roots"
	// lastWritePatience is how long a server that is ending waits for the client to read.
	lastWritePatience = time.Second
)

// alwaysLoaded are the tools that Claude Code should not hide behind its tool search.
var alwaysLoaded = []string{"search_files", "read_file", "edit_file", "ubi_search_code", "ubi_read_file", "ubi_edit_file"}

// maxRunning bounds the memory and descriptors that a burst of calls can hold.
var maxRunning = max(8, runtime.GOMAXPROCS(0))

// errWithdrawn marks a call that the client cancelled, and so wants no answer to.
var errWithdrawn = errors.New("cancelled by the client")

var errNotRead = errors.New("the client has stopped reading")

// A conn is the connection to the one client. It is mcp-go's ClientSession.
type conn struct {
	session       *tools.Session
	server        *server.MCPServer
	notifications chan mcp.JSONRPCNotification
	running       chan struct{}
	cancels       sync.Map // request ID to context.CancelCauseFunc
	fail          context.CancelCauseFunc
	ending        <-chan struct{}
	// stalled holds a channel that closes once the running change has to wait for the write lock.
	stalled atomic.Pointer[chan struct{}]

	// clientName is what the client called itself in its handshake, if it made one.
	clientName atomic.Value

	// These belong to the goroutine that reads.
	allDone       chan struct{}  // closes when every call so far is done
	changes       []queuedChange // those that may not be done, oldest first
	hasRoots      bool
	rootsAnswered context.CancelFunc

	mu         sync.Mutex
	out        io.Writer
	outBlocked bool // a write was abandoned
	rootsAsked time.Time
}

// A queuedChange is a call that changes files or, with no tool, a wait for the roots.
type queuedChange struct {
	tools.Request
	done chan struct{}
}

func (c *conn) SessionID() string                                   { return "stdio" }
func (c *conn) Initialize()                                         {}
func (c *conn) Initialized() bool                                   { return true }
func (c *conn) NotificationChannel() chan<- mcp.JSONRPCNotification { return c.notifications }

// Serve answers the messages on in until it ends or ctx is cancelled. It
// returns when no call is running; at the end of input, all have been answered.
func Serve(ctx context.Context, session *tools.Session, in io.Reader, out io.Writer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	idle := make(chan struct{})
	close(idle)
	c := &conn{
		session: session, out: out, fail: fail, ending: ctx.Done(), allDone: idle, rootsAnswered: func() {},
		notifications: make(chan mcp.JSONRPCNotification, 1), running: make(chan struct{}, maxRunning),
	}
	c.stalled.Store(new(make(chan struct{})))
	c.register()
	ctx = c.server.WithContext(ctx, c)

	lines := make(chan string)
	go c.read(ctx, in, lines)
	for open := true; open; {
		var line string
		select {
		case line, open = <-lines:
			if strings.HasPrefix(strings.TrimSpace(line), "[") && gjson.Valid(line) {
				c.dispatchBatch(ctx, gjson.Parse(line))
			} else {
				c.dispatch(ctx, line, c.send)
			}
		case <-ctx.Done():
			open = false
		}
	}
	c.rootsAnswered()
	<-c.allDone
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *conn) read(ctx context.Context, in io.Reader, lines chan<- string) {
	defer close(lines)
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := c.readMessage(reader)
		select {
		case lines <- line:
		case <-ctx.Done():
			return
		}
		if err != nil {
			if err != io.EOF {
				c.fail(err)
			}
			return
		}
	}
}

// readMessage refuses a line that is too long, and returns it empty.
func (c *conn) readMessage(reader *bufio.Reader) (line string, err error) {
	var parts []string
	size := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = reader.ReadSlice('\n')
		size += len(part)
		if size <= maxMessage {
			parts = append(parts, string(part))
		} else if parts != nil {
			parts = nil
			c.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, fmt.Sprintf("a message may have at most %d MiB", maxMessage>>20), nil))
		}
	}
	return strings.Join(parts, ""), err
}

// A plainResult is encoded in one pass, for lack of the original's MarshalJSON.
type plainResult mcp.CallToolResult

func (c *conn) send(message any) {
	if response, ok := message.(mcp.JSONRPCResponse); ok {
		if result, ok := response.Result.(*mcp.CallToolResult); ok && len(result.Content) > 0 {
			response.Result = (*plainResult)(result)
			message = response
		}
	}
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		c.fail(err)
	}
}

// Write sends one whole message, which is what an Encoder gives it. A write
// cannot be interrupted, so a server that is ending abandons one that is stuck.
func (c *conn) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outBlocked {
		return 0, errNotRead
	}
	written := make(chan error, 1)
	go func() {
		_, err := c.out.Write(line)
		written <- err
	}()
	select {
	case err := <-written:
		return len(line), err
	case <-c.ending:
	}
	select {
	case err := <-written:
		return len(line), err
	case <-time.After(lastWritePatience):
		c.outBlocked = true
		return 0, errNotRead
	}
}

// dispatchBatch starts each message of a JSON-RPC batch, which protocol 2025-03-26
// allows. Their responses go out as one list.
func (c *conn) dispatchBatch(ctx context.Context, batch gjson.Result) {
	count := batch.Get("#").Int()
	if count == 0 || count > maxBatch {
		c.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, fmt.Sprintf("a batch must have 1 to %d messages", maxBatch), nil))
		return
	}
	responses := make([]any, count)
	for i, message := range batch.Array() {
		if message.IsObject() {
			c.dispatch(ctx, message.Raw, func(response any) { responses[i] = response })
		} else {
			responses[i] = mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "a message must be an object", nil)
		}
	}
	answered, sent := c.allDone, make(chan struct{})
	c.allDone = sent
	go func() {
		defer close(sent)
		<-answered
		if responses := slices.DeleteFunc(responses, func(response any) bool { return response == nil }); len(responses) > 0 {
			c.send(responses)
		}
	}()
}

// dispatch starts the work that one message asks for, and never waits for a call.
// It gives the response, if there is one, to respond.
func (c *conn) dispatch(ctx context.Context, message string, respond func(any)) {
	if strings.TrimSpace(message) == "" {
		return
	}
	args := gjson.Get(message, "params.arguments")
	if args.IsObject() {
		message = message[:args.Index] + "{}" + message[args.Index+len(args.Raw):]
	}
	line := []byte(message)
	var m struct {
		ID     mcp.RequestId
		Method mcp.MCPMethod
		Params struct {
			Name      string
			RequestID mcp.RequestId
		}
		Result *mcp.ListRootsResult
	}
	answer := func(ctx context.Context) {
		defer func() {
			if cause := recover(); cause != nil && !m.ID.IsNil() {
				respond(mcp.NewJSONRPCError(m.ID, mcp.INTERNAL_ERROR, fmt.Sprint(cause), nil))
			}
		}()
		response := c.server.HandleMessage(ctx, line)
		if m.Method == mcp.MethodSubscriptionsListen && len(c.notifications) > 0 {
			// With nothing to subscribe to, it is acknowledged and ends at once.
			c.send(<-c.notifications)
		}
		if response != nil && !errors.Is(context.Cause(ctx), errWithdrawn) {
			respond(response)
		}
	}
	switch err := json.Unmarshal(line, &m); {
	case m.Method == "" && m.ID.Value() == rootsID:
		c.setRoots(m.Result)
		c.rootsAnswered()
	case m.Method == mcp.MethodToolsCall && !m.ID.IsNil():
		request := tools.Request{Tool: m.Params.Name, Args: args.Raw}
		callCtx, cancel := context.WithCancelCause(ctx)
		c.cancels.Store(m.ID.String(), cancel)
		c.enqueue(request, c.session.Changes(request), func(request tools.Request) {
			defer c.cancels.Delete(m.ID.String())
			defer cancel(nil)
			answer(context.WithValue(callCtx, requestKey{}, request))
		})
	case err == nil && (m.Method == "notifications/initialized" || m.Method == mcp.MethodNotificationRootsListChanged):
		c.requestRoots(ctx)
	case m.Method == mcp.MethodNotificationCancelled:
		if cancel, ok := c.cancels.Load(m.Params.RequestID.String()); ok {
			cancel.(context.CancelCauseFunc)(errWithdrawn)
		}
	default:
		answer(ctx)
	}
}

// enqueue makes calls that are sent together act as if they ran in order: reads
// overlap each other, and a change runs alone.
func (c *conn) enqueue(request tools.Request, changes bool, run func(tools.Request)) {
	for len(c.changes) > 0 && isClosed(c.changes[0].done) {
		c.changes = c.changes[1:]
	}
	if len(c.changes) == 0 {
		c.changes = nil // The array holds their arguments, which may be large.
	}
	ahead, earlier, done := c.changes, c.allDone, make(chan struct{})
	c.allDone = done
	if changes {
		c.changes = append(c.changes, queuedChange{request, done})
	}
	go func() {
		growStack()
		if changes {
			<-earlier
			stalled := *c.stalled.Load()
			request.Waiting = sync.OnceFunc(func() { close(stalled) })
		} else {
			request.Overtakes = c.awaitChanges(request, ahead)
		}
		c.running <- struct{}{}
		run(request)
		<-c.running
		if changes && isClosed(*c.stalled.Load()) {
			c.stalled.Store(new(make(chan struct{})))
		}
		<-earlier
		close(done)
	}()
}

// growStack gives a new goroutine the stack that a call needs. Growing it step by
// step, with many frames to move each time, takes a twentieth of a quick search.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

// awaitChanges waits for the changes that were sent before a read. While another
// process keeps them from the write lock, a read of other files overtakes them.
func (c *conn) awaitChanges(read tools.Request, ahead []queuedChange) (overtakes bool) {
	if len(ahead) == 0 {
		return false
	}
	last := ahead[len(ahead)-1].done
	select {
	case <-last:
	case <-*c.stalled.Load():
		if slices.ContainsFunc(ahead, func(q queuedChange) bool { return q.Tool == "" || read.SharesFileWith(q.Request) }) {
			<-last
		}
	}
	return !isClosed(last)
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// requestRoots asks a client that shook hands for its roots, and holds later calls back until it answers.
func (c *conn) requestRoots(ctx context.Context) {
	if !c.hasRoots || !c.session.WantsRoots() {
		return
	}
	c.rootsAnswered()
	ctx, c.rootsAnswered = context.WithTimeout(ctx, rootsTimeout)
	c.enqueue(tools.Request{}, true, func(tools.Request) { <-ctx.Done() })
	c.send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "id": rootsID, "method": mcp.MethodListRoots})
}

// needsRoots takes the roots from a stateless client's call, or reports that it must repeat the call with them.
func (c *conn) needsRoots(ctx context.Context, request *mcp.CallToolRequest) bool {
	info := server.RequestProtocolInfoFromContext(ctx)
	if !c.session.WantsRoots() || info == nil || info.ClientCapabilities == nil || info.ClientCapabilities.Roots == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.Params.RequestState == rootsID {
		c.setRoots(server.RootsResponse(request.Params.InputResponses, rootsID))
		c.rootsAsked = time.Now()
	}
	return time.Since(c.rootsAsked) > rootsMaxAge
}

func (c *conn) setRoots(result *mcp.ListRootsResult) {
	if result == nil {
		return
	}
	urls := make([]string, len(result.Roots))
	for i, root := range result.Roots {
		urls[i] = root.URI
	}
	c.session.SetRoots(urls)
}

// requestKey carries a call past mcp-go and its lookup. That would refuse an
// unknown tool with a protocol error, which models rarely see.
type requestKey struct{}

func (c *conn) register() {
	hooks := &server.Hooks{}
	hooks.AddBeforeInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest) {
		c.hasRoots = request.Params.Capabilities.Roots != nil
		c.clientName.Store(request.Params.ClientInfo.Name)
	})
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		if c.wantsTextOnly(ctx) {
			result.Tools = slices.Clone(result.Tools)
			for i := range result.Tools {
				result.Tools[i].RawOutputSchema = nil
			}
		}
	})
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		request.Params.Name = c.session.Tools()[0].Name
	})
	c.server = server.NewMCPServer("fsu", version.Version,
		server.WithToolCapabilities(false), server.WithHooks(hooks), server.WithInstructions(c.session.Instructions()))
	for _, t := range c.session.Tools() {
		hints := mcp.ToolAnnotation{OpenWorldHint: new(false)}
		if t.Effect == tool.Reads {
			hints.ReadOnlyHint = new(true)
		} else {
			hints.DestructiveHint = new(t.Effect == tool.Changes)
		}
		if t.Idempotent {
			hints.IdempotentHint = new(true)
		}
		var meta *mcp.Meta
		if slices.Contains(alwaysLoaded, t.Name) {
			meta = &mcp.Meta{AdditionalFields: map[string]any{"anthropic/alwaysLoad": true}}
		}
		c.server.AddTool(mcp.Tool{
			Name: t.Name, Description: t.Summary, Annotations: hints, Meta: meta,
			RawInputSchema: t.InputSchema(), RawOutputSchema: t.OutputSchema(),
		}, c.call)
	}
}

// wantsTextOnly reports whether the client is Claude Code. Given structured content,
// that shows the model its JSON in place of the text, so a file arrives escaped.
func (c *conn) wantsTextOnly(ctx context.Context) bool {
	name := c.clientName.Load()
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		name = info.ClientInfo.Name
	}
	return name == "claude-code"
}

func (c *conn) call(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if c.needsRoots(ctx, &request) {
		return server.NewInputRequestBuilder(rootsID).Roots(rootsID).ToolResult(), nil
	}
	call := ctx.Value(requestKey{}).(tools.Request)
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		call.Progress = func(done, total float64, message string) {
			c.send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "method": mcp.MethodNotificationProgress, "params": mcp.ProgressNotificationParams{
				ProgressToken: meta.ProgressToken, Progress: done, Total: total, Message: message,
			}})
		}
	}
	reply := c.session.Call(ctx, call)
	result := mcp.NewToolResultText(reply.Text)
	result.IsError = reply.IsError
	if !c.wantsTextOnly(ctx) {
		result.StructuredContent = reply.Structured
	}
	return result, nil
}
