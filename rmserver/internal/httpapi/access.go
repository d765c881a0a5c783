package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// admit refuses a caller who may not use a route. Refused or not, the request that
// it returns knows its caller, if that was found out.
func (s *server) admit(r *http.Request, who access) (*http.Request, error) {
	if who == anyone {
		return r, nil
	}
	if who == masters {
		return r, s.authenticateMaster(r)
	}
	c, err := s.authenticate(r)
	if r = withCaller(r, c); err != nil {
		return r, err
	}
	return r, s.authorize(r, c, who)
}

func (s *server) authorize(r *http.Request, c *caller, who access) error {
	switch {
	case who == callers, c.believed():
		return nil
	case who == nodes && c.Node == r.PathValue("node") && c.Node != "":
		return nil
	case who == nodes && c.Node != "":
		return forbidden("the token is that of node %s, not of %.255q; start the agent with --name %s, or give it a token of its own",
			c.Node, r.PathValue("node"), c.Node)
	case who == nodes:
		return forbidden("the token is that of user %s, and an agent needs its node's; make one with rmserver token create --node NAME", c.User)
	case c.Node != "":
		return forbidden("the token is that of node %s, and serves its agent only; send a user's token", c.Node)
	case who == users, c.Admin:
		return nil
	case who == owners:
		return s.checkOwner(r)
	}
	return forbidden("user %s is not an administrator of the cluster; ask one to do this, or send a token that was made with --admin", c.User)
}

// checkOwner also refuses an application that is unknown, because somebody else
// could submit it before the handler runs.
func (s *server) checkOwner(r *http.Request) error {
	id, err := appInPath(r)
	if err != nil {
		return err
	}
	var owner, queue string
	var live bool
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { owner, queue, live = c.Owner(id) })
	if !live {
		a, err := s.finished(id)
		if err != nil {
			return err
		}
		owner, queue = a.User, a.Queue
	}
	if by := s.actor(r); !by.Manages(s.Manager.Terms().Conf, owner, queue) {
		return forbidden("%v belongs to user %s, and user %s does not administer its queue; ask its owner, or someone in %s%s.%s",
			id, owner, by.User, api.ConfPrefix, queue, queueconf.KeyAdminACL)
	}
	return nil
}

// appInPath returns the application of the container in the path, or else the one in the path.
func appInPath(r *http.Request) (api.AppID, error) {
	if r.PathValue("container") == "" {
		return appID(r)
	}
	id, err := containerID(r)
	return id.Attempt.App, err
}

// actor returns the rights of a user's request. Under a name that is merely believed
// the queues' ACLs hold, as they do for that user.
func (s *server) actor(r *http.Request) cluster.Actor {
	c := callerOf(r)
	by := cluster.Actor{User: c.User, Groups: c.Groups, Admin: c.Admin, AnyQueue: c.Admin}
	if c.believed() {
		by.AnyQueue = c.Auth == api.AuthToken && c.User == s.DefaultUser
		if s.Manager.Terms().NeedsGroups {
			by.Groups = s.groups(c)
		}
	}
	return by
}

func forbidden(format string, args ...any) error {
	return api.Errorf(api.CodeForbidden, "Authorization", format, args...)
}
