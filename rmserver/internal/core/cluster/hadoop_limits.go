package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// This file holds a Hadoop ApplicationMaster (AM) to the limits in master_limits.go. One limit is left out:
// its asks are taken while the store is short of space, because a refusal would fail the job.

const (
	// maxAskRows bounds the rows of one heartbeat. It lets every ask and every place change at once.
	maxAskRows = maxAsks + maxAskLocations
	// maxRowCount keeps the sums of what is pending far from overflow.
	maxRowCount = 100_000_000
	// MaxBlacklist bounds the hosts and racks on an attempt's blacklist.
	MaxBlacklist = 10_000
	// maxPlaceBytes bounds the name of a host or a rack.
	maxPlaceBytes = 255
)

// checkHadoopHeartbeat checks all that does not depend on the cluster.
func checkHadoopHeartbeat(beat *HadoopHeartbeat) error {
	invalid := func(format string, args ...any) error {
		return refusal.Errorf(api.CodeInvalid, refusal.None, format, args...)
	}
	switch names := len(beat.Blacklist) + len(beat.Unblacklist); {
	case len(beat.Rows) > maxAskRows:
		return invalid("the heartbeat has %d resource requests; send at most %d at a time", len(beat.Rows), maxAskRows)
	case len(beat.Releases) > maxOrders:
		return invalid("the heartbeat has %d releases; send at most %d at a time", len(beat.Releases), maxOrders)
	case names > 2*MaxBlacklist:
		return invalid("the heartbeat has %d changes to the blacklist; send at most %d at a time", names, 2*MaxBlacklist)
	}
	places := slices.Clone(beat.Blacklist)
	for _, row := range beat.Rows {
		if err := row.check(); err != nil {
			return invalid("the resource request of priority %d: %v", row.Priority, err)
		}
		places = append(places, row.Place)
	}
	if i := slices.IndexFunc(places, func(name string) bool { return len(name) > maxPlaceBytes }); i >= 0 {
		return invalid("%.40q... is no host or rack; a name has at most %d bytes", places[i], maxPlaceBytes)
	}
	return nil
}

func (r *AskRow) check() error {
	switch {
	case r.Count < 0 || r.Count > maxRowCount:
		return fmt.Errorf("%d is not a number of containers; give 0 to %d", r.Count, maxRowCount)
	case min(r.Size.MemoryMB, r.Size.VCores) < 0 || max(r.Size.MemoryMB, r.Size.VCores) > math.MaxInt32:
		return fmt.Errorf("%v is not a size; give amounts from 0 to %d", r.Size, math.MaxInt32)
	case r.Label != nil:
		return api.ValidateLabel(*r.Label)
	}
	return nil
}

// checkDemand checks what an attempt would ask for. It refuses nothing that only takes away.
func (c *Cluster) checkDemand(a *app, d *demand, releases int, seen int64) error {
	attempt := a.attempt()
	if len(d.changed)+releases == 0 && slices.Equal(d.blacklist, attempt.Blacklist) {
		return nil
	}
	q := c.conf.Queue(a.Queue)
	var added []scheduler.AskSpec
	for _, i := range d.changed {
		ask, before := &d.asks[i], record.Ask{Hadoop: &record.HadoopAsk{}}
		if at, found := findAsk(attempt.Asks, ask.ID); found {
			before = attempt.Asks[at]
		}
		moved := ask.Label != before.Label || ask.Hadoop.Strict && !before.Hadoop.Strict
		if ask.Total <= ask.Granted || ask.Total <= before.Total && !moved {
			continue
		}
		if err := cmp.Or(c.checkSize(q, ask.Asked.Vector(), refusal.AskSize), checkLabel(q, ask.Label, refusal.AskNodeLabel)); err != nil {
			return err
		}
		if _, waits := a.pending[ask.ID]; !waits || moved {
			added = append(added, scheduler.AskSpec{Size: ask.Size.Vector(), Label: ask.Label, Strict: ask.Hadoop.Strict})
		}
	}
	growth := demandCost(d.asks, d.blacklist).recordBytes - demandCost(attempt.Asks, attempt.Blacklist).recordBytes
	return cmp.Or(
		d.checkLengths(),
		a.checkAllowance(a.releasesCost(releases, seen).plus(cost{recordBytes: max(growth, 0)})),
		c.checkVariety(a, added),
	)
}

func (d *demand) checkLengths() error {
	places := 0
	for _, ask := range d.asks {
		places += len(ask.Hadoop.Places)
	}
	switch {
	case len(d.asks) > maxAsks:
		return refusal.Errorf(api.CodeInvalid, refusal.Ask,
			"an attempt waits under at most %d combinations of priority, request id and size; ask for more containers under fewer", maxAsks)
	case places > maxAskLocations:
		return refusal.Errorf(api.CodeInvalid, refusal.Ask,
			"the asks of an attempt name at most %d hosts and racks; name fewer", maxAskLocations)
	case len(d.blacklist) > MaxBlacklist:
		return refusal.Errorf(api.CodeInvalid, refusal.None, "a blacklist has at most %d hosts and racks; take some off it", MaxBlacklist)
	}
	return nil
}
