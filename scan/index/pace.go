package index

import "time"

// A need says how much an update would speed up searches. None is needed for a true answer.
type need int

const (
	needNone need = iota
	needSoon      // files are still changing, and most would only have to be read again
	needNow
)

// Rests are multiples of the time that the last update took.
const (
	// A needed update rests minRest, doubled for each that came hard on the
	// one before, so that endless churn costs a small share of a processor.
	minRest, maxRest = 4, 64
	// One that only checks, or follows a failure, rests idleRest, and at least minIdleRest.
	idleRest    = 500
	minIdleRest = time.Minute
	// maxChurnWait is how much longer an update waits for changes to stop.
	maxChurnWait = 10 * time.Second
)

// A pace decides when the background updates an index.
type pace struct {
	worked time.Duration
	rest   int
	failed bool
}

// note records an update, and the rest that came before it.
func (p *pace) note(rested, worked time.Duration, failed bool) {
	rest := minRest
	if rested < maxChurnWait+2*maxRest*p.worked {
		rest = min(max(2*p.rest, minRest), maxRest)
	}
	*p = pace{worked, rest, failed}
}

func (p *pace) due(rested time.Duration, n need) bool {
	rest := time.Duration(p.rest) * p.worked
	switch {
	case p.failed || n == needNone:
		rest = max(minIdleRest, idleRest*p.worked)
	case n == needSoon:
		rest += maxChurnWait
	}
	return rested > rest
}
