package scheduler

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A scheduling pass and a diagnosis both use the checks in this file, so they cannot disagree.

// verdict is why an ask or a queue was passed over. The zero value accepts.
type verdict struct {
	reason api.Reason
	short  api.Shortfall
	at     *share // whose limit it is

	parallelLimit   *parallelLimit
	displaced       *Container // the AM whose worker a new AM would leave no node for
	lacking         *Node      // that would take the ask if it had the features
	setting         limitingSetting
	perUser         bool // an AM limit that is the user's, not the queue's
	dependsOnOthers bool // the limit moves with what other queues hold
	blockedByOwnAM  bool // the application's own ApplicationMaster holds what it waits for
	permanent       bool // waiting cannot lift it
}

// impossible refuses an ask that no amount of waiting would let through. It is
// passed over and blocks nothing behind it.
func (s *Scheduler) impossible(ask *Ask) (verdict, bool) {
	sh, size, need := ask.share, ask.spec.Size, s.need(ask.spec.Size)
	if !sh.accessible {
		return verdict{reason: api.ReasonCannotAccessNode, at: sh, permanent: true}, true
	}
	if !sh.partition.couldHold(ask) {
		return noNodeVerdict(ask), true
	}
	if at := sh.alwaysCappedBy(need); at != nil {
		short := shortfallOf(lacking(size, at.cap), size, at.used(), at.cap)
		return verdict{reason: api.ReasonQueueMaxCapacity, short: short, at: at, permanent: true}, true
	}
	return verdict{}, false
}

// overLimit checks the limits in Hadoop's order, which matters: an ask that is over the
// user limit is passed over, whereas one over the queue's maximum blocks those behind it.
func (s *Scheduler) overLimit(ask *Ask) (verdict, bool) {
	if v, over := s.overAMLimit(ask); over {
		return v, true
	}
	if v, over := s.overUserLimit(ask); over {
		return v, true
	}
	return s.overMaximum(ask)
}

// holdsUpOthers reports whether an ask waits under a maximum, which the requests behind it may not use meanwhile.
func (s *Scheduler) holdsUpOthers(ask *Ask) bool {
	if _, futile := s.futile(ask); futile || ask.unreserved.class == nil {
		return false
	}
	v, _ := s.overLimit(ask)
	return v.reason == api.ReasonQueueMaxCapacity
}

func (s *Scheduler) overMaximum(ask *Ask) (verdict, bool) {
	at := ask.share.cappedBy(s.need(ask.spec.Size))
	if at == nil {
		return verdict{}, false
	}
	return verdict{reason: api.ReasonQueueMaxCapacity, short: shortfall(ask.spec.Size, at.used(), at.cap), at: at}, true
}

// heldVerdict names the max-parallel-apps that holds app or, since waiting would not
// help then, another of its limits that is 0.
func (s *Scheduler) heldVerdict(app *App) verdict {
	l := app.heldBy
	for q := app.queue; q != nil && l.max > 0; q = q.parent {
		if q.parallel.max == 0 {
			l = &q.parallel
		}
	}
	if l.max > 0 && s.maxParallelOf(app.user) == 0 {
		l = cmp.Or(s.userParallel[app.user], &parallelLimit{})
	}
	return verdict{
		reason: api.ReasonMaxParallelApps, parallelLimit: l, permanent: l.max == 0,
		short: api.Shortfall{Resource: api.ResourceApplications, Asked: 1, Used: int64(l.admitted), Limit: int64(l.max)},
	}
}
