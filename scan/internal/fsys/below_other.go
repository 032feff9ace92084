//go:build !linux

package fsys

import "errors"

// OpenBelow needs openat2, which only Linux has.
func (Dir) OpenBelow(string) (File, error) { return File{}, errors.ErrUnsupported }

// OpenDirBelow needs openat2, which only Linux has.
func (Dir) OpenDirBelow(string) (Dir, error) { return Dir{}, errors.ErrUnsupported }
