package journal_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"fsu/internal/journal"
	"fsu/internal/journal/history"
	"fsu/internal/workspace"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	ws := must(workspace.New(workspace.Config{Dirs: []string{dir}}))
	j := must(history.Open(history.Config{StateDir: filepath.Join(dir, "state")}))
	defer j.Close()
	path := must(ws.Resolve("etc/limits.conf", workspace.Write))

	must(j.Do(ctx, ws, journal.Options{Operation: "create"}, func(tx *journal.Tx) error {
		return tx.Create(path, []byte("max=4"))
	}))
	must(j.Do(ctx, ws, journal.Options{Operation: "edit", Lock: true}, func(tx *journal.Tx) error {
		data, hash, err := tx.ReadFile(path)
		if err != nil {
			return err
		}
		return tx.Write(path, hash, bytes.ReplaceAll(data, []byte("4"), []byte("5")))
	}))
	fmt.Printf("%s\n", must(os.ReadFile(path)))

	must(j.Undo(ctx, ws, history.UndoRequest{}))
	fmt.Printf("%s\n", must(os.ReadFile(path)))
	// Output:
	// max=5
	// max=4
}
