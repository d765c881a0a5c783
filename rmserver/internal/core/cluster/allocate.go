package cluster

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// maxAsks bounds the ask ids of one attempt. Each is kept until the attempt ends, so
// that repeating its total asks for nothing more.
const maxAsks = 10_000

// Allocate applies an ApplicationMaster's heartbeat, which the caller has validated.
// One with nothing new in it stores nothing.
//
// launches has the record for each of req.Launches, of which only the container's id is used.
func Allocate(id api.AttemptID, req api.Allocate, launches []record.Launch, advisedMs int64) Command[MasterReply] {
	return func(c *Cluster, now int64) (MasterReply, error) {
		a, err := c.appOfAM(id)
		if err != nil {
			return MasterReply{}, err
		}
		switch attempt := a.attempt(); {
		case !attempt.Registered:
			return MasterReply{}, notRegistered(id)
		case attempt.Hadoop:
			return MasterReply{}, refusal.Errorf(api.CodeConflict, refusal.None,
				"the ApplicationMaster of %v has registered by Hadoop's protocol; send its heartbeats that way too", id)
		case req.Sequence < attempt.Sequence:
			return MasterReply{}, StaleHeartbeat(req.Sequence, attempt.Sequence)
		case req.Sequence > attempt.Sequence:
			if err := c.checkAllocate(a, req, launches); err != nil {
				return MasterReply{}, err
			}
			c.applyAllocate(now, a, req, launches)
			c.placeContainers(now) // so that the reply carries what can be allocated at once
		}
		return c.replyToAM(now, a, advisedMs), nil
	}
}

func notRegistered(id api.AttemptID) error {
	return refusal.Errorf(api.CodeNotRegistered, refusal.None, "the ApplicationMaster of %v has not registered; do that first", id)
}

// StaleHeartbeat is the refusal of a heartbeat that a later one has overtaken.
func StaleHeartbeat(sequence, latest int64) error {
	return refusal.Errorf(api.CodeStaleHeartbeat, refusal.Sequence,
		"heartbeat %d is older than %d, which has been seen; number heartbeats upward", sequence, latest)
}

func findAsk(asks []record.Ask, id int64) (int, bool) {
	return slices.BinarySearchFunc(asks, id, func(ask record.Ask, id int64) int { return cmp.Compare(ask.ID, id) })
}

func (c *Cluster) checkAllocate(a *app, req api.Allocate, launches []record.Launch) error {
	if last := a.attempt().LastEvent; req.Seen > last {
		return refusal.Errorf(api.CodeInvalid, refusal.SeenEvent, "event %d has not happened; the last is %d", req.Seen, last)
	}
	if n := len(req.Launches) + len(req.Releases); n > maxOrders {
		return refusal.Errorf(api.CodeInvalid, refusal.None,
			"the heartbeat has %d launches and releases; send at most %d at a time", n, maxOrders)
	}
	if err := cmp.Or(c.checkAsks(a, req.Asks), c.checkSpaceForAsks(a, req.Asks)); err != nil {
		return err
	}
	for i, launch := range req.Launches {
		if err := a.checkGranted(launch.ContainerID, refusal.Launch); err != nil {
			return err.At(i)
		}
	}
	for i, id := range req.Releases {
		if err := a.checkGranted(id, refusal.Release); err != nil {
			return err.At(i)
		}
	}
	return cmp.Or(c.checkAMBudget(a, req, launches), c.checkAMVariety(a, req.Asks))
}

func (c *Cluster) checkAsks(a *app, asks []api.Ask) error {
	known, q := a.attempt().Asks, c.conf.Queue(a.Queue)
	count := len(known)
	for i, ask := range asks {
		asked := c.askRecord(a, ask)
		if at, found := findAsk(known, ask.ID); found {
			if !sameKind(known[at], asked) {
				return refusal.Errorf(api.CodeConflict, refusal.Ask,
					"ask %d was for another kind of container; only its total may change, so use a new id", ask.ID).At(i)
			}
			// The application may have moved, or the queue's limit have fallen, since the ask was made.
			if err := c.checkSize(q, asked.Asked.Vector(), refusal.AskSize); err != nil && ask.Total > known[at].Total {
				return err.At(i)
			}
			continue
		}
		count++
		if count > maxAsks {
			return refusal.Errorf(api.CodeInvalid, refusal.Ask,
				"an attempt has at most %d ask ids; raise the total of an earlier ask instead", maxAsks).At(i)
		}
		if err := c.checkSize(q, asked.Asked.Vector(), refusal.AskSize); err != nil {
			return err.At(i)
		}
		if err := checkLabel(q, asked.Label, refusal.AskNodeLabel); err != nil {
			return err.At(i)
		}
	}
	return checkAskLocations(known, asks)
}

// askRecord returns an ask as it is first stored, without its total.
func (c *Cluster) askRecord(a *app, ask api.Ask) record.Ask {
	size := resource.FromSize(ask.Size)
	return record.Ask{
		ID: ask.ID, Asked: record.SizeOf(size), Size: record.SizeOf(c.sched.RoundUp(size)),
		Priority: ask.Priority, Label: cmp.Or(ask.NodeLabel, a.Label), Locality: record.Locality(ask.Locality),
	}
}

