package walker

import "testing"

func TestRootsOnDrives(t *testing.T) {
	for root, want := range map[string]string{`C:`: `C:a`, `C:\`: `C:\a`, `C:d`: `C:d\a`, `dd`: `dd\a`, `\\host\share`: `\\host\share\a`} {
		d := Dir{Prefix: prefixOf(root)}
		if d.Prefix+"a" != want || len(root) <= len(`C:\`) && d.Path() != root {
			t.Errorf("%s is shown as %s, and an entry as %sa; want %s", root, d.Path(), d.Prefix, want)
		}
	}
}
