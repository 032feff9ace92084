// Package bench holds the benchmarks that "make gate" guards. They use the
// public library alone, on generated input, so they run anywhere and at any
// revision.
//
// The programs beside it are gate, which compares two revisions; compare, which
// times the real binaries beside their peers; and baseline, one of those peers.
// The scripts in clients run real MCP clients against a mock model.
package bench
