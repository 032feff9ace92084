package journal

// identifyTree leaves out the time of creation, which programs can set.
func identifyTree(dir string) (treeID, error) {
	info, err := statHandle(dir)
	return treeID{Path: rawPath(dir), Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}, err
}

func fixIdentity(string) {}
