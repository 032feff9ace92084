package ignore

import "fmt"

// maxExpansion bounds the bytes that multiplying out one glob's braces may
// produce. Groups multiply, so a short glob could otherwise ask for terabytes;
// this much holds some 50,000 paths.
const maxExpansion = 4 << 20

// groupCost is charged for each group, which bounds how deep they nest.
const groupCost = 64

// maxGlobLen bounds one glob, which takes 100 times its length to parse.
const maxGlobLen = 1 << 20

var errTooLong = fmt.Errorf("it is longer than %d MiB", maxGlobLen>>20)

var errTooLarge = fmt.Errorf("its braces expand to more than %d MiB of patterns", maxExpansion>>20)

// An expander multiplies out the balanced groups of a glob.
type expander struct {
	keepEmpty bool
	budget    int
}

// expand stops at a comma or closing brace of an outer group, and returns the
// tokens from there on.
func (e *expander) expand(tokens []token) (results [][]token, rest []token, err error) {
	results = [][]token{nil}
	for len(tokens) > 0 && tokens[0].kind != commaToken && tokens[0].kind != closeToken {
		var choices [][]token
		if tokens[0].kind == openToken {
			choices, tokens, err = e.group(tokens)
		} else {
			n := 1
			for n < len(tokens) && tokens[n].kind < openToken {
				n++
			}
			choices, tokens = [][]token{tokens[:n]}, tokens[n:]
		}
		if err == nil {
			results, err = e.product(results, choices)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return results, tokens, nil
}

func (e *expander) group(tokens []token) (choices [][]token, rest []token, err error) {
	e.budget -= groupCost
	if e.budget < 0 {
		return nil, nil, errTooLarge
	}
	for tokens[0].kind != closeToken {
		var more [][]token
		if more, tokens, err = e.expand(tokens[1:]); err != nil {
			return nil, nil, err
		}
		if e.keepEmpty || len(more[0]) > 0 {
			choices = append(choices, more...)
		}
	}
	if len(choices) == 0 {
		choices = [][]token{nil}
	}
	return choices, tokens[1:], nil
}

func (e *expander) product(heads, tails [][]token) ([][]token, error) {
	if len(heads) == 1 && len(heads[0]) == 0 {
		return tails, nil
	}
	e.budget -= len(tails)*textSize(heads) + len(heads)*textSize(tails)
	if e.budget < 0 {
		return nil, errTooLarge
	}
	all := make([][]token, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, append(head[:len(head):len(head)], tail...))
		}
	}
	return all, nil
}

// textSize is the length of the globs written one to a line.
func textSize(globs [][]token) int {
	size := len(globs)
	for _, glob := range globs {
		for _, t := range glob {
			size += len(t.text)
		}
	}
	return size
}
