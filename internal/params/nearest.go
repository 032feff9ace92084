package params

import (
	"strings"

	"fsu/internal/text"
)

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
		if cost := text.Distance(word, folded); cost < bestCost {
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
