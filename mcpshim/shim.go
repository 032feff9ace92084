// Package mcpshim serves a table of tools over the Model Context Protocol.
//
// mcp-go supplies the protocol: its versions, handshakes and message shapes.
// The stdio loop is ours, because mcp-go's runs calls in no fixed order,
// cancels them at the end of input, stops reading when its queue is full and
// can send progress after a result.
package mcpshim

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"fsu/internal/tools"
	"fsu/internal/version"
)

const (
	// maxRunning bounds the memory and descriptors that a burst of calls can hold.
	maxRunning = 8
	// maxMessage is some ten times what the largest context window could produce.
	maxMessage = 64 << 20
	// rootsTimeout is how long calls wait for the client to list its roots. A
	// later answer still counts.
	rootsTimeout = 2 * time.Second
	// rootsMaxAge is how often we ask a stateless client, which cannot announce a change.
	rootsMaxAge = 30 * time.Second
	rootsID     = "roots"
)

// errWithdrawn marks a call that the client cancelled, and so wants no answer to.
var errWithdrawn = errors.New("cancelled by the client")

// A conn is the connection to the one client. It is mcp-go's ClientSession.
type conn struct {
	session       *tools.Session
	server        *server.MCPServer
	notifications chan mcp.JSONRPCNotification
	running       chan struct{}
	cancels       sync.Map // request ID to context.CancelCauseFunc
	fail          context.CancelCauseFunc

	// These belong to the goroutine that reads. The channels close when every
	// call so far is done, and when the last call that changes files is.
	allDone, changeDone chan struct{}
	hasRoots            bool
	rootsAnswered       context.CancelFunc

	mu         sync.Mutex
	out        io.Writer
	rootsAsked time.Time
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
		session: session, out: out, fail: fail, allDone: idle, changeDone: idle, rootsAnswered: func() {},
		notifications: make(chan mcp.JSONRPCNotification, 1), running: make(chan struct{}, maxRunning),
	}
	c.register()
	ctx = c.server.WithContext(ctx, c)

	lines := make(chan []byte)
	go c.read(ctx, in, lines)
	for open := true; open; {
		var line []byte
		select {
		case line, open = <-lines:
			c.dispatch(ctx, line)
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

func (c *conn) read(ctx context.Context, in io.Reader, lines chan<- []byte) {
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
func (c *conn) readMessage(reader *bufio.Reader) (line []byte, err error) {
	size := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = reader.ReadSlice('\n')
		if size += len(part); size <= maxMessage {
			line = append(line, part...)
		} else if line != nil {
			line = nil
			c.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, fmt.Sprintf("a message may have at most %d MiB", maxMessage>>20), nil))
		}
	}
	return line, err
}

func (c *conn) send(message any) {
	line, err := encode(message)
	if err == nil {
		c.mu.Lock()
		_, err = c.out.Write(append(line, '\n'))
		c.mu.Unlock()
	}
	if err != nil {
		c.fail(err)
	}
}

// encode is json.Marshal without the second scan that it makes of a long result.
func encode(message any) ([]byte, error) {
	response, _ := message.(mcp.JSONRPCResponse)
	result, ok := response.Result.(*mcp.CallToolResult)
	if !ok {
		return json.Marshal(message)
	}
	id, idErr := json.Marshal(response.ID)
	body, err := result.MarshalJSON()
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), body, []byte("}")), errors.Join(idErr, err)
}

