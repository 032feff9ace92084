package tools

import (
	"slices"
	"testing"

	"fsu/internal/tools/tool"
)

// listingLimit is the most that the list of the default tools may cost, in bytes.
const listingLimit = 14_000

// listingBudgets shares out listingLimit. The script tests check the real total.
var listingBudgets = map[string]int{
	"search_files": 1260, "read_file": 900, "list_directory": 520, "get_file_info": 330,
	"write_file": 720, "edit_file": 1450, "multi_edit": 950, "project_replace": 1160, "batch_operations": 900,
	"create_directory": 310, "move_file": 420, "copy_file": 420, "delete_file": 470,
	"backup": 790, "analyze_operation": 470, "git": 950, "minify_js": 450, "wsl": 550,
	"server_info": 650, "help": 290,
}

// listingSize is the size of a tool's entry in the list.
func listingSize(tool *tool.Tool) int {
	size := len(`{"name":"","description":"","inputSchema":,"annotations":{"destructiveHint":false,"openWorldHint":false}},`)
	size += len(tool.Name) + len(tool.Summary) + len(tool.InputSchema())
	if tool.Idempotent {
		size += len(`"idempotentHint":true,`)
	}
	if schema := tool.OutputSchema(); schema != nil {
		size += len(`"outputSchema":,`) + len(schema)
	}
	return size
}

func TestListingFitsItsBudget(t *testing.T) {
	total := 0
	for _, budget := range listingBudgets {
		total += budget
	}
	if total > listingLimit {
		t.Errorf("the budgets add up to %d bytes, over %d", total, listingLimit)
	}
	for _, tool := range new(Session).ultraTools() {
		if size, budget := listingSize(tool), listingBudgets[tool.Name]; size > budget {
			t.Errorf("%s takes %d bytes of the list of tools, over its %d:\n%s\n%s", tool.Name, size, budget, tool.InputSchema(), tool.OutputSchema())
		}
	}
}

func TestNamesAreUnambiguous(t *testing.T) {
	var tools []string
	for _, tool := range append(new(Session).ultraTools(), ubiTools()...) {
		if slices.Contains(tools, tool.Name) {
			t.Errorf("%s is in the table twice", tool.Name)
		}
		tools = append(tools, tool.Name)
		var spellings []string
		for _, p := range tool.Params() {
			spellings = append(append(spellings, p.Name), p.Aliases...)
		}
		if slices.Sort(spellings); len(slices.Compact(slices.Clone(spellings))) != len(spellings) {
			t.Errorf("%s has two parameters with one spelling: %v", tool.Name, spellings)
		}
	}
}
