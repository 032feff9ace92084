package fsys

import (
	"errors"
	"runtime/debug"
)

// ErrShrank reports a read past the end of a mapped file.
var ErrShrank = errors.New("the file shrank while it was being read")

// Guard runs read, and turns a fault in a mapping into ErrShrank.
func Guard(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch p := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrShrank
		default:
			panic(p)
		}
	}()
	read()
	return nil
}
