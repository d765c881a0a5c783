package cluster

import (
	"math"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// An ApplicationMaster (AM) that speaks Hadoop's protocol has the same asks, events and containers as any other.
// This file translates its registration and heartbeats, and hadoop_asks.go the rows of its asks.

// HadoopRegistration answers a Hadoop AM's registration.
type HadoopRegistration struct {
	Queue            string
	LargestContainer api.Size
	MemoryOnly       bool // vcores limit nothing
}

// HadoopHeartbeat is a Hadoop AM's call of allocate.
type HadoopHeartbeat struct {
	// ResponseID is that of the last reply which the AM has received, or 0.
	ResponseID int32
	Progress   float64 // from 0 to 1
	Rows       []AskRow
	Releases   []api.ContainerID
	// The hosts and racks to put on the AM's blacklist, and to take off it.
	Blacklist, Unblacklist []string
	TrackingURL            string // empty to keep it
}

// HadoopReply answers a [HadoopHeartbeat].
type HadoopReply struct {
	ResponseID int32
	Granted    []Grant
	// Events are those about preemption and about ends.
	Events []Event
	// Headroom is how much more the application could be given now.
	Headroom api.Size
	// Hosts counts the hosts that have a node in service. AMs compare it with the length of their blacklist.
	Hosts    int
	Priority int32 // of the application
	Urgency  heartbeat.Urgency
}

// Grant is a container for one of a Hadoop AM's asks.
type Grant struct {
	ID          api.ContainerID
	NodeAddress string
	Size        api.Size
	Priority    int32
	RequestID   int64
}

// amTimeout is how long an application's AM may take to register, to send a heartbeat, or to exit once it has unregistered.
func (c *Cluster) amTimeout(a *app) time.Duration {
	if a.spec.Launch.Hadoop || a.attempt().Hadoop {
		return c.opts.HadoopTimeout
	}
	return c.opts.MasterTimeout
}

// RegisterHadoopMaster makes an application RUNNING. It can be repeated until the first heartbeat.
func RegisterHadoopMaster(id api.AttemptID, address record.MasterAddress) Command[HadoopRegistration] {
	return func(c *Cluster, now int64) (HadoopRegistration, error) {
		a, err := c.appOfAM(id)
		if err != nil {
			return HadoopRegistration{}, err
		}
		attempt := a.attempt()
		if attempt.Registered && (!attempt.Hadoop || attempt.Sequence != 0) {
			return HadoopRegistration{}, refusal.Errorf(api.CodeConflict, refusal.None,
				"the ApplicationMaster of %v is already registered; go on with its heartbeats", id)
		}
		attempt.Registered, attempt.Hadoop, attempt.Address = true, true, address
		c.setRunning(a, true)
		c.saveApp(a)
		c.expectAMHeartbeat(now, a, 0)
		largest := resource.FromSize(c.conf.Queue(a.Queue).MaxAllocation)
		// An AM gives up if its workers exceed this size, so with no node in service it is told the queue's limit.
		if node := c.sched.LargestNode(a.spec.Admin); node != (resource.Vector{}) {
			largest = largest.Min(node)
		}
		return HadoopRegistration{Queue: a.Queue, LargestContainer: c.roundDown(largest).Size(), MemoryOnly: c.conf.MemoryOnly}, nil
	}
}

// HadoopAllocate applies a Hadoop AM's heartbeat. advisedMs is the longest that the reply will be held.
//
// The id of a reply acknowledges the events in it. The id before it says that the reply was lost: the heartbeat is
// applied again, which asks for nothing twice, and gets the same events. A heartbeat with nothing new in it or in
// its reply stores nothing, so after a restart an AM's id may be ahead of the stored one.
func HadoopAllocate(id api.AttemptID, beat HadoopHeartbeat, advisedMs int64) Command[HadoopReply] {
	return func(c *Cluster, now int64) (HadoopReply, error) {
		nextID := (beat.ResponseID + 1) & math.MaxInt32
		if a := c.unregisteredApp(id); a != nil { // Flink sends heartbeats while it cleans up
			return HadoopReply{ResponseID: nextID, Hosts: len(c.hosts.nodes), Priority: a.Priority}, nil
		}
		a, err := c.appOfHadoopAM(id)
		if err != nil {
			return HadoopReply{}, err
		}
		attempt := a.attempt()
		repeat, err := isRepeat(beat.ResponseID, int32(attempt.Sequence))
		if err != nil {
			return HadoopReply{}, err
		}
		seen := attempt.SentEvent
		if repeat {
			seen = attempt.SeenEvent
		}
		demand, err := c.planDemand(a, &beat, seen)
		if err != nil {
			return HadoopReply{}, err
		}

		attempt.Sequence, a.Progress = int64(nextID), beat.Progress
		if seen > attempt.SeenEvent {
			c.acknowledge(a, seen)
		}
		if beat.TrackingURL != "" && beat.TrackingURL != attempt.Address.TrackingURL {
			attempt.Address.TrackingURL = beat.TrackingURL
			c.saveApp(a)
		}
		c.applyDemand(now, a, demand)
		c.stopWorkers(now, a, beat.Releases, record.StopReleased)
		c.placeContainers(now) // so that the reply carries what can be allocated at once
		if !repeat && attempt.SentEvent != attempt.LastEvent {
			attempt.SentEvent = attempt.LastEvent
			c.saveApp(a) // fault point: store-sent-event
		}
		return c.replyToHadoopAM(now, a, advisedMs), nil
	}
}

// appOfHadoopAM is [Cluster.appOfAM] for an AM that must have registered by Hadoop's protocol.
func (c *Cluster) appOfHadoopAM(id api.AttemptID) (*app, error) {
	a, err := c.appOfAM(id)
	if err == nil && !a.attempt().Hadoop {
		return nil, notRegistered(id)
	}
	return a, err
}

// unregisteredApp returns the application of an AM that has unregistered and not yet exited, or nil.
func (c *Cluster) unregisteredApp(id api.AttemptID) *app {
	if a := c.apps[id.App]; a != nil && CheckUnregistered(&a.App, id) == nil {
		return a
	}
	return nil
}

// isRepeat compares the id in a heartbeat with that of the last reply. Ids wrap around to 0, as on Hadoop.
func isRepeat(received, last int32) (bool, error) {
	behind := (last - received) & math.MaxInt32
	if received < 0 || behind > 1 && behind <= math.MaxInt32/2 {
		return false, refusal.Errorf(api.CodeStaleHeartbeat, refusal.None,
			"the response id %d is not that of the last reply; send %d", received, last)
	}
	return behind == 1, nil
}

func (c *Cluster) replyToHadoopAM(now int64, a *app, advisedMs int64) HadoopReply {
	attempt := a.attempt()
	reply := HadoopReply{
		ResponseID: int32(attempt.Sequence), Headroom: c.sched.Headroom(a.sched, a.Label).Size(), Hosts: len(c.hosts.nodes),
		Priority: a.Priority, Urgency: c.replyToAM(now, a, advisedMs).Urgency,
	}
	for _, e := range a.events[:len(a.events)-len(EventsAfter(a.events, attempt.SentEvent))] {
		if e.Kind != api.EventAllocated {
			reply.Events = append(reply.Events, e)
			continue
		}
		i, _ := findAsk(attempt.Asks, e.AskID)
		grant := Grant{Size: e.Size, Priority: attempt.Asks[i].Priority, RequestID: attempt.Asks[i].RequestID()}
		grant.ID, _ = api.ParseContainerID(e.ContainerID)
		if n := c.nodes[e.NodeID]; n != nil {
			grant.NodeAddress = n.Address
		}
		reply.Granted = append(reply.Granted, grant)
	}
	return reply
}

// FinishHadoopMaster is [UnregisterMaster] for a Hadoop AM, which may leave the address of a page about the ended job.
func FinishHadoopMaster(id api.AttemptID, u api.Unregister, trackingURL string) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if c.unregisteredApp(id) != nil {
			return None{}, nil
		}
		if _, err := UnregisterMaster(id, u)(c, now); err != nil {
			return None{}, err
		}
		c.apps[id.App].attempt().Address.TrackingURL = trackingURL
		return None{}, nil
	}
}
