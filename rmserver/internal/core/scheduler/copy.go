package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// maxCopiedAlike bounds the applications of one [waiterKind] in a copy, so that a trial costs no more behind a long backlog.
const maxCopiedAlike = 100

// waiterKind is what applications that hold nothing have in common if the scheduler serves them strictly in turn.
type waiterKind struct {
	user             string
	size             labelledSize
	needs            Features
	master, admitted bool
}

// appsToCopy returns, by id, the given application, those that hold something, and the first of each kind that only wait.
// lastOfKind has the last one of each kind that is cut short. While those still wait, so would all that are left out.
func (s *Scheduler) appsToCopy(app *App) (apps []*App, lastOfKind []api.AppID) {
	apps = append(slices.Collect(s.holdersUnder(s.queues[0])), app)
	for _, q := range s.queues {
		counts, last := map[waiterKind]int{}, map[waiterKind]*App{}
		for _, waiter := range q.waiting.items {
			if waiter.holdings > 0 || waiter == app {
				continue
			}
			spec := &waiter.asks[0].spec
			kind := waiterKind{waiter.user, labelledSize{spec.Label, spec.Size}, waiter.needs, spec.Master, waiter.admitted}
			counts[kind]++
			switch n := counts[kind]; {
			case n <= maxCopiedAlike:
				apps, last[kind] = append(apps, waiter), waiter
			case n == maxCopiedAlike+1:
				lastOfKind = append(lastOfKind, last[kind].id)
			}
		}
	}
	slices.SortFunc(apps, byID)
	return slices.Compact(apps), lastOfKind
}

// copyWith returns a scheduler in the state of s, with only some of its applications. These must be
// sorted by id, and include all that hold something. The two share nothing that either will change.
func (s *Scheduler) copyWith(now int64, apps []*App) *Scheduler {
	c := New(s.conf)
	for _, p := range s.partitions {
		for _, n := range p.index.nodes { // in the order that decides between equals
			c.SetNode(n.name, n.spec)
		}
	}
	for _, n := range s.outOfService.items {
		c.SetNode(n.name, n.spec)
	}

	for _, app := range apps {
		if app.admitted {
			c.copyApp(now, app)
		}
	}
	// Those that are left out fill max-parallel-apps too.
	for i, q := range s.queues {
		c.queues[i].parallel.admitted = q.parallel.admitted
	}
	for _, app := range apps {
		if c.userParallel[app.user] == nil {
			c.userParallel[app.user] = new(newParallelLimit(s.maxParallelOf(app.user), nil))
		}
		c.userParallel[app.user].admitted = s.userParallel[app.user].admitted
	}
	for _, app := range apps {
		if !app.admitted {
			c.copyApp(now, app)
		}
	}

	c.refreshPartitions()
	for _, n := range s.reserved.items {
		c.reserve(c.appByID(n.reservation.app.id).askByID(n.reservation.spec.ID), c.nodes[n.name])
	}
	return c
}

func (s *Scheduler) copyApp(now int64, from *App) {
	app := s.AddApp(AppSpec{
		ID: from.id, User: from.user, Queue: from.queue.conf.Path, Priority: from.priority, Submitted: from.submitted,
		Admin: from.admin, Needs: from.needs, Started: from.admitted, Parent: from.parent,
	})
	app.started, app.LastContainer, app.blacklist = from.started, from.LastContainer, from.blacklist
	s.SetAsks(app, func() {
		for _, original := range from.containers.items {
			c := *original
			c.Node, c.deadlocked = s.nodes[original.Node.name], false
			s.Recover(app, &c)
		}
		for i, original := range from.asks {
			s.SetAsk(original.delayStart, app, original.spec, original.count)
			ask := app.asks[i]
			ask.hasPreempted, ask.rackLocalAt, ask.offSwitchAt = original.hasPreempted, original.rackLocalAt, original.offSwitchAt
			if ask.level != original.level {
				s.relaxLocality(now, ask)
			}
		}
	})
}

// appByID returns nil if there is no such application.
func (s *Scheduler) appByID(id api.AppID) *App {
	i, found := slices.BinarySearchFunc(s.apps.items, id, func(a *App, id api.AppID) int { return a.id.Compare(id) })
	if !found {
		return nil
	}
	return s.apps.items[i]
}

// askByID returns nil unless that ask needs a container.
func (a *App) askByID(id int64) *Ask {
	i := slices.IndexFunc(a.asks, func(ask *Ask) bool { return ask.spec.ID == id })
	if i < 0 {
		return nil
	}
	return a.asks[i]
}
