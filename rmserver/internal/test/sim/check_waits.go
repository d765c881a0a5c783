package sim

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// demand is what one application waits for.
type demand struct {
	app     *storedApp
	queue   string
	waits   waits // how many containers
	firstMB int64 // the size of the one that it is to get next
}

// waits is a figure for the first containers of attempts, and one for the others.
type waits struct{ am, others int64 }

// pending works out what each live application waits for, from its submission and its containers.
func (d *disk) pending() (all []demand) {
	for _, a := range d.live {
		dem, attempt := demand{app: a, queue: a.Queue, firstMB: a.Size.MemoryMB}, a.Attempts[len(a.Attempts)-1]
		switch _, placed := a.find(api.ContainerID{Attempt: a.attemptID(), Seq: 1}); {
		case attempt.Outcome != nil:
		case !placed:
			dem.waits.am = 1
		case a.spec.Master:
			for _, ask := range attempt.Asks {
				lacking := max(int64(ask.Total-a.grantedFor(ask.ID)), 0)
				if dem.waits.others == 0 {
					dem.firstMB = ask.Size.MemoryMB
				}
				dem.waits.others += lacking
			}
		default:
			dem.waits.others = int64(a.spec.Instances - a.instancesNotPending())
		}
		all = append(all, dem)
	}
	return all
}

func (a *storedApp) grantedFor(ask int64) (n int) {
	for i := range a.containers {
		if ctr := &a.containers[i]; ctr.ID.Attempt == a.attemptID() && !ctr.Master && ctr.Ask == ask {
			n++
		}
	}
	return n
}

// instancesNotPending counts those that run, have succeeded or failed, or were lost with no attempt left.
func (a *storedApp) instancesNotPending() (n int) {
	for i := range a.containers {
		ctr := &a.containers[i]
		replaced := ctr.ExitStatus == api.ExitPreempted || strings.Contains(ctr.Diagnostics, "did not collect") ||
			ctr.Diagnostics == nodeFaultDiagnostics
		if ctr.Finished == 0 || endedByItself(ctr) || !replaced && ctr.ID.Attempt.Seq == a.spec.MaxAttempts {
			n++
		}
	}
	return n
}

// waitOracle sums waits the slow way: every application, over every span between two steps.
type waitOracle struct {
	until   int64
	pending []demand
	byApp   map[api.AppID]waits
	byQueue map[string]waits

	// While the clock makes up for a jump back, a meter may or may not count.
	setBack, mostPending int64
}

func newWaitOracle() waitOracle {
	return waitOracle{byApp: map[api.AppID]waits{}, byQueue: map[string]waits{}}
}

// advance adds the waits up to now. outageEnd is when the server started if this is its first step, and else 0.
func (o *waitOracle) advance(now, outageEnd int64) {
	for _, dem := range o.pending {
		until := now
		if due := deadlineOf(&dem.app.App); due != 0 && due <= outageEnd {
			until = min(due, now)
		}
		span := max(until-o.until, 0)
		add := func(sum waits) waits {
			return waits{sum.am + span*dem.waits.am, sum.others + span*dem.waits.others}
		}
		o.byApp[dem.app.ID] = add(o.byApp[dem.app.ID])
		for path := dem.queue; path != ""; path, _ = api.SplitQueuePath(path) {
			o.byQueue[path] = add(o.byQueue[path])
		}
	}
	o.until = now
}

func (o *waitOracle) setPending(pending []demand) {
	o.pending = pending
	var count int64
	for _, dem := range pending {
		count += dem.waits.am + dem.waits.others
	}
	o.mostPending = max(o.mostPending, count)
}

func (o *waitOracle) agrees(want waits, got api.Wait) bool {
	near := func(a, b int64) bool { return max(a-b, b-a) <= o.setBack*o.mostPending }
	return near(want.am, got.AMWaitMs) && near(want.others, got.ContainerWaitMs) &&
		got.AMWaitMs >= 0 && got.ContainerWaitMs >= 0
}

// checkWaits checks the meters of every queue, and of the applications that are live or have just
// finished, against the oracle.
func (w *world) checkWaits(c *cluster.Cluster, now int64, changed *record.Batch) {
	o := &w.waits
	check := func(a *record.App) {
		if got := cluster.AppWait(now, a).Wait; !o.agrees(o.byApp[a.ID], got) {
			w.fail(Waits, "%v has waited %+v, and its meters say %+v", a.ID, o.byApp[a.ID], got)
		}
	}
	for _, a := range w.disk.live {
		check(&a.App)
	}
	for i := range changed.Apps {
		if a := &changed.Apps[i]; a.Finished != 0 {
			check(a)
		}
	}
	for _, q := range c.QueueWaits(now, api.RootQueue) {
		if !o.agrees(o.byQueue[q.Path], q.Wait) {
			w.fail(Waits, "the wait in %s is %+v, and its meter says %+v", q.Path, o.byQueue[q.Path], q.Wait)
		}
	}
}
