package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// hangLimit ends a test whose server has stopped answering.
const hangLimit = time.Minute

type object = map[string]any

// A client speaks MCP to a server process. It spells out the messages itself,
// so that it shares no mistake with the server's library.
type client struct {
	protocol string
	// roots, if not nil, is offered to the server. A mute client never lists them.
	roots []string
	mute  bool

	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	lastID int
}

type response struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

type toolResult struct {
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	StructuredContent json.RawMessage `json:"structuredContent"`
	IsError           bool            `json:"isError"`
	InputRequests     object          `json:"inputRequests"`
	RequestState      string          `json:"requestState"`
}

func (c *client) stateless() bool { return mcp.IsModernProtocol(c.protocol) }

// start runs cmd and shakes hands with it, if the protocol has a handshake.
func (c *client) start(cmd *exec.Cmd) error {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	c.cmd, c.in, c.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	if c.stateless() {
		return nil
	}
	result, err := c.request("initialize", object{
		"protocolVersion": c.protocol, "capabilities": c.capabilities(), "clientInfo": object{"name": "test", "version": "1"},
	})
	var agreed struct{ ProtocolVersion string }
	if err != nil || json.Unmarshal(result, &agreed) != nil || agreed.ProtocolVersion != c.protocol {
		return fmt.Errorf("initialize for %s: %s %w", c.protocol, result, err)
	}
	return c.send(object{"method": "notifications/initialized"})
}

// stop closes the server's input and waits for it to exit.
func (c *client) stop() error {
	defer time.AfterFunc(hangLimit, c.kill).Stop()
	return errors.Join(c.in.Close(), c.cmd.Wait())
}

func (c *client) kill() { _ = c.cmd.Process.Kill() }

func (c *client) capabilities() object {
	if c.roots == nil {
		return object{}
	}
	return object{"roots": object{"listChanged": true}}
}

func (c *client) rootList() object {
	list := []object{}
	for _, root := range c.roots {
		list = append(list, object{"uri": root})
	}
	return object{"roots": list}
}

func (c *client) send(message object) error {
	message["jsonrpc"] = "2.0"
	return json.NewEncoder(c.in).Encode(message)
}

// request returns the result of one request, answering the server's own meanwhile.
func (c *client) request(method string, params object) (json.RawMessage, error) {
	defer time.AfterFunc(hangLimit, c.kill).Stop()
	if c.stateless() {
		params["_meta"] = object{
			"io.modelcontextprotocol/protocolVersion":    c.protocol,
			"io.modelcontextprotocol/clientCapabilities": c.capabilities(),
		}
	}
	c.lastID++
	err := c.send(object{"id": c.lastID, "method": method, "params": params})
	for err == nil {
		var line []byte
		var r response
		if line, err = c.out.ReadBytes('\n'); err == nil {
			err = json.Unmarshal(line, &r)
		}
		switch {
		case err != nil:
		case r.Method == "roots/list" && !c.mute:
			err = c.send(object{"id": r.ID, "result": c.rootList()})
		case r.Method != "":
		case r.Error != nil || string(r.ID) != fmt.Sprint(c.lastID):
			err = fmt.Errorf("%s", line)
		default:
			return r.Result, nil
		}
	}
	return nil, err
}

func (c *client) call(tool string, args any) (*toolResult, error) {
	params := object{"name": tool, "arguments": args}
	for range 2 {
		raw, err := c.request("tools/call", params)
		var result toolResult
		if err == nil {
			err = json.Unmarshal(raw, &result)
		}
		if err != nil || result.InputRequests == nil {
			return &result, err
		}
		answers := object{}
		for key := range result.InputRequests {
			answers[key] = c.rootList()
		}
		params["inputResponses"], params["requestState"] = answers, result.RequestState
	}
	return nil, errors.New("the server asked for input twice")
}
