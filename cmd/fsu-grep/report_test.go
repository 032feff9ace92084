package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestErrorsStartAsRipgrepsUnderItsName(t *testing.T) {
	args, stderr := os.Args, os.Stderr
	t.Cleanup(func() { os.Args, os.Stderr = args, stderr })
	out, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	os.Args, os.Stderr = []string{filepath.Join("bin", "rg")}, out
	_, err = dispatch([]string{"--no-config", "a(", "."})
	warn(err)
	if text, _ := os.ReadFile(out.Name()); !strings.HasPrefix(string(text), "rg: regex parse error:\n") {
		t.Errorf("the error is %q", text)
	}
}
