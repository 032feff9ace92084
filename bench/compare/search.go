package main

import (
	_ "embed" // for fff.cjs
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"
)

// ripgrepLikeServer is rg with the scope that search_files has.
func (b *bench) ripgrepLikeServer(args ...string) command {
	return program(b.tree, "rg", slices.Concat([]string{"--hidden"}, args, []string{"--glob", "!.git"})...)
}

func searchArgs(dir string, q query) object {
	return object{
		"path": dir, "pattern": q.pattern, "include_content": true, "literal": false,
		"case_sensitive": !slices.Contains(q.flags, "-i"), "whole_word": slices.Contains(q.flags, "-w"),
	}
}

// total returns the number of matches that search_files reports.
func (s *server) total(args object) (int, error) {
	args["output_format"] = "json"
	defer delete(args, "output_format")
	text, err := s.call("search_files", args)
	if err != nil {
		return 0, err
	}
	var reply struct {
		Total int `json:"total_matches"`
	}
	err = json.Unmarshal([]byte(text), &reply)
	return reply.Total, err
}

// search checks that search_files counts the lines that peer prints, and
// returns a trial of it.
func (s *server) search(args object, peer command) (trial, error) {
	want, err := peer.answer()
	if err != nil {
		return nil, err
	}
	got, err := s.total(args)
	if err == nil && got != want.lines {
		err = fmt.Errorf("search_files counted %d matches for %v, and %q printed %d", got, args, peer.args, want.lines)
	}
	return timed(s.do("search_files", args)), err
}

func (b *bench) serverQueries() error {
	return b.withIndex(func(s *server) error {
		return raceQueries(b.queries("indexable"), 50, func(q query) (float64, error) {
			peer := b.ripgrepLikeServer(q.args()...)
			ours, err := s.search(searchArgs(b.tree, q), peer)
			if err != nil {
				return 0, err
			}
			return race{q.String(), "rg", ours, timed(peer.run), noTarget}.run(b.runs)
		})
	})
}

func (b *bench) broadQueries() error {
	return b.withIndex(func(indexed *server) error {
		return b.mcp("--no-index", "--read-only", b.tree).withMCP(func(scanning *server) error {
			return raceQueries(b.queries("broad"), noTarget, func(q query) (float64, error) {
				args := searchArgs(b.tree, q)
				ours, err := indexed.search(args, b.ripgrepLikeServer(q.args()...))
				if err != nil {
					return 0, err
				}
				return race{q.String(), "--no-index", ours, timed(scanning.do("search_files", args)), noSlower}.run(b.runs)
			})
		})
	})
}

func (b *bench) nameSearch() error {
	return b.withIndex(func(s *server) error {
		globs := []query{{pattern: "tcp_ipv4*"}, {pattern: "*.rs"}, {pattern: "*sched*.h"}}
		return raceQueries(globs, 30, func(q query) (float64, error) {
			peer := b.ripgrepLikeServer("--files", "--glob", q.pattern)
			ours, err := s.search(object{"path": b.tree, "pattern": q.pattern, "include_content": false}, peer)
			if err != nil {
				return 0, err
			}
			return race{q.String(), "rg --files -g", ours, timed(peer.run), noTarget}.run(3 * b.runs)
		})
	})
}

// identifiers draws n distinct names of 8 bytes or more: each from a random C
// file, with every distinct name in that file as likely as any other.
func (b *bench) identifiers(n int) ([]string, error) {
	sources, err := b.sources()
	if err != nil {
		return nil, err
	}
	identifier := regexp.MustCompile(`\b[A-Za-z_]\w{7,}`)
	random := rand.New(rand.NewPCG(1, 1))
	var drawn []string
	for _, i := range random.Perm(len(sources)) {
		data, err := os.ReadFile(sources[i])
		if err != nil {
			return nil, err
		}
		names := slices.Compact(slices.Sorted(slices.Values(identifier.FindAllString(string(data), -1))))
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(drawn, name) })
		if len(names) > 0 {
			drawn = append(drawn, names[random.IntN(len(names))])
		}
		if len(drawn) == n {
			return drawn, nil
		}
	}
	return nil, errors.New("the tree holds too few identifiers")
}

// randomIdentifiers times the first search for each name, and checks it afterwards.
func (b *bench) randomIdentifiers() error {
	names, err := b.identifiers(10 * b.runs)
	if err != nil {
		return err
	}
	return b.withIndex(func(s *server) error {
		var ours, peers []time.Duration
		var ratios []float64
		for _, name := range names {
			args, peer := searchArgs(b.tree, query{pattern: name}), b.ripgrepLikeServer(name)
			took, err := medians(1, timed(s.do("search_files", args)), timed(peer.run))
			if err != nil {
				return err
			}
			if _, err := s.search(args, peer); err != nil {
				return err
			}
			ours, peers, ratios = append(ours, took[0]), append(peers, took[1]), append(ratios, float64(took[1])/float64(took[0]))
		}
		printRatio("median times", median(ours), "rg", median(peers), noTarget)
		printSummary(fmt.Sprintf("median ratio of %d", len(names)), median(ratios), 150)
		return nil
	})
}

//go:embed fff.cjs
var fffDriver string

// askFFF returns what fff found, in all or on its first page, and the time that
// it took inside its process.
func askFFF(fff *server, q query, all bool) (lines int, took time.Duration, err error) {
	pattern := q.pattern
	if slices.Contains(q.flags, "-w") {
		pattern = `\b` + pattern + `\b`
	}
	request := object{"pattern": pattern, "mode": "regex", "fold": slices.Contains(q.flags, "-i"), "all": all}
	if regexp.QuoteMeta(pattern) == pattern {
		request["mode"] = "plain"
	}
	return fff.askDriver(request)
}

// askDriver has the driver of a peer library run a search and time it.
func (s *server) askDriver(request object) (lines int, took time.Duration, err error) {
	var reply struct {
		Lines       int
		Nanoseconds time.Duration
	}
	if err = s.send(request); err == nil {
		err = s.receive(&reply)
	}
	return reply.Lines, reply.Nanoseconds, err
}

// besideFFF does not insist that fff agrees, since it chooses its own scope.
// A row says so when the counts differ.
func (b *bench) besideFFF() error {
	node, err := b.nodePeers()
	if err != nil {
		return err
	}
	return b.withIndex(func(s *server) error {
		fff, err := program(node, "node", "--eval", fffDriver, b.tree).serve()
		if err != nil {
			return err
		}
		defer fff.stop()
		return raceQueries(b.queries("indexable"), noTarget, func(q query) (float64, error) {
			args, work := searchArgs(b.tree, q), q.String()
			got, _, fffErr := askFFF(fff, q, true)
			want, err := s.total(args)
			if err = errors.Join(err, fffErr); err != nil {
				return 0, err
			}
			if got != want {
				work += fmt.Sprintf(" (fff finds %d lines, fsu %d)", got, want)
			}
			took, err := medians(b.runs, timed(s.do("search_files", args)), fffTrial(fff, q, true), fffTrial(fff, q, false))
			if err != nil {
				return 0, err
			}
			return printRatio(work, took[0], "fff (first page "+millis(took[2])+")", took[1], 2), nil
		})
	})
}

func fffTrial(fff *server, q query, all bool) trial {
	return func() (time.Duration, error) {
		_, took, err := askFFF(fff, q, all)
		return took, err
	}
}
