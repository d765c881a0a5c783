package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"

// request is the reserved or the unreserved part of an ask, as it is queued in a leaf.
type request struct {
	ask   *Ask
	class *requestClass // nil while it is not queued
}

func (r *request) isReserved() bool { return r == &r.ask.reserved }

func compareRequests(a, b *request) int {
	switch {
	case a.ask.app != b.ask.app:
		return compareApps(a.ask.app, b.ask.app)
	case a.ask != b.ask:
		return compareAsks(a.ask, b.ask.spec)
	case a == b:
		return 0
	case a.isReserved():
		return -1
	}
	return 1
}

// requestClass is the requests in one leaf that are bound to get the same verdict. A pass
// tries only the first, so a thousand identical refusals cost as much as one.
type requestClass struct {
	key      classKey
	requests ordered[*request]
}

func (c *requestClass) first() *request { return c.requests.items[0] }

// classKey must hold all that [walk.try] reads from a request.
type classKey struct {
	user         string
	size         resource.Vector
	needs        Features
	am, reserved bool
	unreservable *Node
	exclusion    exclusionKey
	locations    string
	level        localityLevel
}

func (r *request) setQueued(queued bool) {
	if queued == (r.class != nil) {
		return
	}
	ask, leaf, sign := r.ask, r.ask.share, 1
	if queued {
		leaf.addRequest(r)
	} else {
		leaf.removeRequest(r)
		sign = -1
	}
	leaf.users.change(leaf.queue, ask.app.user, func(u *user) {
		u.requests += sign
		if !ask.spec.Master {
			u.nonAMRequests += sign
		}
	})
	leaf.unblock()
}

func (sh *share) addRequest(r *request) {
	ask := r.ask
	key := classKey{
		user: ask.app.user, size: ask.spec.Size, needs: ask.app.needs, am: ask.spec.Master, reserved: r.isReserved(),
		unreservable: ask.unreservable, locations: ask.decidingLocations(), level: ask.level, exclusion: ask.exclusionKey(),
	}
	c := sh.classByKey[key]
	if c == nil {
		if sh.classByKey == nil {
			sh.classByKey = map[classKey]*requestClass{}
		}
		c = &requestClass{key: key, requests: ordered[*request]{cmp: compareRequests}}
		sh.classByKey[key] = c
	} else {
		sh.classes.remove(c)
	}
	r.class = c
	c.requests.insert(r)
	sh.classes.insert(c)
}

func (sh *share) removeRequest(r *request) {
	c := r.class
	r.class = nil
	sh.classes.remove(c)
	c.requests.remove(r)
	if c.requests.len() > 0 {
		sh.classes.insert(c)
	} else {
		delete(sh.classByKey, c.key)
	}
}
