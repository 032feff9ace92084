package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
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
	if !agree(ours(), peer()) {
		panic(errors.New("the answer is not that of " + peerName))
	}
	must(race{work, peerName, timedCall(ours), timedCall(peer), noSlower}.run(l.runs))
}

// timedCall keeps one side from paying for the garbage of the other.
func timedCall[T any](call func() T) trial {
	return timed(func() error { call(); return nil }).then(func() error { runtime.GC(); return nil })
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
