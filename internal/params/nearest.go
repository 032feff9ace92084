package params

import "strings"

// Nearest returns the choice that word most likely misspells, or "" if none is
// close. Case, underscores and hyphens do not count as differences.
func Nearest(word string, choices []string) string {
	word = fold(word)
	best, bestCost := "", min(2, len(word)/3)+1
	for _, choice := range choices {
		folded := fold(choice)
		if len(word) > len(folded)+bestCost {
			continue
		}
		if cost := distance(word, folded); cost < bestCost {
			best, bestCost = choice, cost
		}
	}
	if best != "" || len(word) < 3 {
		return best
	}
	// file_path for path, or context for context_lines: the longest overlap wins.
	bestGap := 0
	for _, choice := range choices {
		folded := fold(choice)
		gap := max(len(word)-len(folded), len(folded)-len(word))
		if (strings.Contains(word, folded) || strings.Contains(folded, word)) && (best == "" || gap < bestGap) {
			best, bestGap = choice, gap
		}
	}
	return best
}

func fold(word string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), "-", ""))
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, last, row = last, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
