package manager

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// company is how many events may be under way without being a queue. So few share
// one commit, and cost nobody anything.
const company = 32

// gauge counts the events that wait for the scheduler.
//
// Those that have entered wait for the loop or for their commit, and are counted
// exactly. But when the processor is what runs out, the queue forms before that:
// requests lie unread in their sockets, and each passes the loop almost alone. That
// queue is sounded. A byte is sent through a pipe, where it waits for the runtime's
// poller behind every socket that was ready before it, and the events that enter
// until it is noticed are those that were ahead. The poller wakes up to 128 at a
// time in no fixed order, which is the error of that count.
type gauge struct {
	due chan struct{} // asks for a sounding

	mu       sync.Mutex
	entered  heartbeat.Backlog
	arrivals int64
	sounding bool
	ahead    heartbeat.Backlog // of the byte that is on its way, so far
	unread   heartbeat.Backlog // the last sounding, or the present one once it is deeper
}

func newGauge() *gauge { return &gauge{due: make(chan struct{}, 1)} }

// enter counts an event on its way to the loop, and returns the backlog that it found.
func (g *gauge) enter(kind heartbeat.Kind) heartbeat.Backlog {
	g.mu.Lock()
	defer g.mu.Unlock()
	found := g.total()
	g.entered[kind]++
	if g.sounding {
		if g.ahead[kind]++; g.ahead.Total() > g.unread.Total() {
			g.unread = g.ahead
		}
	} else if g.arrivals++; g.arrivals%company == 0 {
		wake(g.due)
	}
	return found
}

func (g *gauge) leave(kind heartbeat.Kind) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.entered[kind]--
}

func (g *gauge) backlog() heartbeat.Backlog {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.total()
}

func (g *gauge) total() heartbeat.Backlog {
	sum := g.entered
	// A few may overtake the byte even on an idle server.
	if g.unread.Total() >= company {
		for kind, n := range g.unread {
			sum[kind] += n
		}
	}
	return sum
}

// run takes the soundings until ctx ends.
func (g *gauge) run(ctx context.Context) error {
	r, w, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("cannot make the pipe that measures the backlog: %w", err)
	}
	defer r.Close()
	defer w.Close()
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-g.due:
			err = g.sound(func() error { return queueAtPoller(r, w) })
		}
	}
	return fmt.Errorf("cannot measure the backlog: %w", err)
}

// sound counts the events that enter during wait. It asks for another sounding as
// long as it finds a queue, so the count falls again even if nothing more arrives.
func (g *gauge) sound(wait func() error) error {
	g.mu.Lock()
	g.sounding, g.ahead = true, heartbeat.Backlog{}
	g.mu.Unlock()
	err := wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sounding, g.unread = false, g.ahead; g.unread.Total() >= company {
		wake(g.due)
	}
	return err
}

// queueAtPoller returns when a request that arrives now would have its turn.
func queueAtPoller(r, w *os.File) error {
	raw, err := r.SyscallConn()
	if err != nil {
		return err
	}
	var marker [1]byte
	sent := false
	// A plain read would find the byte at once. This waits for the poller to report it.
	waitErr := raw.Read(func(uintptr) (done bool) {
		if sent {
			return true
		}
		sent = true
		_, err = w.Write(marker[:])
		return err != nil
	})
	if err := errors.Join(err, waitErr); err != nil {
		return err
	}
	_, err = r.Read(marker[:])
	return err
}