func sameKind(a, b record.Ask) bool {
	return a.Asked == b.Asked && a.Priority == b.Priority && a.Label == b.Label &&
		slices.Equal(a.Locality.Nodes, b.Locality.Nodes) && slices.Equal(a.Locality.Racks, b.Locality.Racks)
}

// wasGranted reports whether a container was given to the current attempt's AM, whose own container is the first.
func (a *app) wasGranted(id api.ContainerID) bool {
	return id.Attempt == a.attemptID() && id.Seq >= 2 && id.Seq <= a.attempt().Containers
}

func (a *app) checkGranted(containerID string, subject refusal.Subject) *refusal.Error {
	id, _ := api.ParseContainerID(containerID)
	if !a.wasGranted(id) {
		return refusal.Errorf(api.CodeInvalid, subject,
			"%s was not granted to this attempt; name a container from an ALLOCATED event", containerID)
	}
	return nil
}

// awaitsLaunch returns the container, unless it has been launched or has ended.
func (a *app) awaitsLaunch(containerID string) *container {
	id, _ := api.ParseContainerID(containerID)
	if ctr := a.container(id); ctr != nil && !ctr.Ordered {
		return ctr
	}
	return nil
}

// IsPastLaunch reports whether a container of an application's AM has been launched or has ended. That is final.
func (c *Cluster) IsPastLaunch(id api.AppID, containerID string) bool {
	a := c.apps[id]
	return a != nil && a.checkGranted(containerID, refusal.Launch) == nil && a.awaitsLaunch(containerID) == nil
}

// applyAllocate ignores a launch or release of a container that has ended meanwhile:
// the AM learns of that by an event.
func (c *Cluster) applyAllocate(now int64, a *app, req api.Allocate, launches []record.Launch) {
	attempt := a.attempt()
	attempt.Sequence, a.Progress = req.Sequence, req.Progress
	if req.Seen > attempt.SeenEvent {
		c.acknowledge(a, req.Seen)
	}
	if len(req.Asks) > 0 {
		c.sched.SetAsks(a.sched, func() { c.applyAsks(now, a, req.Asks) })
	}
	for i, launch := range req.Launches {
		if ctr := a.awaitsLaunch(launch.ContainerID); ctr != nil {
			c.orderLaunch(ctr, launches[i])
			c.saveApp(a)
		}
	}
	for _, text := range req.Releases {
		id, _ := api.ParseContainerID(text)
		if ctr := a.container(id); ctr != nil {
			c.stop(now, ctr, record.StopReleased)
			c.saveApp(a)
		}
	}
}

// orderLaunch has a container's node start what its AM has ordered.
func (c *Cluster) orderLaunch(ctr *container, launch record.Launch) {
	ctr.Ordered = true
	ctr.setLaunch(&launch)
	c.launchChecks.Remove(ctr)
	c.saveContainer(ctr)
	c.notifyNode(ctr.node)
}

func (c *Cluster) applyAsks(now int64, a *app, asks []api.Ask) {
	attempt := a.attempt()
	for _, ask := range asks {
		i, found := findAsk(attempt.Asks, ask.ID)
		if !found {
			attempt.Asks = slices.Insert(attempt.Asks, i, c.askRecord(a, ask))
			a.chargeAM(asksCost(attempt.Asks[i]), 1)
		}
		if !found || attempt.Asks[i].Total != ask.Total {
			attempt.Asks[i].Total = ask.Total
			c.syncAMAsk(now, a, &attempt.Asks[i])
			c.saveApp(a)
		}
	}
}

// LaunchRecords returns the [LaunchRecord] of each launch in a heartbeat.
func LaunchRecords(req api.Allocate) []record.Launch {
	launches := make([]record.Launch, len(req.Launches))
	for i, launch := range req.Launches {
		launches[i] = LaunchRecord(launch.Launch)
	}
	return launches
}

// LaunchRecord returns a launch as a record, wholly inline.
func LaunchRecord(l api.Launch) record.Launch {
	out := record.Launch{Command: l.Commands.Command, Environment: l.Environment, Files: l.Files, Secrets: l.Secrets}
	if l.Hadoop != nil {
		out.Hadoop, out.Credentials, out.ShuffleToken = true, l.Hadoop.Credentials, l.Hadoop.ShuffleToken
	}
	if len(l.LocalResources) > 0 {
		out.Resources = make(map[string]record.Resource, len(l.LocalResources))
	}
	for name, r := range l.LocalResources {
		out.Resources[name] = record.Resource{
			URL: r.URL, Type: string(r.Type), Visibility: string(r.Visibility), Size: r.Size, Timestamp: r.Timestamp, Pattern: r.Pattern,
		}
	}
	return out
}

// grantToAM counts a new container toward the ask that it answers, and tells the AM.
func (c *Cluster) grantToAM(now int64, ctr *container) {
	attempt := ctr.app.attempt()
	i, _ := findAsk(attempt.Asks, ctr.Ask)
	ask := &attempt.Asks[i]
	ask.Granted++
	if placeServed := ctr.app.countGrant(ask, ctr.node); placeServed {
		c.syncAMAsk(now, ctr.app, ask)
	} else {
		c.setPending(now, ctr.app, ask.ID, pendingOf(ask)) // the scheduler has counted the container itself
	}
	c.announce(ctr, api.EventAllocated, &ctr.AllocatedEvent)
	c.expectLaunch(now, ctr)
}
