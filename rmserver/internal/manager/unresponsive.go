package manager

import (
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

const (
	// reconnectTimeout is how long an agent has to poll again after it disconnected in a poll.
	reconnectTimeout = time.Second
	// launchDeliveryTimeout is how long a launch may wait in a mailbox for a poll.
	launchDeliveryTimeout = 10 * time.Second
)

// expectPoll marks a node as away unless it polls within the given time. A timer that is
// already running is left as it is. The caller holds d.mu.
//
// A node is declared lost only after a long timeout, because that fails its containers. But
// the dispatcher sees much sooner that a node has stopped polling. Such a node is away: it
// gets no new containers, and those that were never delivered to it are scheduled again.
// That cannot launch one twice, because the mailbox refuses polls before the cluster is told.
// The refusal makes the agent register again, which ends its time away.
func (d *dispatcher) expectPoll(box *nodeMailbox, within time.Duration) {
	if box.awayTimer != nil || box.polls > 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(within, func() {
		d.mu.Lock()
		if box.awayTimer != timer || box.work.Lost {
			d.mu.Unlock()
			return
		}
		box.awayTimer = nil
		box.awaySession = box.work.Session
		away := cluster.NodeAway(box.work.Node, box.work.Session, box.delivered)
		d.mu.Unlock()
		d.apply(away)
	})
	box.awayTimer = timer
}

// beginPoll counts a poll, and cancels [dispatcher.expectPoll].
func (box *nodeMailbox) beginPoll() {
	box.polls++
	if box.awayTimer != nil {
		box.awayTimer.Stop()
		box.awayTimer = nil
	}
}

func (box *nodeMailbox) away() bool {
	return box.awaySession != 0 && box.awaySession == box.work.Session
}

// hasUndeliveredLaunch reports whether the mailbox holds a launch that no poll has returned.
func (box *nodeMailbox) hasUndeliveredLaunch() bool {
	return slices.ContainsFunc(box.work.Containers, func(o cluster.Order) bool {
		return o.Launch != nil && !slices.ContainsFunc(box.delivered, func(had cluster.Order) bool { return had.ID == o.ID })
	})
}
