package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/heartbeat"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxAsks bounds the ask ids of one attempt. Each is kept until the attempt ends,
// because its total must stay repeatable.
const maxAsks = 10_000

// MasterReply answers a master's registration or heartbeat.
type MasterReply struct {
	Events   []Event
	Standing heartbeat.Standing
}

// AttemptOver is the refusal of a master whose attempt has ended.
func AttemptOver(id api.AttemptID) error {
	return api.Errorf(api.CodeAttemptOver, "", "attempt %v has ended; its master should exit", id)
}

// master returns the application of an attempt that is going on.
func (c *Cluster) master(id api.AttemptID) (*app, error) {
	a := c.apps[id.App]
	if a == nil || !a.spec.Master || id != a.attemptID() || a.attempt().Outcome != nil || a.attempt().Containers == 0 {
		return nil, AttemptOver(id)
	}
	return a, nil
}

// RegisterMaster makes an application RUNNING. advisedMs is the most that the
// master will be told to wait.
func RegisterMaster(id api.AttemptID, advisedMs int64) Command[MasterReply] {
	return func(c *Cluster, now int64) (MasterReply, error) {
		a, err := c.master(id)
		if err != nil {
			return MasterReply{}, err
		}
		if attempt := a.attempt(); !attempt.Registered {
			attempt.Registered = true
			c.setRunning(a, true)
			c.saveApp(a)
		}
		return c.answerMaster(now, a, advisedMs), nil
	}
}

// Allocate takes in a master's heartbeat, which must be valid by itself. One with
// nothing new in it stores nothing.
func Allocate(id api.AttemptID, beat api.Allocate, advisedMs int64) Command[MasterReply] {
	return func(c *Cluster, now int64) (MasterReply, error) {
		a, err := c.master(id)
		if err != nil {
			return MasterReply{}, err
		}
		switch attempt := a.attempt(); {
		case !attempt.Registered:
			return MasterReply{}, api.Errorf(api.CodeNotRegistered, "", "the master of %v has not registered; do that first", id)
		case beat.Sequence < attempt.Sequence:
			return MasterReply{}, StaleHeartbeat(beat.Sequence, attempt.Sequence)
		case beat.Sequence > attempt.Sequence:
			if err := c.checkBeat(a, beat); err != nil {
				return MasterReply{}, err
			}
			c.takeBeat(now, a, beat)
			c.place(now) // so that the reply carries what can be granted at once
		}
		return c.answerMaster(now, a, advisedMs), nil
	}
}

// StaleHeartbeat is the refusal of a heartbeat that a later one has overtaken.
func StaleHeartbeat(sequence, latest int64) error {
	return api.Errorf(api.CodeStaleHeartbeat, "sequence", "heartbeat %d is older than %d, which has been seen; number heartbeats upward", sequence, latest)
}

func (c *Cluster) answerMaster(now int64, a *app, advisedMs int64) MasterReply {
	c.masterSilence.Set(a, a.silence.heard(now, advisedMs, c.opts.MasterTimeout))
	standing := heartbeat.Standing{Priority: a.Priority, Weight: c.sched.Guarantee(a.sched)}
	if allocated, _, pending := a.sched.Usage(); pending.MemoryMB > 0 {
		working := max(allocated.MemoryMB-a.Size.MemoryMB, 0)
		standing.Starvation = float64(pending.MemoryMB) / float64(pending.MemoryMB+working)
	}
	return MasterReply{Events: a.events, Standing: standing}
}

func findAsk(asks []record.Ask, id int64) (int, bool) {
	return slices.BinarySearchFunc(asks, id, func(ask record.Ask, id int64) int { return cmp.Compare(ask.ID, id) })
}

func (c *Cluster) checkBeat(a *app, beat api.Allocate) error {
	attempt, q := a.attempt(), c.conf.Queue(a.Queue)
	if beat.Seen > attempt.LastEvent {
		return api.Errorf(api.CodeInvalid, "seenEvent", "event %d has not happened; the last is %d", beat.Seen, attempt.LastEvent)
	}
	known := len(attempt.Asks)
	for i, ask := range beat.Asks {
		field, label := fmt.Sprintf("asks[%d]", i), cmp.Or(ask.NodeLabel, a.Label)
		if at, found := findAsk(attempt.Asks, ask.ID); found {
			if old := attempt.Asks[at]; old.Asked != record.Size(ask.Size) || old.Priority != ask.Priority || old.Label != label ||
				!slices.Equal(old.Locality.Nodes, ask.Locality.Nodes) || !slices.Equal(old.Locality.Racks, ask.Locality.Racks) {
				return api.Errorf(api.CodeConflict, field, "ask %d was for another kind of container; only its total may change, so use a new id", ask.ID)
			}
			continue
		}
		if known++; known > maxAsks {
			return api.Errorf(api.CodeInvalid, field, "an attempt has at most %d ask ids; raise the total of an earlier ask instead", maxAsks)
		}
		if err := cmp.Or(c.checkSize(q, record.Size(ask.Size), field+".resource"), checkLabel(q, label, field+".nodeLabel")); err != nil {
			return err
		}
	}
	own := func(field, text string) error {
		// The first container is the master itself.
		if id, _ := api.ParseContainerID(text); id.Attempt != a.attemptID() || id.Seq < 2 || id.Seq > attempt.Containers {
			return api.Errorf(api.CodeInvalid, field, "%s was not granted to this attempt; name a container from an ALLOCATED event", text)
		}
		return nil
	}
	for i, launch := range beat.Launches {
		if err := own(fmt.Sprintf("launches[%d].containerId", i), launch.ContainerID); err != nil {
			return err
		}
	}
	for i, id := range beat.Releases {
		if err := own(fmt.Sprintf("releases[%d]", i), id); err != nil {
			return err
		}
	}
	return nil
}

