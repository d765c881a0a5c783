package queueconf

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// readACLs differs from Hadoop in one default: there everyone administers root,
// and so may kill any application and read its environment.
func (q *Queue) readACLs(r *reader) {
	q.SubmitACL = api.ParseACL(r.values[KeySubmitACL])
	q.AdminACL = api.ParseACL(r.values[KeyAdminACL])
	if q.isRoot() {
		q.SubmitACL.Everyone = q.SubmitACL.Everyone || !r.has(KeySubmitACL)
		return
	}
	const cancelled = "%s lets everyone in, and a grant on any ancestor is enough; narrow %s"
	open := q.parent.closest(func(p *Queue) bool { return p.AdminACL.Everyone })
	if open != nil && !q.AdminACL.Everyone {
		r.ignoreIfSet(KeyAdminACL, cancelled, open.Path, open.Key(KeyAdminACL))
	}
	open = q.parent.closest(func(p *Queue) bool { return p.SubmitACL.Everyone || p.AdminACL.Everyone })
	if open != nil && !q.SubmitACL.Everyone {
		name := KeyAdminACL
		if open.SubmitACL.Everyone {
			name = KeySubmitACL
		}
		r.ignoreIfSet(KeySubmitACL, cancelled, open.Path, open.Key(name))
	}
}

// closest returns the first of q and its ancestors that matches, or nil.
func (q *Queue) closest(matches func(*Queue) bool) *Queue {
	for q != nil && !matches(q) {
		q = q.parent
	}
	return q
}

// MayAdminister reports whether q or an ancestor lets a user administer it.
func (q *Queue) MayAdminister(user string, groups []string) bool {
	return q.closest(func(p *Queue) bool { return p.AdminACL.Allows(user, groups) }) != nil
}

// MaySubmit reports whether q or an ancestor lets a user submit. As on Hadoop,
// whoever administers a queue may.
func (q *Queue) MaySubmit(user string, groups []string) bool {
	return q.closest(func(p *Queue) bool { return p.SubmitACL.Allows(user, groups) }) != nil || q.MayAdminister(user, groups)
}
