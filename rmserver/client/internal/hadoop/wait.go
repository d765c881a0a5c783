package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// waitWindow is how far back the percentiles of a queue's wait look, as on rmserver.
const waitWindow = 15 * time.Minute

// completeWait works out whether an application waits.
func (a *appReport) completeWait() {
	if a.Hidden {
		masterPlaced := strings.Contains(a.Diagnostics, "waiting for AM container") // to be launched, or to register
		a.Waiting = a.State == api.AppAccepted && !a.Unmanaged && !masterPlaced
		return
	}
	_, asks := a.pendingRequest()
	// The scheduler learns of the master's request a moment after it has accepted the application.
	a.Waiting = asks || a.waitsToStart() && a.RunningContainers <= 0 && !a.Unmanaged
}

// completeStart keeps a plain command ACCEPTED until an instance has a container, as rmserver
// does, where Hadoop goes by DistributedShell's master alone.
//
// The progress is the share of the instances that have ended, but it comes a heartbeat or two late.
// Until then a command whose instance has just ended looks like one that has had none, so starts are remembered.
func (b *Backend) completeStart(a *appReport) {
	if !a.plain || a.Hidden || a.State != api.AppRunning {
		b.started.Delete(a.ID)
		return
	}
	if a.RunningContainers != 1 || a.Progress > 0 {
		b.started.Store(a.ID, nil)
	} else if _, started := b.started.Load(a.ID); !started {
		a.State = api.AppAccepted
	}
}

// mayWaitUnseen reports whether the application could ask for containers without the caller seeing that.
func (a *appReport) mayWaitUnseen() bool { return a.Hidden && a.State == api.AppRunning }

// waitsToStart reports whether a live application still lacks the first container of its master or its command.
func (a *appReport) waitsToStart() bool {
	return !a.State.Ended() && a.State != api.AppRunning && (a.plain || a.LaunchTime == 0)
}

