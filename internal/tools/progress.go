package tools

import (
	"cmp"
	"sync"
	"time"
)

const (
	// progressInterval keeps quick calls silent and slow ones from flooding the client.
	progressInterval = 250 * time.Millisecond
	// heartbeatInterval is how long a call may be silent. Clients restart their
	// timeout at each report.
	heartbeatInterval = time.Second
	// heartbeatStep makes progress rise, as it must, without passing the next whole unit.
	heartbeatStep = 1.0 / (1 << 16)
)

// A progressReporter paces the progress reports of one call.
type progressReporter struct {
	mu          sync.Mutex
	report      func(done, total float64, message string)
	heartbeat   *time.Timer
	last        time.Time
	done, total float64
	message     string
}

// startProgress returns a reporter that must be stopped. Report may be nil.
func startProgress(report func(done, total float64, message string)) *progressReporter {
	p := &progressReporter{report: report, last: time.Now()}
	if report != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.heartbeat = time.AfterFunc(heartbeatInterval, p.sendHeartbeat)
	}
	return p
}

func (p *progressReporter) advance(done, total int64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.report != nil && float64(done) > p.done && done != total && time.Since(p.last) >= progressInterval {
		p.done, p.total, p.message = float64(done), float64(total), message
		p.send()
	}
}

// announce reports message at once, and with each heartbeat until the next advance.
func (p *progressReporter) announce(message string) {
	p.mu.Lock()
	p.message = message
	p.mu.Unlock()
	p.sendHeartbeat()
}

func (p *progressReporter) sendHeartbeat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.report != nil {
		p.done += heartbeatStep
		p.send()
	}
}

func (p *progressReporter) send() {
	p.report(p.done, p.total, cmp.Or(p.message, "working"))
	p.last = time.Now()
	p.heartbeat.Reset(heartbeatInterval)
}

func (p *progressReporter) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.report != nil {
		p.report = nil
		p.heartbeat.Stop()
	}
}