// dispatch starts the work that one message asks for, and never waits for a call.
func (c *conn) dispatch(ctx context.Context, line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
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
				c.send(mcp.NewJSONRPCError(m.ID, mcp.INTERNAL_ERROR, fmt.Sprint(cause), nil))
			}
		}()
		response := c.server.HandleMessage(ctx, line)
		if m.Method == mcp.MethodSubscriptionsListen && len(c.notifications) > 0 {
			// With nothing to subscribe to, it is acknowledged and ends at once.
			c.send(<-c.notifications)
		}
		if response != nil && !errors.Is(context.Cause(ctx), errWithdrawn) {
			c.send(response)
		}
	}
	switch err := json.Unmarshal(line, &m); {
	case m.Method == "" && m.ID.Value() == rootsID:
		c.setRoots(m.Result)
		c.rootsAnswered()
	case m.Method == mcp.MethodToolsCall && !m.ID.IsNil():
		callCtx, cancel := context.WithCancelCause(ctx)
		c.cancels.Store(m.ID.String(), cancel)
		c.enqueue(c.changesFiles(m.Params.Name), func() {
			defer c.cancels.Delete(m.ID.String())
			defer cancel(nil)
			answer(callCtx)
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

func (c *conn) changesFiles(name string) bool {
	return slices.ContainsFunc(c.session.Tools(), func(t *tools.Tool) bool { return t.Name == name && t.Effect != tools.Reads })
}

// enqueue makes calls that are sent together act as if they ran in order: reads
// overlap each other, and a change runs alone.
func (c *conn) enqueue(changes bool, run func()) {
	turn, earlier, done := c.changeDone, c.allDone, make(chan struct{})
	if c.allDone = done; changes {
		turn, c.changeDone = earlier, done
	}
	go func() {
		<-turn
		c.running <- struct{}{}
		run()
		<-c.running
		<-earlier
		close(done)
	}()
}

// requestRoots asks a client that shook hands for its roots, and holds later calls back until it answers.
func (c *conn) requestRoots(ctx context.Context) {
	if !c.hasRoots || !c.session.WantsRoots() {
		return
	}
	c.rootsAnswered()
	ctx, c.rootsAnswered = context.WithTimeout(ctx, rootsTimeout)
	c.enqueue(true, func() { <-ctx.Done() })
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

// calledAs carries the name that the client used past mcp-go's own lookup. That
// would refuse an unknown one with a protocol error, which models rarely see.
type calledAs string

func (c *conn) register() {
	hooks := &server.Hooks{}
	hooks.AddBeforeInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest) {
		c.hasRoots = request.Params.Capabilities.Roots != nil
	})
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		request.Params.Name, request.Params.Arguments = c.session.Tools()[0].Name, calledAs(request.Params.Name)
	})
	c.server = server.NewMCPServer("fsu", version.Version,
		server.WithToolCapabilities(false), server.WithHooks(hooks), server.WithInstructions(c.session.Instructions()))
	for _, tool := range c.session.Tools() {
		hints := mcp.ToolAnnotation{OpenWorldHint: new(false)}
		if tool.Effect == tools.Reads {
			hints.ReadOnlyHint = new(true)
		} else {
			hints.DestructiveHint = new(tool.Effect == tools.Changes)
		}
		if tool.Idempotent {
			hints.IdempotentHint = new(true)
		}
		c.server.AddTool(mcp.Tool{
			Name: tool.Name, Description: tool.Summary, Annotations: hints,
			RawInputSchema: tool.InputSchema(), RawOutputSchema: tool.OutputSchema(),
		}, c.call)
	}
}

func (c *conn) call(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if c.needsRoots(ctx, &request) {
		return server.NewInputRequestBuilder(rootsID).Roots(rootsID).ToolResult(), nil
	}
	call := tools.Request{Tool: string(request.Params.Arguments.(calledAs)), Args: string(request.Params.RawArguments)}
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		call.Progress = func(done, total float64, message string) {
			c.send(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "method": mcp.MethodNotificationProgress, "params": mcp.ProgressNotificationParams{
				ProgressToken: meta.ProgressToken, Progress: done, Total: total, Message: message,
			}})
		}
	}
	reply := c.session.Call(ctx, call)
	result := mcp.NewToolResultText(reply.Text)
	result.StructuredContent, result.IsError = reply.Structured, reply.IsError
	return result, nil
}
