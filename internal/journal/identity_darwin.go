package journal

import "golang.org/x/sys/unix"

// identifyTree leaves out the time of birth, which macOS sets back whenever a
// directory is given an earlier modification time.
func identifyTree(dir string) (treeID, error) {
	var st unix.Stat_t
	err := unix.Lstat(dir, &st)
	return treeID{Path: rawPath(dir), Inode: st.Ino}, err
}

func fixIdentity(string) {}
