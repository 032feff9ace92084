package fsys

// HasWriter reports false, since only Linux can tell.
func (File) HasWriter() bool { return false }

// Virtual reports whether a provider such as OneDrive fills d on demand.
func (d Dir) Virtual() bool {
	if d.local {
		return false
	}
	all, err := File(d).query()
	return err == nil && all.attributes&projected != 0
}
