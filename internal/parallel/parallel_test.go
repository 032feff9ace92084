package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"testing"
)

func TestForStopsWhereAPlainLoopWould(t *testing.T) {
	const n = 2000
	for _, firstBad := range []int{0, 63, 64, 1000, n - 1, n} {
		calls := make([]int, n)
		err := For(t.Context(), n, 8, func(i int) error {
			calls[i]++
			runtime.Gosched()
			if i >= firstBad {
				return fmt.Errorf("%d", i)
			}
			return nil
		})
		if (err == nil) != (firstBad == n) || err != nil && err.Error() != strconv.Itoa(firstBad) {
			t.Errorf("failing from %d on gives %v", firstBad, err)
		}
		if slices.Contains(calls[:firstBad], 0) || slices.Max(calls) > 1 {
			t.Errorf("failing from %d on, a number was skipped or repeated", firstBad)
		}
	}
}

func TestForRaisesAPanicInItsCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = For(t.Context(), 100, 4, func(int) error { panic("broken") })
}
