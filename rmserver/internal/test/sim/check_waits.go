package sim

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// want is what one application lacks.
type want struct {
	app     *storedApp
	queue   string
	waits   waits // how many containers
	firstMB int64 // the size of the one that it is to get next
}

// waits is a figure for the first containers of attempts, and one for the others.
type waits struct{ am, others int64 }

// pending works out what each live application lacks, from its submission and its containers.
func (d *disk) pending() (all []want) {
	for _, a := range d.live {
		wt, attempt := want{app: a, queue: a.Queue, firstMB: a.Size.MemoryMB}, a.Attempts[len(a.Attempts)-1]
		switch _, placed := a.find(api.ContainerID{Attempt: a.attemptID(), Seq: 1}); {
		case attempt.Outcome != nil:
		case !placed:
			wt.waits.am = 1
		case a.spec.Master:
			for _, ask := range attempt.Asks {
				lacking := max(int64(ask.Total-a.grantedFor(ask.ID)), 0)
				if wt.waits.others == 0 {
					wt.firstMB = ask.Size.MemoryMB
				}
				wt.waits.others += lacking
			}
		default:
			wt.waits.others = int64(a.spec.Instances - a.settledInstances())
		}
		all = append(all, wt)
	}
	return all
}

func (a *storedApp) grantedFor(ask int64) (n int) {
	for i := range a.containers {
		if k := &a.containers[i]; k.ID.Attempt == a.attemptID() && !k.Master && k.Ask == ask {
			n++
		}
	}
	return n
}

// settledInstances counts those that run, have succeeded, or have failed with no attempt left.
func (a *storedApp) settledInstances() (n int) {
	for i := range a.containers {
		k := &a.containers[i]
		takenBack := k.ExitStatus == api.ExitPreempted || strings.Contains(k.Diagnostics, "did not collect")
		if k.Finished == 0 || k.ExitStatus == 0 || !takenBack && k.ID.Attempt.Seq == a.spec.MaxAttempts {
			n++
		}
	}
	return n
}

// ledger sums waits the slow way: every application, over every span between two steps.
type ledger struct {
	until   int64
	pending []want
	byApp   map[api.AppID]waits
	byQueue map[string]waits

	// While the clock makes up for a jump back, a meter may or may not count.
	setBack, mostPending int64
}

func newLedger() ledger { return ledger{byApp: map[api.AppID]waits{}, byQueue: map[string]waits{}} }

func (l *ledger) advance(now int64) {
	span := max(now-l.until, 0)
	l.until = now
	add := func(sum, pending waits) waits {
		return waits{sum.am + span*pending.am, sum.others + span*pending.others}
	}
	for _, wt := range l.pending {
		l.byApp[wt.app.ID] = add(l.byApp[wt.app.ID], wt.waits)
		for path := wt.queue; path != ""; path, _ = api.SplitQueuePath(path) {
			l.byQueue[path] = add(l.byQueue[path], wt.waits)
		}
	}
}

func (l *ledger) setPending(pending []want) {
	l.pending = pending
	var count int64
	for _, wt := range pending {
		count += wt.waits.am + wt.waits.others
	}
	l.mostPending = max(l.mostPending, count)
}

func (l *ledger) agrees(want waits, got api.Wait) bool {
	near := func(a, b int64) bool { return max(a-b, b-a) <= l.setBack*l.mostPending }
	return near(want.am, got.AMWaitMs) && near(want.others, got.ContainerWaitMs) && got.AMWaitMs >= 0 && got.ContainerWaitMs >= 0
}

// checkWaits holds the meters of every queue, and of the applications that are live or have just finished, to the ledger.
func (w *world) checkWaits(c *cluster.Cluster, now int64, changed *record.Batch) {
	l := &w.waits
	check := func(a *record.App) {
		if got := cluster.AppWait(now, a).Wait; !l.agrees(l.byApp[a.ID], got) {
			w.fail(Waits, "%v has waited %+v, and its meters say %+v", a.ID, l.byApp[a.ID], got)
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
		if !l.agrees(l.byQueue[q.Path], q.Wait) {
			w.fail(Waits, "the wait in %s is %+v, and its meter says %+v", q.Path, l.byQueue[q.Path], q.Wait)
		}
	}
}
