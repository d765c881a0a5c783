package hadoop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// waitWindow is how far back the percentiles of a queue's wait look, as on rmserver.
const waitWindow = 15 * time.Minute

// AppWait bounds the wait of the first ApplicationMaster by its launch. Hadoop keeps no other.
func (b *Backend) AppWait(ctx context.Context, id string) (api.AppWait, error) {
	attempts, err := b.rest.Attempts(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	app, err := b.readApp(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	unknown := api.Wait{AMWaitMs: -1, ContainerWaitMs: -1}
	waitedUntil := cmp.Or(app.LaunchTime, app.FinishedTime, app.serverNow())
	first := api.Wait{AMWaitMs: max(waitedUntil-app.StartedTime, 0), ContainerWaitMs: -1}
	wait := api.AppWait{Wait: first}
	for _, attempt := range attempts {
		if attempt.Number > 1 {
			wait.Wait, first = unknown, unknown
		}
		wait.Attempts = append(wait.Attempts, api.AttemptWait{Wait: first, ID: attempt.ID})
	}
	return wait, nil
}

// QueueWait works the waits out from the applications that Hadoop remembers.
// That rules out totals, since it forgets all but the latest.
func (b *Backend) QueueWait(ctx context.Context, queue string) (api.QueueWait, error) {
	root, err := b.Queues(ctx)
	if err != nil {
		return api.QueueWait{}, err
	}
	q, err := queueconf.IndexReport(&root).Resolve(queue)
	if err != nil {
		return api.QueueWait{}, err
	}
	since, apps := time.Now().Add(-waitWindow), map[string]api.App{}
	// In this order, so that an application that ends between the two is seen.
	for _, filter := range []api.AppFilter{
		{States: []api.AppState{api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning}},
		{FinishedFrom: since},
	} {
		found, err := b.Apps(ctx, filter)
		if err != nil {
			return api.QueueWait{}, err
		}
		for _, app := range found {
			if queueconf.IsWithin(app.Queue, q.Path) {
				apps[app.ID] = app
			}
		}
	}
	w := launchWaits(apps, since)
	w.Path = q.Path
	return w, nil
}

// launchWaits sums up the waits for a launch that ended after since or are going on.
func launchWaits(apps map[string]api.App, since time.Time) api.QueueWait {
	w := api.QueueWait{Wait: api.Wait{AMWaitMs: -1, ContainerWaitMs: -1}, WindowSeconds: int64(waitWindow.Seconds())}
	var waits []int64
	for _, app := range apps {
		switch {
		case app.LaunchTime > 0:
			if app.LaunchTime >= since.UnixMilli() {
				waits = append(waits, max(app.LaunchTime-app.StartedTime, 0))
			}
		case app.State == api.AppRunning, app.State == api.AppFinished: // its AM runs outside the cluster
		case app.State.Ended():
			waits = append(waits, app.ElapsedMs)
		default:
			waits = append(waits, app.ElapsedMs)
			if o := w.Oldest; o == nil || app.ElapsedMs > o.WaitMs || (app.ElapsedMs == o.WaitMs && app.ID < o.ApplicationID) {
				w.Oldest = &api.Waiter{ApplicationID: app.ID, WaitMs: app.ElapsedMs}
			}
		}
	}
	slices.Sort(waits)
	percentile := func(p int) int64 {
		if len(waits) == 0 {
			return -1
		}
		return waits[(len(waits)*p+99)/100-1]
	}
	w.Count, w.P50Ms, w.P95Ms, w.P99Ms = int64(len(waits)), percentile(50), percentile(95), percentile(99)
	return w
}
