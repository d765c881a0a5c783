package am

import (
	"encoding/json"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// The bounds of one heartbeat, within what the server accepts.
const (
	maxItems       = 1000
	maxLaunchBytes = 1 << 20
)

// outbox holds, in order, what the server has not acknowledged. All of it can be
// sent twice without harm.
type outbox struct {
	asks     []api.Ask
	launches []json.RawMessage // each an [api.ContainerLaunch]
	releases []string
}

// batch counts the items at the head of an outbox that one heartbeat carries.
type batch struct{ asks, launches, releases int }

// fill puts as much into heartbeat as fits.
func (o *outbox) fill(heartbeat *protocol.EncodedAllocate) batch {
	b := batch{asks: min(len(o.asks), maxItems), launches: o.launchesThatFit()}
	if b.launches == len(o.launches) { // a release must not overtake its container's launch
		b.releases = min(len(o.releases), maxItems)
	}
	heartbeat.Asks = latestOfEach(o.asks[:b.asks])
	heartbeat.Launches = o.launches[:b.launches]
	heartbeat.Releases = o.releases[:b.releases]
	return b
}

// launchesThatFit always counts the first launch, however large it is.
func (o *outbox) launchesThatFit() int {
	size := 0
	for i, launch := range o.launches {
		size += len(launch)
		if i == maxItems || i > 0 && size > maxLaunchBytes {
			return i
		}
	}
	return len(o.launches)
}

// latestOfEach leaves out the versions of an ask that a later one replaces.
func latestOfEach(asks []api.Ask) []api.Ask {
	var latest []api.Ask
	seen := map[int64]bool{}
	for _, ask := range slices.Backward(asks) {
		if !seen[ask.ID] {
			seen[ask.ID] = true
			latest = append(latest, ask)
		}
	}
	slices.Reverse(latest)
	return latest
}

func (o *outbox) drop(b batch) {
	o.asks = slices.Delete(o.asks, 0, b.asks)
	o.launches = slices.Delete(o.launches, 0, b.launches)
	o.releases = slices.Delete(o.releases, 0, b.releases)
}

func (o *outbox) empty() bool { return len(o.asks)+len(o.launches)+len(o.releases) == 0 }
