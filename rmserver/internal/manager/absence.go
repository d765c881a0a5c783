package manager

import (
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// A node is not declared lost until it has been silent for long, since that writes
// off what it runs. But the desk sees much sooner that nobody collects its work.
// The node is then away: it is given nothing more, and what it never collected is
// placed again. That is safe because the desk stops handing it out first. The node
// is back when it registers again, which its next poll tells it to do.
const (
	// hungUp is how long an agent has to call again after it broke off a poll.
	hungUp = time.Second
	// uncollected is how long a launch may lie at the desk.
	uncollected = 10 * time.Second
)

// expect gives the node some time to poll, unless less has been given already. It needs the desk's mutex held.
func (d *workDesk) expect(t *tray, within time.Duration) {
	if t.absence != nil || t.polls > 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(within, func() {
		d.mu.Lock()
		if t.absence != timer || t.work.Gone {
			d.mu.Unlock()
			return
		}
		t.absence, t.awayIn = nil, t.work.Session
		away := cluster.NodeAway(t.work.Node, t.work.Session, t.collected)
		d.mu.Unlock()
		d.apply(away)
	})
	t.absence = timer
}

// arrive notes that a poll has begun.
func (t *tray) arrive() {
	if t.polls++; t.absence != nil {
		t.absence.Stop()
		t.absence = nil
	}
}

func (t *tray) away() bool { return t.awayIn != 0 && t.awayIn == t.work.Session }

// owesLaunch reports whether the tray holds a launch that was not handed out.
func (t *tray) owesLaunch() bool {
	return slices.ContainsFunc(t.work.Containers, func(o cluster.Order) bool {
		return o.Launch != nil && !slices.ContainsFunc(t.collected, func(had cluster.Order) bool { return had.ID == o.ID })
	})
}
