// Package index lets a search skip the files that cannot match.
//
// The index is a disposable hint. It may offer a false candidate and never
// hides a match: the walk decides the scope, the matcher decides the hits, and
// a file that the index does not know in its present state is scanned.
//
// # Signatures
//
// A file is cut into blocks of whole lines, of about 64 KiB. Each block gets a
// signature: a bit set with one bit for each of its grams (see grams.go) and a
// few for each whole word (see words.go), halved for as long as it stays
// sparse. Signatures of one size form a group, which is stored transposed, so
// that a gram costs one row of each group rather than a probe of each signature.
//
// A search asks for whole words through its pattern alone: [match.Options.Word],
// or anything else that [match.Pattern.Required] takes for a break between words.
//
// # On disk
//
// An index is a directory with one catalog and a few segments. Segments hold
// the groups, never change, and are mapped. The catalog names them, and lists
// the files, their blocks, and the entries of each directory. An update writes
// a segment for the files that changed and replaces the catalog by a rename.
// Every byte is under a checksum, which is checked before the byte rules anything out.
//
// # Freshness
//
// The catalog knows a file or directory only by its stamp: a hash of its name,
// identity, size and times. With a [Cache], the search stats each file that it
// would skip, and looks that stamp up; this is called a sweep. A [Live] index
// spares the sweep where package tree can follow every change.
package index
