package print

import (
	"strconv"
	"time"

	"fsu/scan"
)

// stats are the totals of one file or of a whole search.
type stats struct {
	matches, lines    int64
	files, matched    int64
	printed, searched int64
	elapsed           time.Duration
}

func (s *stats) add(lines, matches int64) {
	s.matches += matches
	s.lines += lines
	if lines > 0 {
		s.matched++
	}
}

func (s *stats) merge(other stats) {
	s.matches += other.matches
	s.lines += other.lines
	s.matched += other.matched
	s.printed += other.printed
}

// close takes from the search the totals that cover unreported files too.
func (s *stats) close(sum scan.Summary, elapsed time.Duration) {
	s.files, s.searched, s.elapsed = sum.Files, sum.Bytes, elapsed
}

func (s *stats) appendText(buf []byte) []byte {
	buf = append(buf, '\n')
	for _, row := range []struct {
		n     int64
		label string
	}{
		{s.matches, " matches\n"},
		{s.lines, " matched lines\n"},
		{s.matched, " files contained matches\n"},
		{s.files, " files searched\n"},
		{s.printed, " bytes printed\n"},
		{s.searched, " bytes searched\n"},
	} {
		buf = append(strconv.AppendInt(buf, row.n, 10), row.label...)
	}
	buf = append(appendSeconds(buf, s.elapsed), " seconds spent searching\n"...)
	return append(appendSeconds(buf, s.elapsed), " seconds total\n"...)
}

func appendSeconds(buf []byte, d time.Duration) []byte {
	return strconv.AppendFloat(buf, d.Seconds(), 'f', 6, 64)
}
