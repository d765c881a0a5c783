package flowcontrol

import (
	"sync"
	"time"
)

// Pacer slows down a user who takes too much of something whose cost is known only afterwards. A cost
// is a span of time, and a user may spend one second in each. It is safe for concurrent use.
type Pacer struct {
	burst time.Duration

	mu        sync.Mutex
	paidUntil map[Account]time.Time
}

// NewPacer returns a pacer that lets each user spend burst at once.
func NewPacer(burst time.Duration) *Pacer {
	return &Pacer{burst: burst, paidUntil: map[Account]time.Time{}}
}

// Pay charges an account, and sleeps while it is overdrawn. Only a [User] is charged. Call it during
// a turn, so that the user's later requests wait too. It takes no context, or hanging up would avoid the wait.
func (p *Pacer) Pay(a Account, cost time.Duration) {
	if a.Kind != User {
		return
	}
	p.mu.Lock()
	now := time.Now()
	debt := max(p.paidUntil[a].Sub(now), 0) + cost
	p.paidUntil[a] = now.Add(debt)
	p.mu.Unlock()
	time.Sleep(debt - p.burst)
}
