package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"

// user is what one user holds and requests in one leaf and partition.
type user struct {
	weight                  float64
	used, amUsed            resource.Vector
	requests, nonAMRequests int // that are queued
}

func newUser(q *queue, name string) *user {
	if w, ok := q.conf.UserWeights[name]; ok {
		return &user{weight: w}
	}
	return &user{weight: 1}
}

// active users are those among whom the user limit divides the queue. One who waits only
// for an ApplicationMaster is not among them, because the AM limit may hold that for long.
func (u *user) active() bool { return u.nonAMRequests > 0 }

// users keeps the sums that the user limit needs.
type users struct {
	byName       map[string]*user
	requesting   int
	activeUsed   resource.Vector
	activeWeight int64 // in millionths, so that adding and removing leaves no rounding error
}

// change edits a user's entry, which exists while the user holds or requests anything.
func (us *users) change(q *queue, name string, edit func(*user)) {
	u := us.byName[name]
	if u == nil {
		if us.byName == nil {
			us.byName = map[string]*user{}
		}
		u = newUser(q, name)
		us.byName[name] = u
	}
	us.count(u, -1)
	edit(u)
	us.count(u, 1)
	if u.requests == 0 && u.used.IsZero() {
		delete(us.byName, name)
	}
}

func (us *users) count(u *user, sign int) {
	if u.requests > 0 {
		us.requesting += sign
	}
	if u.active() {
		us.activeUsed.Accumulate(u.used, sign)
		us.activeWeight += int64(sign) * int64(u.weight*1e6)
	}
}
