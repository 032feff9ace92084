package fsys

import (
	"testing"

	"golang.org/x/sys/windows"
)

func TestKindOfReparsePoints(t *testing.T) {
	const file = windows.FILE_ATTRIBUTE_REPARSE_POINT
	const dir = file | windows.FILE_ATTRIBUTE_DIRECTORY
	for _, c := range []struct {
		name            string
		attributes, tag uint32
		want            Kind
	}{
		{"junction", dir, windows.IO_REPARSE_TAG_MOUNT_POINT, Symlink},
		{"symbolic link", file, windows.IO_REPARSE_TAG_SYMLINK, Symlink},
		{"WSL link", file, 0xa000001d, Symlink},
		{"unknown tag", dir, 0, Symlink},
		{"socket", file, tagSocket, Special},
		{"deduplicated file", file, 0x80000013, Regular},
		{"cloud directory", dir, 0x9000001a, Directory},
		{"size of extended attributes in the tag's place", windows.FILE_ATTRIBUTE_ARCHIVE, nameSurrogate, Regular},
	} {
		if got := kindOf(c.attributes, c.tag); got != c.want {
			t.Errorf("%s: kind %d, want %d", c.name, got, c.want)
		}
	}
}
