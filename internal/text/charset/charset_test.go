package charset

import "testing"

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{"Latin1": "\u0080", "cp1252": "€", "windows-1251": "Ђ"} {
		enc, err := Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := enc.NewDecoder().String("\x80"); got != want {
			t.Errorf("%s reads 0x80 as %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		if _, err := Lookup(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
