package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// An application ends with its parent. So it can never use what that holds, nor what the parent's own parents hold.

// endsWith reports whether other is the application's parent, or an ancestor of that.
func (s *Scheduler) endsWith(app, other *App) bool {
	for parent := s.appByID(app.parent); parent != nil; parent = s.appByID(parent.parent) {
		if parent == other {
			return true
		}
	}
	return false
}

// blockedByParents reports whether nothing is in the way but the containers that have submitted the application, and its own AM.
func (f Finding) blockedByParents() bool {
	app := f.ask.app
	if app.parent == (api.AppID{}) || f.Reason == api.ReasonLocalityDelay {
		return false
	}
	isParent := func(b Blocker) bool { return f.s.endsWith(app, b.App) }
	mayEnd := func(b Blocker) bool {
		if b.App == app {
			return slices.ContainsFunc(app.containers.items, func(c *Container) bool { return !c.Master })
		}
		return !isParent(b) || b.App.containers.len() > 1
	}
	blockers := f.unsortedBlockers()
	return slices.ContainsFunc(blockers, isParent) && !slices.ContainsFunc(blockers, mayEnd)
}
