package pipeline

import (
	"fmt"
	"strings"
)

// A Condition decides whether a step runs.
type Condition struct {
	Type    string `param:"type,required" enum:"has_matches,no_matches,step_succeeded,step_failed,count_gt,count_lt,count_eq,file_exists,file_not_exists"`
	StepRef string `param:"step_ref" help:"The earlier step that it is about"`
	Value   *int   `param:"value" help:"What count_gt, count_lt and count_eq compare with"`
	Path    string `param:"path" help:"What file_exists and file_not_exists look for"`
}

func (c *Condition) aboutFile() bool { return strings.HasPrefix(c.Type, "file_") }

func (c *Condition) check() error {
	var missing string
	switch {
	case c.aboutFile() && c.Path == "":
		missing = "path"
	case !c.aboutFile() && c.StepRef == "":
		missing = "step_ref"
	case strings.HasPrefix(c.Type, "count_") && c.Value == nil:
		missing = "value"
	default:
		return nil
	}
	return fmt.Errorf("the condition %s needs %s", c.Type, missing)
}

// holdsFor decides a condition about a step. A skipped step has succeeded, and
// found nothing. A failed one has no count, so that its failure is never taken
// for "no matches".
func (c *Condition) holdsFor(o *Outcome) bool {
	if failed := o.Status == Failed; failed || c.Type == "step_failed" {
		return failed && c.Type == "step_failed"
	}
	switch c.Type {
	case "has_matches":
		return o.Count() > 0
	case "no_matches":
		return o.Count() == 0
	case "count_gt":
		return o.Count() > *c.Value
	case "count_lt":
		return o.Count() < *c.Value
	case "count_eq":
		return o.Count() == *c.Value
	}
	return true
}
