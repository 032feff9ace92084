package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"fsu/internal/tools/tool"
)

// addTool gives the harness a tool called probe.
func (h *harness) addTool(effect tool.Effect, handler func(*tool.ChangeCall, *struct{}) (tool.Reply, error)) {
	h.tools = append(h.tools, tool.DefineChange(tool.Tool{Name: "probe", Effect: effect}, handler))
	h.usage["probe"] = new(usage)
}

func TestFailuresSayWhatWasWritten(t *testing.T) {
	for want, test := range map[string]struct {
		effect tool.Effect
		fail   func() error
	}{
		"no":                       {tool.Reads, func() error { return errors.New("no") }},
		"no\nNothing was written.": {tool.Changes, func() error { return errors.New("no") }},
		"wrote half":               {tool.Changes, func() error { return tool.ReportError("wrote half") }},
		"probe failed with an internal error: oops. Check the files that the call names before you retry.": {tool.Changes, func() error { panic("oops") }},
	} {
		h := newHarness(t, nil)
		h.addTool(test.effect, func(*tool.ChangeCall, *struct{}) (tool.Reply, error) { return tool.Reply{}, test.fail() })
		if got := h.fails("probe", "").Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRepliesFitTheBudget(t *testing.T) {
	long := strings.Repeat("é\xff", 30_000)
	for _, err := range []error{nil, errors.New(long)} {
		h := newHarness(t, nil)
		h.addTool(tool.Changes, func(*tool.ChangeCall, *struct{}) (tool.Reply, error) { return tool.Reply{Text: long}, err })
		text := h.call("probe", "").Text
		if len(text) > h.settings.MaxResponseSize || !utf8.ValidString(text) || !strings.Contains(text, "[Cut: ") ||
			strings.Contains(text, "Nothing was written.") != (err != nil) {
			t.Errorf("%d bytes that end in %q", len(text), text[len(text)-200:])
		}
	}
}

func TestProgressIsPacedAndRises(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		began := time.Now()
		m := startProgress(func(done, total float64, _ string) {
			got = append(got, fmt.Sprintf("%v %.5f/%v", time.Since(began), done, total))
		})
		time.Sleep(1100 * time.Millisecond)
		for done := range int64(6) {
			time.Sleep(100 * time.Millisecond)
			m.advance(done+1, 6, "")
		}
		time.Sleep(time.Second)
		m.stop()
		time.Sleep(time.Minute)
		m.advance(7, 8, "")
		if want := []string{"1s 0.00002/0", "1.3s 2.00000/6", "1.6s 5.00000/6", "2.6s 5.00002/6"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAuditLogHoldsNoContents(t *testing.T) {
	var log strings.Builder
	h := newHarness(t, nil, func(s *tool.Settings) { s.Audit = &log })
	h.addTool(tool.Changes, nil)
	h.fails("probe", `{path:"a",content:'{"path":"secret"}',preview:"yes",paths:'["b"]',request_json:'{operations:[{source:"c",new_text:"secret"}]}'}`)
	var entry auditEntry
	if err := json.Unmarshal([]byte(log.String()), &entry); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(entry.Paths, []string{"a", "b", "c"}) || entry.OK || !entry.DryRun || strings.Contains(log.String(), "secret") {
		t.Errorf("got %s", log.String())
	}
}

func TestAuditLogFollowsJSONInStrings(t *testing.T) {
	var log strings.Builder
	h := newHarness(t, nil, func(s *tool.Settings) { s.Audit = &log })
	h.ok("batch_operations", `{request:'{validate_only:true,operations:"[{type:\'create_dir\',path:\'d\'}]"}'}`)
	if want := `"paths":["d"],"dry_run":true`; !strings.Contains(log.String(), want) {
		t.Errorf("want %s in %s", want, log.String())
	}
}

func TestAnAuditEntryIsBounded(t *testing.T) {
	var log strings.Builder
	h := newHarness(t, nil, func(s *tool.Settings) { s.Audit = &log })
	long := strings.Repeat("x", maxAuditPaths)
	h.fails("git", map[string]any{"action": long, "paths": []string{"a", long, "z"}})
	if want := `"paths":["a"],"more_paths":2`; !strings.Contains(log.String(), want) || log.Len() > 300 {
		t.Errorf("want %s in %.300s", want, log.String())
	}
}

func TestOnlyCallsThatMayWriteRunAlone(t *testing.T) {
	h := newHarness(t, nil)
	for call, want := range map[string]bool{
		`read_file {}`: false, `git {"action":"log"}`: false, `backup {"action":"list"}`: false, `edit_file {"preview":true}`: false,
		`git {"action":"branch"}`: true, `backup {"action":"cleanup"}`: true, `edit_file {"dry_run":false}`: true,
		`edit_file {"action":"list","edits":[{"dry_run":true}]}`: true,
	} {
		if tool, args, _ := strings.Cut(call, " "); h.Changes(Request{Tool: tool, Args: args}) != want {
			t.Errorf("%s: want %t", call, want)
		}
	}
}
