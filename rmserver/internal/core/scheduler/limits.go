package scheduler

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// user is what one user holds and wants in one leaf and partition.
type user struct {
	weight        float64
	used, masters api.Size
	// wants counts the user's listed wants, and workWants those that are not for a master.
	wants, workWants int
}

func newUser(q *queue, name string) *user {
	if w, ok := q.conf.UserWeights[name]; ok {
		return &user{weight: w}
	}
	return &user{weight: 1}
}

// active users are those among whom the user limit shares the queue. One who
// only waits for a master is not yet among them: the AM share may hold it for long.
func (u *user) active() bool { return u.workWants > 0 }

// users keeps the sums that the user limit needs.
type users struct {
	byName       map[string]*user
	wanting      int
	activeUsed   api.Size
	activeWeight int64 // in millionths, so that adding and removing leaves no error behind
}

// change edits a user's entry, which exists for as long as it says anything.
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
	if u.wants == 0 && u.used == (api.Size{}) {
		delete(us.byName, name)
	}
}

func (us *users) count(u *user, sign int) {
	if u.wants > 0 {
		us.wanting += sign
	}
	if u.active() {
		us.activeUsed = add(us.activeUsed, times(u.used, sign))
		us.activeWeight += int64(sign) * int64(u.weight*1e6)
	}
}

// lever names the setting that decides a limit.
type lever int

const (
	leverFactor lever = iota
	leverUserPercent
	leverUserWeight
	leverAMPercent
)

// userLimit is Hadoop's arithmetic for the most that u may hold and still be served.
func (s *Scheduler) userLimit(sh *share, u *user) (api.Size, lever) {
	p, conf, m := sh.partition, sh.queue.conf, s.conf.MinAllocation
	guarantee := p.larger(sh.guarantee.size(roundDown), m)
	current := guarantee
	if p.part(sh.used()) >= p.part(guarantee) {
		current = add(sh.used(), m)
	}

	activeUsed, activeWeight := sh.users.activeUsed, float64(sh.users.activeWeight)/1e6
	if !u.active() {
		activeUsed, activeWeight = add(activeUsed, u.used), activeWeight+u.weight
	}
	even := scale(add(activeUsed, m), 1/max(activeWeight, slack), roundUp)
	limit, by := p.larger(even, scale(current, conf.MinUserLimitPercent/100, roundUp)), leverUserPercent

	ceiling := sh.maximum
	if conf.UserLimitFactor >= 0 && sh.guaranteed > 0 {
		ceiling = scale(guarantee, conf.UserLimitFactor, roundDown)
		if p.part(u.used) > p.part(ceiling) {
			by = leverFactor
		}
	}
	limit = toMultiple(p.smaller(limit, ceiling), m, roundUp)
	if u.weight < 1 && (p.part(u.used) <= p.part(limit) || by == leverUserPercent && conf.MinUserLimitPercent >= 100) {
		by = leverUserWeight
	}
	return toMultiple(scale(limit, u.weight, roundDown), m, roundDown), by
}

// overUserLimit refuses a user who is over the limit before the allocation. So a
// user may end one container above it.
func (s *Scheduler) overUserLimit(ask *Ask) (verdict, bool) {
	sh, conf := ask.share, ask.share.queue.conf
	if conf.MinUserLimitPercent >= 100 && conf.UserLimitFactor < 0 && len(conf.UserWeights) == 0 {
		return verdict{}, false // the limit is the queue's maximum, which has its own check
	}
	p, u := sh.partition, sh.users.byName[ask.app.user]
	limit, by := s.userLimit(sh, u)
	// A limit as large as the queue may get is not the user's.
	if part := p.part(limit); p.part(u.used) <= part || part >= p.part(sh.maximum) {
		return verdict{}, false
	}
	return verdict{reason: api.ReasonUserLimit, short: p.over(u.used, ask.spec.Size, u.used, limit), at: sh, lever: by}, true
}

// amLimit is the part of the queue that masters may hold, if it may grow to
// reach. It never rises as reach falls, which a sleeping leaf relies on.
func (s *Scheduler) amLimit(sh *share, reach api.Size) api.Size {
	base := most(sh.guarantee.size(roundDown), least(reach, sh.maximum))
	return toMultiple(scale(base, sh.conf.AMFraction, roundUp), s.conf.MinAllocation, roundUp)
}

// reach is what the queue could hold if it took all the room that it may take now.
func (sh *share) reach() api.Size { return add(sh.used(), least(sh.headroom(), sh.partition.free)) }

func (s *Scheduler) userAMLimit(sh *share) api.Size {
	conf := sh.queue.conf
	part := sh.conf.AMFraction * max(conf.MinUserLimitPercent/100, 1/float64(max(sh.users.wanting, 1)))
	base := sh.maximum
	if conf.UserLimitFactor >= 0 {
		base = scale(sh.guarantee.size(roundDown), conf.UserLimitFactor, roundDown)
	}
	return toMultiple(scale(base, part, roundUp), s.conf.MinAllocation, roundUp)
}

// overAMLimit refuses a master that would take its queue, or its user, past the
// AM share. The first master of each is always let in.
func (s *Scheduler) overAMLimit(ask *Ask) (verdict, bool) {
	sh, size := ask.share, ask.spec.Size
	if !ask.spec.Master || sh.masters == (api.Size{}) {
		return verdict{}, false
	}
	p, conf := sh.partition, sh.queue.conf
	v := verdict{reason: api.ReasonAMLimit, at: sh, lever: leverAMPercent}
	after := add(sh.masters, size)
	if limit := s.amLimit(sh, sh.reach()); sh.conf.AMFraction < 1 && p.part(after) > p.part(limit) {
		v.short = p.over(after, size, sh.masters, limit)
		// The limit grows with the room that other queues leave.
		v.fluid = p.part(after) <= p.part(s.amLimit(sh, sh.maximum))
		return v, true
	}

	held := sh.users.byName[ask.app.user].masters
	after = add(held, size)
	limit := s.userAMLimit(sh)
	if held == (api.Size{}) || p.part(after) <= p.part(limit) || p.part(limit) >= p.part(sh.maximum) {
		return verdict{}, false
	}
	v.short, v.perUser = p.over(after, size, held, limit), true
	if sh.conf.AMFraction >= 1 {
		if v.lever = leverUserPercent; conf.UserLimitFactor >= 0 {
			v.lever = leverFactor
		}
	}
	return v, true
}
