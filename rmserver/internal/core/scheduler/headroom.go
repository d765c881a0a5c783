package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"

// Headroom returns how much more an application could be given now on the nodes with a label:
// what is free there, within the maximums of its queues and its user's limit.
func (s *Scheduler) Headroom(app *App, label string) resource.Vector {
	if !s.hasNodes(label) {
		return resource.Vector{}
	}
	sh := s.shareOf(app, label)
	u := sh.users.byName[app.user]
	if u == nil {
		u = newUser(app.queue, app.user)
	}
	limit, _ := s.userLimit(sh, u)
	p := sh.partition
	headroom := sh.headroom().Min(p.free)
	if p.fraction(limit) >= p.fraction(sh.maximum) {
		return headroom
	}
	// The user limit binds only in its dominant resource.
	return headroom.Min(p.total.Scale(max(p.fraction(limit)-p.fraction(u.used), 0), resource.Floor))
}
