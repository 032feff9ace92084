package mcpshim

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"fsu/internal/testenv"
	"fsu/internal/tools"
	"fsu/internal/tools/tool"
)

func newSession(t testing.TB, dirs ...string) *tools.Session {
	t.Helper()
	testenv.OwnHome(t)
	t.Setenv("FSU_STATE_DIR", t.TempDir())
	t.Setenv("FSU_CACHE_DIR", t.TempDir())
	settings := tool.DefaultSettings()
	settings.Dirs, settings.NoIndex = dirs, true
	session, err := tools.NewSession(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func callMessage(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, args)
}

func TestReadsOverlapAndChangesRunAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		idle := make(chan struct{})
		close(idle)
		c := &conn{allDone: idle, running: make(chan struct{}, maxRunning)}
		c.stalled.Store(new(make(chan struct{})))
		began, starts := time.Now(), make([]time.Duration, 6)
		for i, call := range []struct {
			changes bool
			takes   time.Duration
		}{{false, 5}, {false, 1}, {true, 1}, {true, 1}, {false, 3}, {false, 1}} {
			c.enqueue(tools.Request{}, call.changes, func(tools.Request) {
				starts[i] = time.Since(began)
				time.Sleep(call.takes)
			})
		}
		<-c.allDone
		if want := []time.Duration{0, 0, 5, 6, 7, 7}; !slices.Equal(starts, want) || time.Since(began) != 10 {
			t.Errorf("the calls started at %v and ended at %v, want %v and 10ns", starts, time.Since(began), want)
		}
	})
}

func TestReadsOfOtherFilesOvertakeAChangeThatWaitsForTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		idle := make(chan struct{})
		close(idle)
		c := &conn{allDone: idle, running: make(chan struct{}, maxRunning)}
		c.stalled.Store(new(make(chan struct{})))
		began, starts := time.Now(), make([]string, 3)
		read := func(i int, args string) {
			c.enqueue(tools.Request{Tool: "read_file", Args: args}, false, func(r tools.Request) {
				starts[i] = fmt.Sprint(time.Since(began), r.Overtakes)
			})
		}
		change := tools.Request{Tool: "edit_file", Args: `{"path":"src/a.go"}`}
		c.enqueue(change, true, func(r tools.Request) {
			time.Sleep(time.Second)
			r.Waiting()
			time.Sleep(time.Minute)
		})
		read(0, `{"path":"b.go"}`)
		read(1, `{"paths":["b.go","/work/src/a.go"]}`)
		<-c.allDone
		c.enqueue(change, true, func(tools.Request) { time.Sleep(time.Second) })
		read(2, `{"path":"b.go"}`)
		<-c.allDone
		if want := []string{"1s true", "1m1s false", "1m2s false"}; !slices.Equal(starts, want) {
			t.Errorf("the reads started at %q, want %q", starts, want)
		}
	})
}

func TestServeEndsOnASignalThoughTheClientDoesNotRead(t *testing.T) {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	defer requests.Close()
	defer replies.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_, _ = io.WriteString(requests, callMessage(1, "help", "{}")+callMessage(2, "help", "{}"))
		_, _ = replies.Read(make([]byte, 1))
	}()
	if err := Serve(ctx, newSession(t, t.TempDir()), in, out); err != nil {
		t.Error(err)
	}
}

// The calls queue up behind a request for roots, so the cancellation is sure to
// be read before any of them runs.
func TestCancellationReachesAQueuedCall(t *testing.T) {
	const calls = 300
	var in, out strings.Builder
	in.WriteString(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`)
	for id := 1; id <= calls; id++ {
		in.WriteString(callMessage(id, "help", `{"tool":"help"}`))
	}
	in.WriteString(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":250}}`)
	if err := Serve(t.Context(), newSession(t), strings.NewReader(in.String()), &out); err != nil {
		t.Fatal(err)
	}
	for id := 1; id <= calls; id++ {
		if answered := strings.Contains(out.String(), fmt.Sprintf(`"id":%d,"result"`, id)); answered == (id == 250) {
			t.Errorf("call %d answered: %t", id, answered)
		}
	}
}

func TestServeEndsWhenTheClientStopsListening(t *testing.T) {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	defer requests.Close()
	replies.Close()
	go io.WriteString(requests, callMessage(1, "help", "{}")) //nolint:errcheck // Serve's result is what counts.
	if err := Serve(t.Context(), newSession(t, t.TempDir()), in, out); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkRoundTrip measures all that a search costs beyond finding its files:
// one small file gives a reply of 10 KB, through real pipes.
func BenchmarkRoundTrip(b *testing.B) {
	dir := b.TempDir()
	line := "\tif (dev->flags & NEEDLE_READY && count < limit) { return dev_err(dev, \"not ready: %d\\n\", ret); }\n"
	if err := os.WriteFile(filepath.Join(dir, "a.c"), []byte(strings.Repeat(line, 100)), 0o644); err != nil {
		b.Fatal(err)
	}
	for name, args := range map[string]string{
		"none":  `{"pattern":"absent","include_content":true}`,
		"text":  `{"pattern":"NEEDLE_READY","include_content":true}`,
		"regex": `{"pattern":"NEEDLE_\\w+","include_content":true}`,
		"json":  `{"pattern":"NEEDLE_READY","output_format":"json"}`,
	} {
		b.Run(name, func(b *testing.B) {
			in, requests, inErr := os.Pipe()
			replies, out, outErr := os.Pipe()
			if err := errors.Join(inErr, outErr); err != nil {
				b.Fatal(err)
			}
			session := newSession(b, dir)
			var server sync.WaitGroup
			server.Go(func() {
				if err := errors.Join(Serve(b.Context(), session, in, out), in.Close(), out.Close()); err != nil {
					b.Error(err)
				}
			})
			reader, request := bufio.NewReaderSize(replies, 64<<10), callMessage(1, "search_files", args)
			b.ReportAllocs()
			for b.Loop() {
				_, writeErr := requests.WriteString(request)
				reply, err := reader.ReadSlice('\n')
				if err != nil || writeErr != nil || strings.HasSuffix(string(reply[len(reply)-20:]), `"isError":true}}`+"\n") {
					b.Fatal(string(reply), writeErr, err)
				}
			}
			requests.Close()
			server.Wait()
			replies.Close()
		})
	}
}

func TestAMessageThatIsTooLongIsSkipped(t *testing.T) {
	in := callMessage(1, "help", strings.Repeat(" ", maxMessage)+"{}") + callMessage(2, "help", "{}")
	var out strings.Builder
	if err := Serve(t.Context(), newSession(t), strings.NewReader(in), &out); err != nil {
		t.Fatal(err)
	}
	refusal, rest, _ := strings.Cut(out.String(), "\n")
	if !strings.Contains(refusal, "at most 64 MiB") || !strings.HasPrefix(rest, `{"jsonrpc":"2.0","id":2,"result"`) {
		t.Errorf("got %.300s", out.String())
	}
}

func TestACallWithAnIDOfTheWrongTypeIsRefused(t *testing.T) {
	for _, id := range []string{"true", "null", "[1]", "{}"} {
		in := strings.Replace(callMessage(1, "help", "{}"), `"id":1`, `"id":`+id, 1)
		var out strings.Builder
		if err := Serve(t.Context(), newSession(t), strings.NewReader(in), &out); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), `"id":null,"error":{"code":-32600`) {
			t.Errorf("id %s: got %.300q", id, out.String())
		}
	}
}
