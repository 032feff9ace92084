package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A target is the least that a peer's time divided by fsu's should come to.
type target float64

const (
	noTarget target = 0
	noSlower target = 1 / 1.05 // allows 5% for noise
)

func (t target) String() string {
	switch t {
	case noTarget:
		return ""
	case noSlower:
		return "no slower"
	}
	return fmt.Sprintf("%g×", float64(t))
}

func printHeading(title string) {
	fmt.Printf("\n### %s\n\n| Work | fsu | Peer | Times as fast | Target | Met |\n|---|--:|--:|--:|---|---|\n", title)
}

func printRow(work, ours, peer, ratio, goal string, met bool) {
	verdict := ""
	if goal != "" {
		verdict = map[bool]string{true: "yes", false: "**no**"}[met]
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", strings.ReplaceAll(work, "|", `\|`), ours, strings.ReplaceAll(peer, "|", `\|`), ratio, goal, verdict)
}

func printRatio(work string, ours time.Duration, peerName string, peer time.Duration, t target) float64 {
	ratio := float64(peer) / float64(ours)
	ratios = append(ratios, ratio)
	printRow(work, millis(ours), peerName+" "+millis(peer), fmt.Sprintf("%.2f", ratio), t.String(), ratio >= float64(t))
	return ratio
}

func printSummary(work string, ratio float64, t target) {
	printRow("**"+work+"**", "", "", fmt.Sprintf("**%.2f**", ratio), t.String(), ratio >= float64(t))
}

func printSize(work string, size uint64, peer string, limit uint64) {
	printRow(work, humanize.Bytes(size), peer, "", "under "+humanize.Bytes(limit), size < limit)
}

func millis(d time.Duration) string {
	ms := d.Seconds() * 1000
	if ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}
