package sim

import (
	"errors"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var leaves = []string{"root.a", "root.p.b", "root.p.c"}

// The settings that a run may have, each of which can be a reason to wait.
const (
	keyMaximum    = api.ConfPrefix + "root.p.maximum-capacity"
	keyParallel   = api.ConfPrefix + "root.p.c.max-parallel-apps"
	keyUserFactor = api.ConfPrefix + "root.a.user-limit-factor"
	keyAMShare    = api.ConfPrefix + "maximum-am-resource-percent"
)

func (w *world) drawSettings() map[string]string {
	const g, preemption = api.ConfPrefix, "yarn.resourcemanager.monitor.capacity.preemption."
	keys := map[string]string{
		g + "root.queues": "a,p", g + "root.p.queues": "b,c", g + "root.p.b.ordering-policy": pick(w, "fifo", "fair"),
		g + "root.a.capacity": pick(w, "1w", "2w"), g + "root.p.capacity": "1w",
		g + "root.p.b.capacity": "1w", g + "root.p.c.capacity": pick(w, "1w", "3w"),
		keyMaximum: pick(w, "", "", "75"), keyParallel: pick(w, "", "1", "2"),
		keyUserFactor: pick(w, "", "0.5"), keyAMShare: pick(w, "0.1", "0.25"),
		queueconf.KeyPreemption:             pick(w, "true", "false"),
		preemption + "max_wait_before_kill": "1000", preemption + "natural_termination_factor": "1",
	}
	maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	return keys
}

func (w *world) firstConf() *record.Conf {
	return &record.Conf{Version: 1, Properties: w.drawSettings()}
}

func (w *world) addClients() {
	during := func(times int, do func()) {
		for range times {
			w.after(w.between(0, faultsEndMs), do)
		}
	}
	during(pick(w, 4, 8, 14), w.submitJob)
	during(pick(w, 0, 2), w.reconfigure)
	during(pick(w, 0, 0, 1), w.drainNode)
	during(pick(w, 0, 0, 1), w.runSchedule)
}

// drawSpec returns a job that can finish, or else has a lifetime.
func (w *world) drawSpec() *record.Spec {
	spec := &record.Spec{
		User: pick(w, "ana", "ana", "ben"), Queue: pick(w, leaves...), Instances: 1, MaxAttempts: pick(w, 1, 1, 3),
		Size: record.Size{MemoryMB: 512, VCores: 1}, Admin: w.chance(0.3),
	}
	w.drawTimeouts(spec)
	spec.Master = w.chance(0.35)
	if spec.Master {
		spec.Launch.Command = pick(w, amSucceeds, amSucceeds, amSucceeds, amCrashes, amHangs, amIsGreedy)
		spec.Launch.Hadoop = w.chance(0.5)
		spec.Size.MemoryMB = pick[int64](w, 512, 512, 1024, 2048, 2048)
	} else {
		spec.Launch.Command, spec.Instances = pick(w, succeeds, succeeds, isFlaky, hangs), pick(w, 1, 1, 4)
		spec.Size.MemoryMB = pick[int64](w, 512, 1024, 1024, 2048, 3072, 3072, nodeMB, 2*nodeMB)
		spec.Label, spec.Locality.Nodes = pick(w, "", "", "", "", label), pick(w, nil, nil, []string{"n1"})
	}
	// The whole of a node may be more than a queue's maximum.
	mayNeverEnd := spec.Launch.Command == hangs || spec.Size.MemoryMB >= nodeMB || spec.Label != ""
	mayDeadlock := spec.Launch.Command == amIsGreedy || spec.Master && spec.Size.MemoryMB > 1024
	if mayNeverEnd || mayDeadlock || w.chance(0.2) {
		spec.Lifetime = &record.Limit{TotalMs: w.between(second, 30*second)}
	}
	return spec
}

func (w *world) submitJob() {
	spec := w.drawSpec()
	w.callers++
	newID := func(s *server, answer func(api.AppID, error)) { answer(s.newID(), nil) }
	exchange(w, nil, callTimeoutMs, newID, func(id api.AppID, err error) {
		w.callers--
		if err != nil {
			w.submitJob()
			return
		}
		spec.ID = id
		callUntilAnswered(w, asJSON{id, spec}, cluster.Submit(spec, nil), func(_ cluster.None, err error) {
			if err != nil && !errors.Is(err, cluster.ErrIDUsed) || w.disk.apps[id] == nil {
				w.fail(Protocol, "the submission of %v was answered with %v, and it is stored: %t", id, err, w.disk.apps[id] != nil)
			}
			for range pick(w, 0, 0, 1, 3) {
				w.after(w.between(0, 8*second), func() { w.updateJob(id) })
			}
		})
	})
}

// updateJob changes a job, which may have ended.
func (w *world) updateJob(id api.AppID) {
	change := func(what any, command cluster.Command[record.App]) {
		callUntilAnswered(w, asJSON{id, what}, command, func(_ record.App, err error) { w.expectChange(id, err) })
	}
	switch w.random.IntN(6) {
	case 0:
		change("kill", cluster.Kill(id, "ana", ""))
	case 1:
		priority := pick[int32](w, 0, 5)
		change(priority, cluster.SetPriority(id, priority))
	case 2, 3:
		queue := pick(w, leaves...)
		change(queue, cluster.Move(id, queue))
	default:
		kind, limit := w.drawTimeoutType(), record.Limit{TotalMs: w.between(1, 30*second)}
		command := cluster.SetTimeout(id, kind, limit)
		callUntilAnswered(w, asJSON{id, []any{kind, limit}}, command, func(_ cluster.TimeoutUpdate, err error) {
			w.expectChange(id, err)
		})
	}
}

func (w *world) expectChange(id api.AppID, err error) {
	if err != nil && (!errors.Is(err, cluster.ErrNotLive) || w.disk.apps[id].Finished == 0) {
		w.fail(Protocol, "a change of %v was refused: %v", id, err)
	}
}

func (w *world) reconfigure() {
	conf, err := queueconf.Parse(w.drawSettings())
	if err != nil {
		panic(err)
	}
	command := cluster.Configure(conf, w.disk.conf.Version)
	callUntilAnswered(w, asJSON{"configure", conf.Properties}, command, func(_ cluster.None, err error) {
		if err != nil && api.CodeOf(err) != api.CodeStaleVersion {
			w.fail(Protocol, "a configuration was refused: %v", err)
		}
	})
}

// afterFaults runs undo when no copy of an earlier request can still arrive.
func (w *world) afterFaults(undo func()) {
	w.callers++
	w.after(faultsEndMs+longestDelayMs+second-w.now, func() {
		w.callers--
		undo()
	})
}

func (w *world) drainNode() {
	name := pick(w, w.nodes...).name
	drain := func(on bool, then func()) {
		callUntilAnswered(w, asJSON{"drain " + name, on}, cluster.SetNodeDraining(name, on), func(api.NodeState, error) { then() })
	}
	drain(true, func() { w.afterFaults(func() { drain(false, func() {}) }) })
}

func (w *world) runSchedule() {
	const name = "report"
	settings := record.ScheduleSettings{
		IntervalMs: 15 * second, MaxLatenessMs: 5 * second, Spec: w.drawSpec(),
		Overlap: string(pick(w, api.OverlapSkip, api.OverlapReplace, api.OverlapAllow)),
	}
	cal, err := calendar.New("", "", settings.IntervalMs)
	if err != nil {
		panic(err)
	}
	command := cluster.PutSchedule(name, settings, cal)
	callUntilAnswered(w, asJSON{"schedule", settings}, command, func(_ cluster.ScheduleView, err error) {
		if err != nil {
			w.fail(Protocol, "a schedule was refused: %v", err)
		}
		w.afterFaults(func() {
			callUntilAnswered(w, "delete the schedule", cluster.DeleteSchedule(name), func(cluster.None, error) {})
		})
	})
}
