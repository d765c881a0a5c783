package service

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// An [auth.Submitter] is a container whose application submits applications. It submits with the rights that
// its owner had, and reads what every user can. But it manages only its own application and the children of that.

// submitterSpec returns the spec of a submitter's application, or nil once its container has ended.
func (s *Service) submitterSpec(caller *auth.Caller) (spec *record.Spec) {
	s.manager.Read(func(c *cluster.Cluster, _ int64) { spec = c.Submitter(caller.Container) })
	return spec
}

// submitterRights returns none once the caller's container has ended.
func (s *Service) submitterRights(caller *auth.Caller) record.Rights {
	if spec := s.submitterSpec(caller); spec != nil {
		return *spec.SubmitsAs
	}
	return record.Rights{}
}

func (s *Service) authorizeSubmitter(caller *auth.Caller, access Access, target Target) error {
	own := caller.Container.Attempt.App
	switch {
	case s.submitterSpec(caller) == nil:
		return api.Errorf(api.CodeUnauthenticated, "Authorization", "the token is that of %v, which has ended", caller.Container)
	case access == Users, access == UsersAndContainers, access == UsersAndAgents, access == Owners && target.App == own:
		return nil
	case access == Owners:
		return s.checkChild(own, target.App)
	}
	return forbidden("the token is that of %v, which may submit applications and manage those; send a user's token", own)
}

func (s *Service) checkChild(parent, id api.AppID) error {
	app, err := s.findApp(id)
	if err == nil && !slices.Contains(app.Tags, api.ChildTag(parent)) {
		return forbidden("the token is that of %v, which has not submitted %v; send a user's token", parent, id)
	}
	return err
}

// setRights gives a spec what comes from its caller and not from its submission.
func (s *Service) setRights(spec *record.Spec, caller *auth.Caller, sub *api.Submission) {
	spec.Admin = s.submitsAsAdmin(caller)
	if caller.Kind() == auth.Submitter {
		spec.Parent = caller.Container.String()
	}
	if sub.SubmitsApplications {
		spec.SubmitsAs = &record.Rights{Groups: s.groups(caller), AnyQueue: s.actor(caller).AnyQueue}
	}
}
