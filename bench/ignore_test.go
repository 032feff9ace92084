package bench

import (
	"fmt"
	"testing"

	"fsu/scan/ignore"
)

func BenchmarkIgnore(b *testing.B) {
	for _, rules := range []int{180, 5000} {
		b.Run(fmt.Sprint("rules=", rules), func(b *testing.B) {
			g := newGenerator()
			filter, err := ignore.New(ignore.Config{})
			if err != nil {
				b.Fatal(err)
			}
			dir, _ := filter.Start(b.TempDir())
			dir.Load(ignore.MarkerOf(".ignore"), func(string) ([]byte, error) { return g.gitignore(rules), nil })
			var names [256]string
			for i := range names {
				names[i] = g.name() + ".c"
			}
			for i := 0; b.Loop(); i++ {
				if name := names[i%len(names)]; dir.Decide(name, false) != ignore.Keep {
					b.Fatal(name, "was left out")
				}
			}
		})
	}
}
