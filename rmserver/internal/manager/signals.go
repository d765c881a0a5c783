package manager

import (
	"context"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// SignalContainer returns when a node's poll has taken a signal for one of its containers. The signal
// is delivered at most once, since a repeat could do harm, and never after SignalContainer has failed.
func (m *Manager) SignalContainer(ctx context.Context, node string, signal api.ContainerSignal) error {
	const deliveryTimeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	if box := d.nodes[node]; box != nil {
		box.signals = append(box.signals, &signal)
		box.changed.broadcast()
		box.changed.await(ctx, &d.mu, func() bool { return !slices.Contains(box.signals, &signal) })
		i := slices.Index(box.signals, &signal)
		if i < 0 {
			return nil
		}
		box.signals = slices.Delete(box.signals, i, i+1)
	}
	return api.Errorf(api.CodeNodeUnreachable, "",
		"the container is on node %s, which is not responding; check that its agent runs", node)
}

// takeSignals removes the waiting signals from the mailbox, and wakes their senders.
func (box *nodeMailbox) takeSignals() (taken []api.ContainerSignal) {
	for _, signal := range box.signals {
		taken = append(taken, *signal)
	}
	box.signals = nil
	if len(taken) > 0 {
		box.changed.broadcast()
	}
	return taken
}
