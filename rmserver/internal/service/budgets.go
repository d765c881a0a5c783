package service

import (
	"slices"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// The core enforces a user's budgets, but it sees a launch only after the content has been written. So an
// operation first reserves its content: that refuses it unwritten, and counts it against the user's concurrent requests.

// reservations holds, by user, the content of the requests that the core has not yet answered.
type reservations struct {
	mu     sync.Mutex
	byUser map[string][]*[]record.Content
}

// add returns all of the user's reserved content, and the function that ends this reservation.
func (r *reservations) add(user string, contents []record.Content) (all []record.Content, release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byUser == nil {
		r.byUser = map[string][]*[]record.Content{}
	}
	r.byUser[user] = append(r.byUser[user], &contents)
	for _, reserved := range r.byUser[user] {
		all = append(all, *reserved...)
	}
	return all, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.byUser[user] = slices.DeleteFunc(r.byUser[user], func(other *[]record.Content) bool { return other == &contents })
		if len(r.byUser[user]) == 0 {
			delete(r.byUser, user)
		}
	}
}

// reserve checks content against a user's budget. Unless it fails, call release when the command has been
// committed or refused. replaces names the schedule that the content is for, if any.
func (s *Service) reserve(user string, contents []record.Content, replaces string) (release func(), err error) {
	if len(contents) == 0 {
		return func() {}, nil
	}
	all, release := s.reserved.add(user, contents)
	s.manager.Read(func(c *cluster.Cluster, _ int64) { err = c.CheckContent(user, contents, all, replaces) })
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// reserveSpec reserves the content of a submission whose launch is wholly inline.
func (s *Service) reserveSpec(whole *record.Spec, replaces string) (release func(), err error) {
	if whole.Admin {
		return func() {}, nil
	}
	contents, err := contentsOf(whole.Launch)
	if err != nil {
		return nil, err
	}
	return s.reserve(whole.User, contents, replaces)
}

// reserveLaunches reserves the content of an ApplicationMaster's launches. wholes has the record of each, wholly
// inline. It empties those that the core will ignore, so that a repeated heartbeat needs no budget.
func (s *Service) reserveLaunches(app api.AppID, orders []api.ContainerLaunch, wholes []record.Launch) (release func(), err error) {
	var size int64
	for i := range wholes {
		size += wholes[i].InlineBytes()
	}
	if size <= cluster.AMAllowanceBytes {
		return func() {}, nil
	}
	var user string
	var bound bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) {
		user, bound = c.BudgetOf(app)
		for i := range orders {
			if c.IsPastLaunch(app, orders[i].ContainerID) {
				wholes[i] = record.Launch{}
			}
		}
	})
	if !bound {
		return func() {}, nil
	}
	contents, err := contentsOf(wholes...)
	if err != nil {
		return nil, err
	}
	return s.reserve(user, contents, "")
}

// contentsOf returns the content that launches would be stored as, and writes nothing.
func contentsOf(wholes ...record.Launch) (contents []record.Content, err error) {
	for _, whole := range wholes {
		split, err := blob.SplitLaunch(whole, blob.Identify)
		if err != nil {
			return nil, err
		}
		contents = append(contents, split.Contents()...)
	}
	return contents, nil
}
