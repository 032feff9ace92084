// Package version holds the release name that both programs report.
package version

// Version is stamped by the Makefile through the linker's -X flag. A plain
// "go build" leaves it as it is here.
var Version = "0.1.0-dev"
