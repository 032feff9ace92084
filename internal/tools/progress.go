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

// A meter paces the progress reports of one call.
type meter struct {
	mu          sync.Mutex
	report      func(done, total float64, message string)
	heartbeat   *time.Timer
	last        time.Time
	done, total float64
	message     string
}

// startMeter returns a meter that must be stopped. Report may be nil.
func startMeter(report func(done, total float64, message string)) *meter {
	m := &meter{report: report, last: time.Now()}
	if report != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.heartbeat = time.AfterFunc(heartbeatInterval, m.beat)
	}
	return m
}

func (m *meter) tick(done, total int64, message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report != nil && float64(done) > m.done && done != total && time.Since(m.last) >= progressInterval {
		m.done, m.total, m.message = float64(done), float64(total), message
		m.send()
	}
}

// announce reports message at once, and with each heartbeat until the next tick.
func (m *meter) announce(message string) {
	m.mu.Lock()
	m.message = message
	m.mu.Unlock()
	m.beat()
}

func (m *meter) beat() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report != nil {
		m.done += heartbeatStep
		m.send()
	}
}

func (m *meter) send() {
	m.report(m.done, m.total, cmp.Or(m.message, "working"))
	m.last = time.Now()
	m.heartbeat.Reset(heartbeatInterval)
}

func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report != nil {
		m.report = nil
		m.heartbeat.Stop()
	}
}
