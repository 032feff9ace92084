package tree

// followIndexes returns a change for each directory whose tracked files are not
// what they were. Git rewrites its index for other reasons too, which change nothing here.
func (t *Tree) followIndexes() (changes []*change) {
	for top := range t.indexOwners {
		changed, ok := top.rules.ReloadIndex()
		if !ok {
			t.fail(errNewRules)
		}
		if !changed {
			continue
		}
		top.each(func(d *dirNode) {
			if d.rules != nil && d.rules.Retrack() {
				changes = append(changes, &change{dir: d, retracked: true})
			}
		})
	}
	return changes
}
