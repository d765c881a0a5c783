package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// This file bounds what an ApplicationMaster (AM) can make the server hold, however long it runs.

const (
	// AMAllowanceBytes of asks, launches and events are allowed to every AM, so that a
	// job which has started can finish even though its user has reached a budget.
	AMAllowanceBytes = 4 << 20
	// allowedWaitingAsks is how many asks every AM may have waiting, whatever sizes and labels its user waits for.
	allowedWaitingAsks = 10
	// maxAskLocations bounds the preferred nodes and racks of an attempt's asks, which
	// are all written again whenever the application changes.
	maxAskLocations = 50_000
	// maxOrders bounds the launches and releases of one heartbeat, and so the time that it takes.
	maxOrders = 10_000
	// maxEndedWorkers is how many of the ended containers that its AMs were granted an application remembers.
	maxEndedWorkers = 10_000
)

// endedWorker is an ended container whose record is in the store.
type endedWorker struct {
	id        api.ContainerID
	event     int64 // that tells the AM of its end
	diskBytes int64
}

// checkAMBudget refuses a heartbeat that would take an AM past both its allowance and its user's budget.
func (c *Cluster) checkAMBudget(a *app, req api.Allocate, launches []record.Launch) error {
	var added cost
	for _, ask := range req.Asks {
		if _, known := findAsk(a.attempt().Asks, ask.ID); !known {
			added = added.plus(asksCost(c.askRecord(a, ask)))
		}
	}
	for i := range launches {
		if a.awaitsLaunch(req.Launches[i].ContainerID) == nil {
			continue
		}
		if err := c.checkStaged(a.spec, &launches[i]); err != nil {
			return err
		}
		added = added.plus(launchCost(&launches[i]))
	}
	return a.checkAllowance(added.plus(a.releasesCost(len(req.Releases), req.Seen)))
}

// releasesCost is that of the events that releases lead to. They count only against
// an AM that lets events pile up, so any other can always shrink.
func (a *app) releasesCost(releases int, seen int64) cost {
	if len(EventsAfter(a.events, seen))*eventBytes <= AMAllowanceBytes {
		return cost{}
	}
	return cost{recordBytes: int64(releases) * eventBytes}
}

func (a *app) checkAllowance(added cost) error {
	if a.amBytes+added.bytes() <= AMAllowanceBytes {
		return nil
	}
	return a.account.check(added, cost{})
}

// checkAMVariety checks the asks that a heartbeat would make wait against what the user waits for already.
func (c *Cluster) checkAMVariety(a *app, asks []api.Ask) error {
	known := a.attempt().Asks
	var added []scheduler.AskSpec
	for _, ask := range asks {
		stored := c.askRecord(a, ask)
		if i, found := findAsk(known, ask.ID); found {
			stored = known[i]
		}
		if _, waits := a.pending[ask.ID]; !waits && ask.Total > stored.Granted {
			added = append(added, scheduler.AskSpec{Size: stored.Size.Vector(), Label: stored.Label})
		}
	}
	return c.checkVariety(a, added)
}

func (c *Cluster) checkVariety(a *app, added []scheduler.AskSpec) error {
	if a.spec.Admin || len(a.pending)+len(added) <= allowedWaitingAsks {
		return nil
	}
	return c.sched.CheckVariety(a.User, added...)
}

// checkAskLocations checks the preferred places of an attempt's asks, with those that a heartbeat adds.
func checkAskLocations(known []record.Ask, asks []api.Ask) error {
	if len(asks) == 0 {
		return nil
	}
	count := 0
	for _, ask := range known {
		count += len(ask.Locality.Nodes) + len(ask.Locality.Racks)
	}
	for i, ask := range asks {
		_, found := findAsk(known, ask.ID)
		added := len(ask.Locality.Nodes) + len(ask.Locality.Racks)
		if found || added == 0 {
			continue
		}
		count += added
		if count > maxAskLocations {
			return refusal.Errorf(api.CodeInvalid, refusal.Ask,
				"the asks of an attempt name at most %d preferred nodes and racks; name fewer, or raise the total of an earlier ask",
				maxAskLocations).At(i)
		}
	}
	return nil
}

func (a *app) rememberWorker(ctr *record.Container) {
	a.endedWorkers = append(a.endedWorkers, endedWorker{ctr.ID, ctr.FinishedEvent, endedContainerCost(ctr).diskBytes})
}

// forgetOldWorkers deletes the oldest records of ended containers. It keeps one until the AM
// has acknowledged its end, because a restart rebuilds the events from these records.
func (c *Cluster) forgetOldWorkers(a *app) {
	for len(a.endedWorkers) > maxEndedWorkers {
		oldest := a.endedWorkers[0]
		if oldest.id.Attempt == a.attemptID() && oldest.event > a.attempt().SeenEvent {
			return
		}
		a.endedWorkers = a.endedWorkers[1:]
		a.chargeEnded(cost{diskBytes: oldest.diskBytes}, -1)
		c.changes.batch.DeletedContainers = append(c.changes.batch.DeletedContainers, oldest.id)
	}
}
