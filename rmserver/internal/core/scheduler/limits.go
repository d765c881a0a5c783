package scheduler

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// limitingSetting names the setting that decides a user limit or an AM limit.
type limitingSetting int

const (
	byUserLimitFactor limitingSetting = iota
	byMinUserLimitPercent
	byUserWeight
	byAMPercent
)

// userLimit is Hadoop's arithmetic for the most that u may hold and still be served.
func (s *Scheduler) userLimit(sh *share, u *user) (resource.Vector, limitingSetting) {
	p, conf, unit := sh.partition, sh.queue.conf, s.minAllocation
	guarantee := p.larger(sh.guarantee.Round(resource.Floor), unit)
	current := guarantee
	if p.fraction(sh.used()) >= p.fraction(guarantee) {
		current = sh.used().Add(unit)
	}

	activeUsed, activeWeight := sh.users.activeUsed, float64(sh.users.activeWeight)/1e6
	if !u.active() {
		activeUsed = activeUsed.Add(u.used)
		activeWeight += u.weight
	}
	evenSplit := activeUsed.Add(unit).Scale(1/max(activeWeight, resource.Epsilon), resource.Ceil)
	limit := p.larger(evenSplit, current.Scale(conf.MinUserLimitPercent/100, resource.Ceil))
	setting := byMinUserLimitPercent

	ceiling := sh.maximum
	if conf.UserLimitFactor >= 0 && sh.guaranteedFraction > 0 {
		ceiling = guarantee.Scale(conf.UserLimitFactor, resource.Floor)
		if p.fraction(u.used) > p.fraction(ceiling) {
			setting = byUserLimitFactor
		}
	}
	limit = p.smaller(limit, ceiling).RoundTo(unit, resource.Ceil)

	withinUnweighted := p.fraction(u.used) <= p.fraction(limit)
	percentIsAtMaximum := setting == byMinUserLimitPercent && conf.MinUserLimitPercent >= 100
	if u.weight < 1 && (withinUnweighted || percentIsAtMaximum) {
		setting = byUserWeight
	}
	return limit.Scale(u.weight, resource.Floor).RoundTo(unit, resource.Floor), setting
}

// overUserLimit refuses a user who is over the limit before the allocation. So a
// user may end one container above it.
func (s *Scheduler) overUserLimit(ask *Ask) (verdict, bool) {
	sh, conf := ask.share, ask.share.queue.conf
	if conf.MinUserLimitPercent >= 100 && conf.UserLimitFactor < 0 && len(conf.UserWeights) == 0 {
		return verdict{}, false // the limit is the queue's maximum, which has its own check
	}
	p, u := sh.partition, sh.users.byName[ask.app.user]
	// ApplicationMasters that fill the limit by themselves would never end.
	if u.used == u.amUsed && (!ask.spec.Master || u.used == s.deadlockedOfUser(ask)) {
		return verdict{}, false
	}
	limit, setting := s.userLimit(sh, u)
	// If the limit reaches the queue's maximum, the maximum is the one to report.
	if fraction := p.fraction(limit); p.fraction(u.used) <= fraction || fraction >= p.fraction(sh.maximum) {
		return verdict{}, false
	}
	short := p.dominantShortfall(u.used, ask.spec.Size, u.used, limit)
	return verdict{reason: api.ReasonUserLimit, short: short, at: sh, setting: setting}, true
}

// amLimit is the most that ApplicationMasters may hold in a queue that could grow to
// attainable. It never rises as attainable falls, which the blocking of leaves relies on.
func (s *Scheduler) amLimit(sh *share, attainable resource.Vector) resource.Vector {
	base := sh.guarantee.Round(resource.Floor).Max(attainable.Min(sh.maximum))
	return base.Scale(sh.conf.AMFraction, resource.Ceil).RoundTo(s.minAllocation, resource.Ceil)
}

// attainable is what the queue would hold if it took all the free resources that it may take now.
func (sh *share) attainable() resource.Vector {
	return sh.used().Add(sh.headroom().Min(sh.partition.free))
}

// userAMLimit is the most that one user's ApplicationMasters may hold while that many users have requests.
func (s *Scheduler) userAMLimit(sh *share, requesting int) resource.Vector {
	conf := sh.queue.conf
	fraction := sh.conf.AMFraction * max(conf.MinUserLimitPercent/100, 1/float64(max(requesting, 1)))
	base := sh.maximum
	if conf.UserLimitFactor >= 0 {
		base = sh.guarantee.Round(resource.Floor).Scale(conf.UserLimitFactor, resource.Floor)
	}
	return base.Scale(fraction, resource.Ceil).RoundTo(s.minAllocation, resource.Ceil)
}

// overAMLimit refuses an ApplicationMaster that would take its queue, or its user, past
// the AM limit. The first AM of each is always allowed. Deadlocked AMs count only
// against their own user, or they would keep all other users' AMs out forever.
func (s *Scheduler) overAMLimit(ask *Ask) (verdict, bool) {
	if !ask.spec.Master || ask.share.amUsed.IsZero() {
		return verdict{}, false
	}
	sh, p, size := ask.share, ask.share.partition, ask.spec.Size
	v := verdict{reason: api.ReasonAMLimit, at: sh, setting: byAMPercent}
	held := sh.amUsed.Sub(sh.ams.deadlocked)
	after, limit := held.Add(size), s.amLimit(sh, sh.attainable())
	if !held.IsZero() && sh.conf.AMFraction < 1 && p.fraction(after) > p.fraction(limit) {
		v.short = p.dominantShortfall(after, size, held, limit)
		// The limit grows as other queues free resources.
		v.dependsOnOthers = p.fraction(after) <= p.fraction(s.amLimit(sh, sh.maximum))
		return v, true
	}

	held = sh.users.byName[ask.app.user].amUsed
	after, limit = held.Add(size), s.userAMLimit(sh, sh.users.requesting)
	if held.IsZero() || p.fraction(after) <= p.fraction(limit) || p.fraction(limit) >= p.fraction(sh.maximum) {
		return verdict{}, false
	}
	v.short, v.perUser = p.dominantShortfall(after, size, held, limit), true
	switch {
	case sh.conf.AMFraction < 1:
	case sh.queue.conf.UserLimitFactor >= 0:
		v.setting = byUserLimitFactor
	default:
		v.setting = byMinUserLimitPercent
	}
	return v, true
}
