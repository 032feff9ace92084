package journal

// A FileKey is the same for every name of a file, and stays so when the
// transaction moves the file or writes to it. It can be a map's key.
type FileKey struct{ key fileKey }

// Identify returns the key of the file at path. Unless its content is the
// transaction's doing, origin is the path at which the disk has it.
func (tx *Tx) Identify(path string) (key FileKey, origin string) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.look(path)
	if err != nil || it.ghost != nil {
		return FileKey{fileKey{path: path}}, ""
	}
	if tx.asStaged(it).staged == nil {
		origin = it.origin
	}
	return FileKey{keyOf(it)}, origin
}
