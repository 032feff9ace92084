package journal

import (
	"bytes"
	"io"
	"io/fs"
	"path/filepath"

	"fsu/edit"
	"fsu/internal/sys"
	"fsu/internal/workspace"
)

// lookup finds what is at path, having checked that it may be used for access.
func (tx *Tx) lookup(path string, access workspace.Access) (item, error) {
	if err := tx.check(path, access); err != nil {
		return item{}, err
	}
	it, err := tx.look(path)
	if err != nil {
		return item{}, tx.ws.Explain(path, err)
	}
	return tx.asStaged(it), nil
}

// Stat describes the entry at path. It does not follow a symlink.
func (tx *Tx) Stat(path string) (fs.FileInfo, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.lookup(path, workspace.Read)
	if err != nil {
		return nil, err
	}
	return it.describe(filepath.Base(path)), nil
}

func (it item) describe(name string) fs.FileInfo {
	return sys.Describe(name, it.info.Mode(), it.size(), it.info.ModTime())
}

// ReadDir describes the entries of a directory that may be read, in name order.
func (tx *Tx) ReadDir(path string) ([]fs.FileInfo, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	dir, err := tx.lookup(path, workspace.Read)
	if err != nil {
		return nil, err
	}
	if !dir.info.IsDir() {
		return nil, tx.ws.Explain(path, workspace.ErrNotDir)
	}
	names, err := dir.names(tx.tempPrefix())
	if err != nil {
		return nil, tx.ws.Explain(path, err)
	}
	var infos []fs.FileInfo
	for _, name := range names {
		if !tx.ws.Allows(filepath.Join(path, name), workspace.Read) {
			continue
		}
		it, err := dir.child(name).item()
		if workspace.IsMissing(err) {
			continue
		}
		if err != nil {
			return nil, tx.ws.Explain(filepath.Join(path, name), err)
		}
		infos = append(infos, tx.asStaged(it).describe(name))
	}
	return infos, nil
}

func (tx *Tx) openItem(path string) (io.ReadCloser, item, error) {
	tx.mu.Lock()
	it, err := tx.lookup(path, workspace.Read)
	tx.mu.Unlock()
	if err == nil {
		err = requireRegular(it.info.Mode())
	}
	if err != nil {
		return nil, it, tx.ws.Explain(path, err)
	}
	f, err := it.content().open()
	return f, it, tx.ws.Explain(path, err)
}

// ReadFile returns the bytes of the regular file at path, and their hash.
func (tx *Tx) ReadFile(path string) ([]byte, edit.Hash, error) {
	f, it, err := tx.openItem(path)
	if err != nil {
		return nil, edit.Hash{}, err
	}
	defer f.Close()
	buf := bytes.NewBuffer(make([]byte, 0, it.size()+bytes.MinRead))
	if _, err := buf.ReadFrom(f); err != nil {
		return nil, edit.Hash{}, tx.ws.Explain(path, err)
	}
	return buf.Bytes(), edit.Sum(buf.Bytes()), nil
}

// CopyTo writes the regular file at path to w, if that is not nil, and returns its hash.
func (tx *Tx) CopyTo(w io.Writer, path string) (edit.Hash, error) {
	f, _, err := tx.openItem(path)
	if err != nil {
		return edit.Hash{}, err
	}
	defer f.Close()
	return copyHashed(w, f)
}

// linkTarget returns "" unless there is a symlink at path.
func (tx *Tx) linkTarget(path string) (string, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.linkTargetLocked(path)
}

func (tx *Tx) linkTargetLocked(path string) (string, error) {
	it, err := tx.look(path)
	switch {
	case workspace.IsMissing(err):
		return "", nil
	case err != nil || !it.isLink():
		return "", err
	}
	return it.linkTarget()
}

// hasOneName reports whether there is a file at path, with no other hard link.
func (tx *Tx) hasOneName(path string) bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.look(path)
	return err == nil && it.ghost == nil && keyOf(it).path != ""
}

// Changes lists what the transaction has staged so far.
func (tx *Tx) Changes() []Change {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return changesOf("", tx.effectiveOps())
}

// Touched reports whether what is at path is the transaction's doing: it has
// written to it, or put it or a directory above it there.
func (tx *Tx) Touched(path string) bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.look(path)
	return err == nil && (it.origin != path || tx.asStaged(it).staged != nil)
}
