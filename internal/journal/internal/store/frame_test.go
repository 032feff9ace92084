package store

import (
	"encoding/json"
	"testing"
)

// What only a running commit knows must not find its way into the format.
func TestFramesHoldOnlyStoredFields(t *testing.T) {
	rename := Rename{From: "/a", To: "/b%", Inode: 1, Origin: "/o", IsDir: true, Item: 2}
	op := &Op{Kind: Moved, Path: "/b", Emptied: []RawPath{"/d"}, Renames: []Rename{rename}, Write: &PendingWrite{}, Links: 2}
	tree := TreeID{Path: "/", Inode: 3, Born: 4}
	got, err := json.Marshal([]any{rename, op, tree})
	const want = `[{"from":"/a","to":"/b%25","inode":1},{"kind":"move","path":"/b","mode":0,"hollow":["/d"]},{"path":"/","inode":3,"born":4}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
