package workspace

import "os"

// OpenRootReal opens the directory dir. It returns nil if that fails, or if any part of dir is a symlink.
func OpenRootReal(dir string) *os.Root {
	want, err := LstatReal(dir)
	if err != nil || !want.IsDir() {
		return nil
	}
	// With the dot, a pipe that takes the directory's place is not opened.
	root, err := os.OpenRoot(dir + separator + ".")
	if err != nil {
		return nil
	}
	if got, err := root.Stat("."); err != nil || !os.SameFile(got, want) {
		root.Close()
		return nil
	}
	return root
}
