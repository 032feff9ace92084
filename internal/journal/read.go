package journal

import (
	"bytes"
	"io"
	"io/fs"
	"path/filepath"

	"fsu/edit"
	"fsu/internal/journal/internal/disk"
	"fsu/internal/journal/internal/overlay"
	"fsu/internal/workspace"
)

// Stat describes the entry at path. It does not follow a symlink.
func (tx *Tx) Stat(path string) (fs.FileInfo, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.planner.lookup(path, workspace.Read)
	if err != nil {
		return nil, err
	}
	return it.Describe(filepath.Base(path)), nil
}

// ReadDir describes the entries of a directory that may be read, in name order.
func (tx *Tx) ReadDir(path string) ([]fs.FileInfo, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	dir, err := tx.planner.lookup(path, workspace.Read)
	if err != nil {
		return nil, err
	}
	if !dir.Info.IsDir() {
		return nil, tx.ws.Explain(path, workspace.ErrNotDir)
	}
	names, err := dir.Names(tx.view.Hide)
	if err != nil {
		return nil, tx.ws.Explain(path, err)
	}
	var infos []fs.FileInfo
	for _, name := range names {
		if !tx.ws.Allows(filepath.Join(path, name), workspace.Read) {
			continue
		}
		it, err := dir.Child(name).Item()
		if workspace.IsMissing(err) {
			continue
		}
		if err != nil {
			return nil, tx.ws.Explain(filepath.Join(path, name), err)
		}
		infos = append(infos, tx.view.AsStaged(it).Describe(name))
	}
	return infos, nil
}

func (tx *Tx) openItem(path string) (io.ReadCloser, overlay.Item, error) {
	tx.mu.Lock()
	it, err := tx.planner.lookup(path, workspace.Read)
	tx.mu.Unlock()
	if err == nil {
		err = disk.RequireRegular(it.Info.Mode())
	}
	if err != nil {
		return nil, it, tx.ws.Explain(path, err)
	}
	f, err := it.Content().Open()
	return f, it, tx.ws.Explain(path, err)
}

// ReadFile returns the bytes of the regular file at path, and their hash.
func (tx *Tx) ReadFile(path string) ([]byte, edit.Hash, error) {
	f, it, err := tx.openItem(path)
	if err != nil {
		return nil, edit.Hash{}, err
	}
	defer f.Close()
	buf := bytes.NewBuffer(make([]byte, 0, it.Size()+bytes.MinRead))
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
	return disk.CopyHashed(w, f)
}

// linkTarget returns "" unless there is a symlink at path.
func (tx *Tx) linkTarget(path string) (string, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return tx.view.LinkTarget(path)
}

// Changes lists what the transaction has staged so far.
func (tx *Tx) Changes() []Change {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return ChangesOf("", tx.planner.effectiveOps())
}

// Touched reports whether what is at path is the transaction's doing: it has
// written to it, or put it or a directory above it there.
func (tx *Tx) Touched(path string) bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.view.Look(path)
	return err == nil && (it.Origin != path || tx.view.AsStaged(it).Staged != nil)
}

// A FileKey is the same for every name of a file, and stays so when the
// transaction moves the file or writes to it. It can be a map's key.
type FileKey struct{ key overlay.FileKey }

// Identify returns the key of the file at path. Unless its content is the
// transaction's doing, origin is the path at which the disk has it.
func (tx *Tx) Identify(path string) (key FileKey, origin string) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	it, err := tx.view.Look(path)
	if err != nil || it.DryRun != nil {
		return FileKey{overlay.FileKey{Path: path}}, ""
	}
	if tx.view.AsStaged(it).Staged == nil {
		origin = it.Origin
	}
	return FileKey{overlay.KeyOf(it)}, origin
}
