// Package edit works out changes to a file without touching one.
//
// An [Edit] is a pure function from the old text to the spans that replace
// parts of it. Everything else is built on that list of [Span] values:
// [Splice] applies it, package diff shows it, [Thresholds.Assess] rates it, and a
// [Document] carries it from decoded text back to the file's own encoding.
// A [Draft] adds up many edits. A [Rule] is the one place where a pattern and
// its replacement become spans.
//
// Bytes outside the spans are copied, never converted, so they cannot change.
package edit
