package core

// StorePaths returns where the user's processes keep their backups.
func (c *Core) StorePaths() []string {
	var paths []string
	for _, s := range c.journal.Stores() {
		paths = append(paths, string(s))
	}
	return paths
}
