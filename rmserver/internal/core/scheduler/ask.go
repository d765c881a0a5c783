package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// AskSpec describes containers of one kind.
type AskSpec struct {
	ID       int64 // unique within the application
	Size     resource.Vector
	Priority int32 // lower goes first
	Label    string
	Locality api.Locality
	// Strict excludes every node that Only does not cover.
	Strict bool
	Only   Places
	Master bool // for an ApplicationMaster, so it counts against the AM limit
}

func (a *AskSpec) samePlaces(b *AskSpec) bool {
	return a.Strict == b.Strict && slices.Equal(a.Only, b.Only) &&
		slices.Equal(a.Locality.Nodes, b.Locality.Nodes) && slices.Equal(a.Locality.Racks, b.Locality.Racks)
}

// Ask is an application's demand for more containers of one kind.
type Ask struct {
	spec         AskSpec
	app          *App
	share        *share
	count        int
	reservations []*Node // at most count
	hasPreempted bool    // a node was reserved for it by preemption
	unreservable *Node   // where it can never fit beside its own AM, as of when it was enqueued

	// An ask is queued up to twice: for the containers that have no reservation, and for
	// those that have one but would still take another node that is free now.
	unreserved, reserved request
	locality
}

// need returns the size as it is compared with limits and free resources.
func (a *Ask) need() resource.Vector { return enforced(a.spec.Size, a.share.partition.memoryOnly) }

func compareAsks(a *Ask, b AskSpec) int {
	return cmp.Or(cmp.Compare(a.spec.Priority, b.Priority), cmp.Compare(a.spec.ID, b.ID))
}

// SetAsk says how many more containers of a kind app needs. While an ask of that id still needs any,
// only where it wants them may change.
func (s *Scheduler) SetAsk(now int64, app *App, spec AskSpec, count int) {
	i, found := slices.BinarySearchFunc(app.asks, spec, compareAsks)
	switch {
	case !found || count == 0:
	case app.asks[i].spec.Label != spec.Label:
		s.SetAsk(now, app, app.asks[i].spec, 0)
		found = false
	case !app.asks[i].spec.samePlaces(&spec):
		s.setPlaces(now, app.asks[i], spec)
	}
	if found && app.asks[i].count == count || !found && count == 0 {
		return
	}
	if found {
		ask := app.asks[i]
		for len(ask.reservations) > count {
			s.unreserve(ask.reservations[len(ask.reservations)-1])
		}
		app.edit(func() { s.setCount(ask, count) })
		return
	}
	ask := &Ask{spec: spec, app: app, share: s.shareOf(app, spec.Label)}
	ask.unreserved.ask, ask.reserved.ask = ask, ask
	s.countAsk(ask, 1)
	app.edit(func() {
		app.asks = slices.Insert(app.asks, i, ask)
		s.setCount(ask, count)
		s.startDelay(now, ask)
	})
	if app.amWaits {
		s.suspectDeadlock(ask)
	}
}

// setPlaces makes an ask wait for other locations. It keeps the reserved nodes that it may
// still use, because Hadoop's AMs change their locations too often to be served otherwise.
func (s *Scheduler) setPlaces(now int64, ask *Ask, spec AskSpec) {
	ask.app.edit(func() {
		ask.dequeue()
		s.localityDelays.Remove(ask)
		s.setHoldsOut(ask, false)
		s.countAsk(ask, -1)
		ask.spec, ask.locality = spec, locality{}
		s.countAsk(ask, 1)
		s.startDelay(now, ask)
		s.unreserveExcluded(ask)
	})
	s.ams.stale = s.ams.stale || ask.app.amWaits
}

// DropAsks withdraws all of an application's asks.
func (s *Scheduler) DropAsks(app *App) {
	app.edit(func() {
		for len(app.asks) > 0 {
			s.SetAsk(0, app, app.asks[len(app.asks)-1].spec, 0)
		}
	})
}

// SetAsks runs a function that calls [Scheduler.SetAsk] for many asks of app, and nothing else
// of the scheduler. Each call would otherwise take time in proportion to all of its asks.
func (s *Scheduler) SetAsks(app *App, set func()) { app.edit(set) }

// setCount changes how many containers an ask needs. Call it within [App.edit].
func (s *Scheduler) setCount(ask *Ask, count int) {
	ask.addPending(count - ask.count)
	ask.count = count
	if count == 0 {
		ask.dequeue()
		s.localityDelays.Remove(ask)
		s.setHoldsOut(ask, false)
		s.countAsk(ask, -1)
		i, _ := slices.BinarySearchFunc(ask.app.asks, ask.spec, compareAsks)
		ask.app.asks = slices.Delete(ask.app.asks, i, i+1)
		s.ams.stale = s.ams.stale || ask.app.amWaits && ask.app.am.deadlocked
	}
	s.trackAM(ask.app)
}

func (a *Ask) addPending(n int) {
	for sh := a.share; sh != nil; sh = sh.parent {
		sh.pending.add(a.spec.Size, n)
	}
}

func (a *Ask) enqueue() {
	if n := a.nodeBlockedByOwnAM(); n != a.unreservable {
		a.dequeue()
		a.unreservable = n
	}
	a.unreserved.setQueued(a.app.admitted && a.count > len(a.reservations))
	a.reserved.setQueued(a.app.admitted && len(a.reservations) > 0)
}

func (a *Ask) dequeue() {
	a.unreserved.setQueued(false)
	a.reserved.setQueued(false)
}