// AppWait bounds the first attempt's wait for its first container by the launch. Hadoop keeps no other.
func (b *Backend) AppWait(ctx context.Context, id string) (api.AppWait, error) {
	attempts, err := b.rest.Attempts(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	app, err := b.readApp(ctx, id)
	if err != nil {
		return api.AppWait{}, err
	}
	if app.Hidden {
		return api.AppWait{}, errHidden(id, "the times")
	}
	unknown := api.Wait{AMWaitMs: -1, ContainerWaitMs: -1}
	first := api.Wait{AMWaitMs: max(b.firstLaunch(ctx, app, attempts)-app.StartedTime, 0), ContainerWaitMs: -1}
	wait := api.AppWait{Wait: first}
	for _, attempt := range attempts {
		if attempt.Number > 1 {
			wait.Wait, first = unknown, unknown
		}
		wait.Attempts = append(wait.Attempts, api.AttemptWait{Wait: first, ID: attempt.ID})
	}
	return wait, nil
}

// firstLaunch returns when the first attempt's wait ended, or the present if it goes on. That of a plain
// command ends with its first instance, which is known for as long as a node has the master's log.
func (b *Backend) firstLaunch(ctx context.Context, app appReport, attempts []api.Attempt) int64 {
	if app.LaunchTime == 0 || len(attempts) == 0 {
		return cmp.Or(app.FinishedTime, app.serverNow())
	}
	if !app.plain {
		return app.LaunchTime
	}
	switch containers, err := b.Containers(ctx, app.ID, attempts[0].ID); {
	case err == nil && len(containers) > 0 && containers[0].Instance > 0:
		return containers[0].StartedTime
	case err == nil && len(containers) == 0, app.waitsToStart():
		return cmp.Or(attempts[0].FinishedTime, app.FinishedTime, app.serverNow())
	}
	return app.LaunchTime
}

// QueueWait works the waits out from the applications that Hadoop remembers.
// That rules out totals, since it forgets all but the latest.
//
// It fails if any is hidden: a guard would take figures that are missing for there being no wait.
func (b *Backend) QueueWait(ctx context.Context, queue string) (api.QueueWait, error) {
	root, err := b.Queues(ctx)
	if err != nil {
		return api.QueueWait{}, err
	}
	q, err := queueconf.IndexReport(&root).Resolve(queue)
	if err != nil {
		return api.QueueWait{}, err
	}
	w := api.QueueWait{
		Path: q.Path, Wait: api.Wait{AMWaitMs: -1, ContainerWaitMs: -1}, WindowSeconds: int64(waitWindow.Seconds()),
		Count: -1, P50Ms: -1, P95Ms: -1, P99Ms: -1,
	}
	omits, err := b.omitsApps(ctx)
	if err != nil {
		return api.QueueWait{}, err
	}
	if omits {
		return api.QueueWait{}, fmt.Errorf("some applications are %w, and %s leaves them out of its lists; "+
			"connect as a user in acl_administer_queue of root", api.ErrHidden, keyFilterLists)
	}
	since := time.Now().Add(-waitWindow)
	apps, err := b.appsSince(ctx, q.Path, since)
	if err != nil {
		return api.QueueWait{}, err
	}
	if i := slices.IndexFunc(apps, func(a appReport) bool { return a.Hidden }); i >= 0 {
		return api.QueueWait{}, fmt.Errorf("the times of applications in %s, such as %s, are %w; "+
			"connect as a user in acl_administer_queue of that queue", q.Path, apps[i].ID, api.ErrHidden)
	}
	w.Oldest = oldestWaiter(apps)
	waits := launchWaits(apps, since)
	w.Count = int64(len(waits))
	if len(waits) > 0 {
		percentile := func(p int) int64 { return waits[(len(waits)*p+99)/100-1] }
		w.P50Ms, w.P95Ms, w.P99Ms = percentile(50), percentile(95), percentile(99)
	}
	return w, nil
}

// appsSince returns the applications in and below a queue that are live or ended after since, the oldest first.
func (b *Backend) appsSince(ctx context.Context, path string, since time.Time) ([]appReport, error) {
	apps := map[string]appReport{}
	// In this order, so that an application that ends between the two is seen.
	for _, filter := range []api.AppFilter{
		{States: []api.AppState{api.AppNew, api.AppNewSaving, api.AppSubmitted, api.AppAccepted, api.AppRunning}},
		{FinishedFrom: since},
	} {
		found, err := b.listApps(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, app := range found {
			if queueconf.IsWithin(app.Queue, path) {
				apps[app.ID] = app
			}
		}
	}
	return slices.SortedFunc(maps.Values(apps), func(x, y appReport) int { return x.parsedID().Compare(y.parsedID()) }), nil
}

// oldestWaiter takes applications oldest first. A plain command asks for all its instances at once, so it
// has waited since its submission. Hadoop does not say since when any other running master has asked.
func oldestWaiter(apps []appReport) *api.Waiter {
	var untimed *api.Waiter
	for _, app := range apps {
		switch {
		case !app.Waiting:
		case app.plain || app.waitsToStart():
			return &api.Waiter{ApplicationID: app.ID, WaitMs: app.ElapsedMs}
		case untimed == nil:
			untimed = &api.Waiter{ApplicationID: app.ID, WaitMs: -1}
		}
	}
	return untimed
}

// launchWaits returns the waits for a launch that ended after since or are going on, the shortest first.
func launchWaits(apps []appReport, since time.Time) []int64 {
	var waits []int64
	for _, app := range apps {
		switch {
		case app.waitsToStart() && (app.Waiting || app.LaunchTime == 0):
			waits = append(waits, app.ElapsedMs)
		case app.LaunchTime >= since.UnixMilli():
			waits = append(waits, max(app.LaunchTime-app.StartedTime, 0))
		case app.LaunchTime > 0:
		case app.State == api.AppRunning, app.State == api.AppFinished: // its AM runs outside the cluster
		default: // it ended while it waited
			waits = append(waits, app.ElapsedMs)
		}
	}
	slices.Sort(waits)
	return waits
}
