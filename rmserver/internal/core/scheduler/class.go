package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// want is an ask's place in its leaf's line.
type want struct {
	ask   *Ask
	class *class // nil while it is not in line
}

func (w *want) reserved() bool { return w == &w.ask.held }

func compareWants(a, b *want) int {
	switch {
	case a.ask.app != b.ask.app:
		return compareApps(a.ask.app, b.ask.app)
	case a.ask != b.ask:
		return compareAsks(a.ask, b.ask.spec)
	case a == b:
		return 0
	case a.reserved():
		return -1
	}
	return 1
}

// class is the wants in one leaf that are bound to meet the same verdict. A pass
// tries only the first, so a thousand identical refusals cost as much as one.
type class struct {
	key   classKey
	wants ordered[*want]
}

// classKey must hold all that [walk.try] reads from a want.
type classKey struct {
	user             string
	size             api.Size
	master, reserved bool
	places           string
	level            level
}

func (w *want) setListed(listed bool) {
	if listed == (w.class != nil) {
		return
	}
	ask, sh, sign := w.ask, w.ask.share, 1
	if listed {
		sh.enlist(w, classKey{ask.app.user, ask.spec.Size, ask.spec.Master, w.reserved(), ask.places, ask.level})
	} else {
		sh.delist(w)
		sign = -1
	}
	sh.users.change(sh.queue, ask.app.user, func(u *user) {
		if u.wants += sign; !ask.spec.Master {
			u.workWants += sign
		}
	})
	sh.wake()
}

func (sh *share) enlist(w *want, key classKey) {
	c := sh.byKey[key]
	if c == nil {
		if sh.byKey == nil {
			sh.byKey = map[classKey]*class{}
		}
		c = &class{key: key, wants: ordered[*want]{cmp: compareWants}}
		sh.byKey[key] = c
	} else {
		sh.classes.remove(c)
	}
	w.class = c
	c.wants.insert(w)
	sh.classes.insert(c)
}

func (sh *share) delist(w *want) {
	c := w.class
	sh.classes.remove(c)
	c.wants.remove(w)
	if w.class = nil; c.wants.len() > 0 {
		sh.classes.insert(c)
	} else {
		delete(sh.byKey, c.key)
	}
}
