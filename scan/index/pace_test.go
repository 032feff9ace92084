package index

import (
	"testing"
	"time"
)

func TestPaceOverAnHour(t *testing.T) {
	const worked = 300 * time.Millisecond
	for name, c := range map[string]struct {
		need     need
		failed   bool
		min, max int
	}{
		"idle":                     {needNone, false, 10, 30},
		"rules that keep changing": {needNow, false, 100, 200},
		"writes that never pause":  {needSoon, false, 100, 200},
		"a full disk":              {needNow, true, 10, 30},
	} {
		var p pace
		updates := 0
		for now, rested := time.Duration(0), minIdleRest; now < time.Hour; now += worked + rested {
			p.note(rested, worked, c.failed)
			updates++
			for rested = tick; !p.due(rested, c.need); {
				rested += tick
			}
		}
		if updates < c.min || updates > c.max {
			t.Errorf("%s: %d updates", name, updates)
		}
		if p.note(time.Hour, worked, false); !p.due(2*time.Second, needNow) {
			t.Errorf("%s: still slow after a calm", name)
		}
	}
}
