package queueconf

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// readACLs differs from Hadoop in one default: there everyone administers root,
// and so may kill any application and read its environment.
func (q *Queue) readACLs(s *section) {
	q.SubmitACL, q.AdminACL = api.ParseACL(s.values[KeySubmitACL]), api.ParseACL(s.values[KeyAdminACL])
	if q.isRoot() {
		q.SubmitACL.Everyone = q.SubmitACL.Everyone || !s.has(KeySubmitACL)
		return
	}
	const cancelled = "%s lets everyone in, and a grant on any ancestor is enough; narrow %s"
	if open := q.above.upTo(func(p *Settings) bool { return p.AdminACL.Everyone }); open != nil && !q.AdminACL.Everyone {
		s.dead(KeyAdminACL, cancelled, open.path, queueKey(open.path, KeyAdminACL))
	}
	if open := q.above.upTo(func(p *Settings) bool { return p.SubmitACL.Everyone || p.AdminACL.Everyone }); open != nil && !q.SubmitACL.Everyone {
		key := KeyAdminACL
		if open.SubmitACL.Everyone {
			key = KeySubmitACL
		}
		s.dead(KeySubmitACL, cancelled, open.path, queueKey(open.path, key))
	}
}

// upTo returns the nearest of a queue's settings and its ancestors' that fits, or nil.
func (s *Settings) upTo(fits func(*Settings) bool) *Settings {
	for s != nil && !fits(s) {
		s = s.above
	}
	return s
}

// MayAdminister reports whether q or an ancestor lets a user administer it.
func (q *Queue) MayAdminister(user string, groups []string) bool {
	return q.upTo(func(p *Settings) bool { return p.AdminACL.Allows(user, groups) }) != nil
}

// MaySubmit reports whether q or an ancestor lets a user submit. As on Hadoop,
// whoever administers a queue may.
func (q *Queue) MaySubmit(user string, groups []string) bool {
	return q.upTo(func(p *Settings) bool { return p.SubmitACL.Allows(user, groups) || p.AdminACL.Allows(user, groups) }) != nil
}
