package tools

import (
	"maps"
	"testing"

	"fsu/internal/params"
	"fsu/internal/tools/tool"
)

func TestEveryTopicHasText(t *testing.T) {
	h := newHarness(t, nil)
	for _, p := range params.Of[serverInfoParams]() {
		if p.Name != "topic" {
			continue
		}
		for _, topic := range p.Enum {
			if topic == "batch" && h.find("batch_operations") == nil {
				continue
			}
			if text := h.ok("server_info", map[string]any{"topic": topic}, "![Cut").Text; len(text) < 200 {
				t.Errorf("%s: %q", topic, text)
			}
		}
	}
	h.fails("server_info", `{topic:"weather"}`, "not one of overview, workflow")
}

func TestStatsCountWhatHappened(t *testing.T) {
	h := newHarness(t, files{"a": "12345"}, func(s *tool.Settings) { s.NoIndex = true })
	h.ok("write_file", `{path:"a",content:"new"}`)
	h.fails("write_file", `{path:"../a",content:"new"}`)
	h.ok("server_info", `{action:"stats"}`, "\nindex: off", "write_file: 2 calls, 1 failed", "backups: 1, holding 5 B, kept for 7 days", "!read_file")
}

func TestArtifact(t *testing.T) {
	h := newHarness(t, files{"a": "old\n"})
	const artifact = `{action:"artifact",`
	h.fails("server_info", artifact+`sub_action:"write",path:"a"}`, "no artifact is held")
	h.fails("server_info", `{sub_action:"capture",content:"x"}`, `need action:"artifact"`)
	h.ok("server_info", artifact+`sub_action:"capture",content:"x",dry_run:true}`)
	h.ok("server_info", artifact+`}`, "No artifact")

	h.ok("server_info", artifact+`sub_action:"capture",content:"one\ntwo\n"}`)
	h.ok("server_info", artifact+`}`, "8 bytes in 2 lines")
	before := h.snapshot()
	h.ok("server_info", artifact+`sub_action:"write",path:"a",preview:true}`, "+two")
	h.fails("server_info", artifact+`sub_action:"write",path:"../a"}`, "outside", "Nothing was written")
	if !maps.Equal(before, h.snapshot()) {
		t.Error("a dry run or a refused write changed the tree")
	}
	h.ok("server_info", artifact+`sub_action:"write",path:"a"}`, "backup")
	h.wantFile("a", "one\ntwo\n")
}