// takeBeat ignores a launch or release of a container that has ended meanwhile:
// its master hears of that by an event.
func (c *Cluster) takeBeat(now int64, a *app, beat api.Allocate) {
	attempt := a.attempt()
	attempt.Sequence, a.Progress = beat.Sequence, beat.Progress
	if beat.Seen > attempt.SeenEvent {
		attempt.SeenEvent, a.events = beat.Seen, EventsAfter(a.events, beat.Seen)
		c.tellMaster(a)
	}
	for _, ask := range beat.Asks {
		i, found := findAsk(attempt.Asks, ask.ID)
		if !found {
			attempt.Asks = slices.Insert(attempt.Asks, i, record.Ask{
				ID: ask.ID, Asked: record.Size(ask.Size), Size: record.Size(c.sched.RoundUp(ask.Size)),
				Priority: ask.Priority, Label: cmp.Or(ask.NodeLabel, a.Label), Locality: record.Locality(ask.Locality),
			})
		}
		if !found || attempt.Asks[i].Total != ask.Total {
			attempt.Asks[i].Total = ask.Total
			c.askForMaster(now, a, &attempt.Asks[i])
			c.saveApp(a)
		}
	}
	for _, launch := range beat.Launches {
		id, _ := api.ParseContainerID(launch.ContainerID)
		if k := a.container(id); k != nil && !k.Ordered {
			k.Ordered, k.Launch = true, new(LaunchRecord(launch.Launch))
			c.saveContainer(k)
			c.saveApp(a)
			c.tellNode(k.node)
		}
	}
	for _, text := range beat.Releases {
		id, _ := api.ParseContainerID(text)
		if k := a.container(id); k != nil {
			c.stop(now, k, record.StopReleased)
			c.saveApp(a)
		}
	}
}

// LaunchRecord returns a launch as it is stored.
func LaunchRecord(l api.Launch) record.Launch {
	out := record.Launch{Command: l.Commands.Command, Environment: l.Environment, Files: l.Files, Secrets: l.Secrets}
	if len(l.LocalResources) > 0 {
		out.Resources = make(map[string]record.Resource, len(l.LocalResources))
	}
	for name, r := range l.LocalResources {
		out.Resources[name] = record.Resource{URL: r.URL, Type: string(r.Type), Visibility: string(r.Visibility), Size: r.Size, Timestamp: r.Timestamp}
	}
	return out
}

func (c *Cluster) grantedToMaster(now int64, k *container) {
	attempt := k.app.attempt()
	i, _ := findAsk(attempt.Asks, k.Ask)
	attempt.Asks[i].Granted++
	c.askForMaster(now, k.app, &attempt.Asks[i])
	c.announce(k, api.EventAllocated, &k.AllocatedEvent)
}

// UnregisterMaster decides the outcome. The master is left time to exit by itself.
// A repeat fails with [ErrNotLive] once the application has finished.
func UnregisterMaster(id api.AttemptID, u api.Unregister) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		a, err := c.master(id)
		if err != nil {
			if a = c.apps[id.App]; a == nil {
				return None{}, ErrNotLive
			}
			return None{}, CheckUnregistered(&a.App, id)
		}
		reason := api.EndFailed
		if u.FinalStatus == api.StatusSucceeded {
			reason = api.EndSucceeded
		}
		a.Outcome = outcome(api.AppFinished, u.FinalStatus, reason, u.Diagnostics)
		c.closeAttempt(now, a, a.Outcome)
		c.stopAll(now, a, a.container(api.ContainerID{Attempt: id, Seq: 1}))
		c.masterSilence.Set(a, a.silence.heard(now, 0, c.opts.MasterTimeout))
		return None{}, nil
	}
}

// CheckUnregistered accepts the repeat of an unregistration that took effect.
func CheckUnregistered(r *record.App, id api.AttemptID) error {
	if id.Seq == len(r.Attempts) && r.Outcome != nil && r.Outcome.State == string(api.AppFinished) {
		return nil
	}
	return AttemptOver(id)
}

func (c *Cluster) masterSilent(now int64, a *app) {
	if at, again := a.silence.lapsed(now, c.opts.MasterTimeout); again {
		c.masterSilence.Set(a, at)
		return
	}
	text := "The master was silent for %s beyond its advised interval."
	if !a.attempt().Registered {
		text = "The master did not register within %s; a plain command needs no master setting."
	}
	c.failAttempt(now, a, failure(api.EndFailed, text, api.FormatDuration(c.opts.MasterTimeout)))
	c.moveOn(now, a)
}

func (c *Cluster) masterEnded(now int64, k *container, e exit) {
	a := k.app
	if attempt := a.attempt(); attempt.Outcome == nil {
		attempt.Preempted = k.preempted(e) || e.recalled
		how := e.verdict("The master", k)
		switch {
		case k.preempted(e):
			how = failure(api.EndFailed, "The master was preempted on node %s.", k.Node)
		case e.code != nil && e.stoppedBy != api.StopMemory:
			how.Diagnostics += " It had not unregistered."
		}
		c.failAttempt(now, a, how)
	}
	if a.Outcome != nil {
		a.ExitCode = e.code
	}
}

// failAttempt stops all that the attempt runs. The caller must then call [Cluster.moveOn].
func (c *Cluster) failAttempt(now int64, a *app, how *record.Outcome) {
	if a.Outcome == nil && !a.hasAttemptLeft() {
		a.Outcome = how
	}
	c.closeAttempt(now, a, how)
	c.stopAll(now, a, nil)
}
