package scheduler

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// AskSpec describes containers of one kind.
type AskSpec struct {
	ID       int64 // unique within the application
	Size     api.Size
	Priority int32 // lower goes first
	Label    string
	Locality api.Locality
	Master   bool // counts against the AM share
}

// Ask is an application's wish for some more containers of one kind.
type Ask struct {
	spec         AskSpec
	app          *App
	share        *share
	count        int
	reservations []*Node // at most count

	// An ask stands in line twice: for the containers that have no node held for
	// them, and for those that have and would still take another that has room now.
	open, held want
	locality
}

func compareAsks(a *Ask, b AskSpec) int {
	return cmp.Or(cmp.Compare(a.spec.Priority, b.Priority), cmp.Compare(a.spec.ID, b.ID))
}

// SetAsk says how many more containers of a kind app wants. While an ask of that
// id still wants any, the rest of its spec must stay the same.
func (s *Scheduler) SetAsk(now int64, app *App, spec AskSpec, count int) {
	i, found := slices.BinarySearchFunc(app.asks, spec, compareAsks)
	if found && app.asks[i].count == count || !found && count == 0 {
		return
	}
	if found {
		for ask := app.asks[i]; len(ask.reservations) > count; {
			s.unreserve(ask.reservations[len(ask.reservations)-1])
		}
		app.edit(func() { s.recount(app.asks[i], count) })
		return
	}
	ask := &Ask{spec: spec, app: app, share: s.partition(spec.Label).shares[app.queue.index]}
	ask.open.ask, ask.held.ask = ask, ask
	app.edit(func() {
		app.asks = slices.Insert(app.asks, i, ask)
		s.recount(ask, count)
		s.startDelay(now, ask)
	})
}

// DropAsks takes back all that app asks for.
func (s *Scheduler) DropAsks(app *App) {
	for len(app.asks) > 0 {
		s.SetAsk(0, app, app.asks[0].spec, 0)
	}
}

// recount changes how many containers an ask wants, within [App.edit].
func (s *Scheduler) recount(ask *Ask, count int) {
	ask.bookPending(count - ask.count)
	if ask.count = count; count == 0 {
		ask.unlist()
		s.delays.Remove(ask)
		ask.app.asks = slices.DeleteFunc(ask.app.asks, func(other *Ask) bool { return other == ask })
	}
}

func (a *Ask) bookPending(n int) {
	for at := a.share; at != nil; at = at.parent {
		at.pending.add(a.spec.Size, n)
	}
}

func (a *Ask) list() {
	a.open.setListed(a.app.admitted && a.count > len(a.reservations))
	a.held.setListed(a.app.admitted && len(a.reservations) > 0)
}

func (a *Ask) unlist() {
	a.open.setListed(false)
	a.held.setListed(false)
}
