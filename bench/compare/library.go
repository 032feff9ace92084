package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
)

// A library races calls of the public packages, made in this process.
type library struct {
	*bench
	goSource                         string
	code, minified, prose, log, bits []byte
	words                            []string
	errs                             []error
}

func (b *bench) library() (err error) {
	const size = 2 << 20
	l, random := &library{bench: b}, rand.New(rand.NewPCG(1, 1))
	if l.goSource, err = goSourceTree(); err != nil {
		return err
	}
	goFiles, err := program(l.goSource, "rg", "--files", "--null", "--sort", "path", "--type", "go").paths()
	if err != nil {
		return err
	}
	code, err := joinFiles(l.goSource, goFiles, 8*size)
	if err != nil {
		return err
	}
	if l.minified, err = os.ReadFile(filepath.Join(l.goSource, "internal/trace/traceviewer/static/trace_viewer_full.html")); err != nil {
		return err
	}
	l.code, l.words = firstLines(code, size), drawWords(random, code, 10_000)
	l.prose, l.log, l.bits = prose(random, size), longLines(random, size), bitLines(random, size/8)
	l.matching()
	l.editing()
	l.diffing()
	l.searching()
	l.ignoring()
	return errors.Join(l.errs...)
}

// raceCalls checks that two calls return the same, and then times them.
func (l *library) raceCalls[T any](work, peerName string, ours, peer func() T) {
	l.raceCallsBy(work, peerName, ours, peer, func(a, b T) bool { return reflect.DeepEqual(a, b) })
}

// raceCallsBy is raceCalls for results that need only agree.
func (l *library) raceCallsBy[T, P any](work, peerName string, ours func() T, peer func() P, agree func(T, P) bool) {
	if !l.only.MatchString(work) {
		return
	}
	defer func() {
		if failure := recover(); failure != nil {
			l.errs = append(l.errs, fmt.Errorf("%s: %v", work, failure))
		}
	}()
	start := time.Now()
	if !agree(ours(), peer()) {
		panic(errors.New("the answer is not that of " + peerName))
	}
	// Quick calls are repeated until the clock can tell them apart.
	const enough = 3 * time.Millisecond
	times := 1
	for took := time.Since(start); took < enough; {
		took = must(repeated(times, ours)()) + must(repeated(times, peer)())
		if took < enough {
			times *= 10
		}
	}
	if times > 1 {
		work += ", " + humanize.Comma(int64(times)) + " times"
	}
	must(race{work, peerName, repeated(times, ours), repeated(times, peer), noSlower}.run(l.runs))
}

// repeated keeps one side from paying for the garbage of the other.
func repeated[T any](times int, call func() T) trial {
	return timed(func() error {
		for range times {
			call()
		}
		return nil
	}).then(func() error { runtime.GC(); return nil })
}

// must fails the row that is being raced.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
