package manager

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
)

// pass sends events through the gauge one at a time, as a server short of processor time does.
func pass(g *gauge, kind heartbeat.Kind, count int) (lastFound heartbeat.Backlog) {
	for range count {
		lastFound = g.enter(kind)
		g.leave(kind)
	}
	return lastFound
}

func isDue(g *gauge) bool {
	select {
	case <-g.due:
		return true
	default:
		return false
	}
}

func TestSoundingCountsTheEventsAheadOfIt(t *testing.T) {
	g := newGauge()
	if pass(g, heartbeat.Node, company-1); isDue(g) {
		t.Error("a sounding is due after a few events")
	}
	if pass(g, heartbeat.Node, 1); !isDue(g) {
		t.Error("no sounding is due")
	}

	_ = g.sound(func() error {
		pass(g, heartbeat.Master, 20)
		if found := pass(g, heartbeat.Node, 300); found.Total() != 319 {
			t.Errorf("during the sounding an event found %v", found)
		}
		return nil
	})
	if got := g.backlog(); got != (heartbeat.Backlog{heartbeat.Node: 300, heartbeat.Master: 20}) || !isDue(g) {
		t.Errorf("after finding a queue the backlog is %v, and another sounding must be due", got)
	}

	_ = g.sound(func() error {
		pass(g, heartbeat.Node, company-1)
		return nil
	})
	if got := g.backlog(); got.Total() != 0 || isDue(g) {
		t.Errorf("after finding none the backlog is %v, and no other sounding must be due", got)
	}
}

func TestBacklogIncludesRequestsThatWaitUnread(t *testing.T) {
	// More than the runtime's poller takes at a time, so most of them wait in the kernel.
	const requests = 400
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	g := newGauge()
	soundings := begin(func() (struct{}, error) { return struct{}{}, g.run(t.Context()) })
	t.Cleanup(func() { soundings.result(t) })

	var senders []*os.File
	found := make(chan int64, requests)
	for range requests {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = errors.Join(r.Close(), w.Close()) })
		senders = append(senders, w)
		go func() {
			for request := make([]byte, 1); ; {
				if _, err := r.Read(request); err != nil {
					return
				}
				found <- pass(g, heartbeat.Node, 1).Total()
			}
		}()
	}

	// The sender may be interrupted, which lets a burst drain before it has formed.
	burst := func() (deepest int64) {
		for _, w := range senders {
			if _, err := w.Write([]byte{1}); err != nil {
				t.Fatal(err)
			}
		}
		for range senders {
			deepest = max(deepest, <-found)
		}
		return deepest
	}
	for limit := time.Now().Add(time.Minute); burst() < requests/2; {
		if time.Now().After(limit) {
			t.Fatalf("no burst of %d requests showed in the backlog", requests)
		}
	}
	for limit := time.Now().Add(time.Minute); g.backlog().Total() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("the backlog stays at %v", g.backlog())
		}
	}
}
