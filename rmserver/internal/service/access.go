package service

import (
	"context"
	"log/slog"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Access says who may call an operation.
type Access int

// The levels of access. An [auth.Impersonator] has all of them but Masters.
const (
	// Admins are the administrators of the cluster.
	Admins Access = iota
	// Owners are the user of the target application, and the administrators of its
	// queue and of the cluster.
	Owners
	// Users are those with a user's token. The core goes on to check the ACLs of
	// queues and the owners of schedules, against the [cluster.Actor].
	Users
	// UsersThemselves are Users, without the containers that submit as them.
	UsersThemselves
	// UsersAndContainers are Users, and the containers of a live application with its staging
	// token. The operation must keep those to the files of their [auth.Caller.App].
	UsersAndContainers
	// Agents is the agent of the target node.
	Agents
	// UsersAndAgents are those with the token of any user or any node.
	UsersAndAgents
	// Masters are ApplicationMasters, each of which acts on its own attempt.
	Masters
	// Anyone needs no token, so the reply must say nothing of the cluster's work.
	Anyone
)

// Target is what an operation acts on, as far as access depends on it.
type Target struct {
	App  api.AppID // for Owners
	Node string    // for Agents
}

// AuthMode tells anyone whether a token is needed.
func (s *Service) AuthMode() api.Auth { return s.cfg.Auth.Mode() }

// Authenticate identifies a user or a node, as [auth.Authenticator.Authenticate] does.
func (s *Service) Authenticate(creds auth.Credentials) (*auth.Caller, error) {
	return s.auth.Authenticate(creds)
}

// AuthenticateMaster identifies the ApplicationMaster of an attempt.
func (s *Service) AuthenticateMaster(id api.AttemptID, creds auth.Credentials) (*auth.Caller, error) {
	return s.auth.AuthenticateMaster(id, creds)
}

// Whoami returns who the caller is taken to be.
func (s *Service) Whoami(_ context.Context, caller *auth.Caller) (api.Caller, error) {
	if err := s.Authorize(caller, UsersAndAgents, Target{}); err != nil {
		return api.Caller{}, err
	}
	who := caller.Caller
	who.Groups = s.groups(caller)
	who.AdminUnderACLs = caller.Admin && !s.actor(caller).AnyQueue
	return who, nil
}

// Authorize refuses a caller who lacks the given access. Every operation calls it, so
// a front end need not. One may call it too, to refuse a request before reading its body.
func (s *Service) Authorize(caller *auth.Caller, access Access, target Target) error {
	kind := caller.Kind()
	switch {
	case access == Anyone, access == Masters && kind == auth.Master:
		return nil
	case access == Masters:
		return api.Errorf(api.CodeUnauthenticated, "Authorization",
			"this request takes the token of an attempt, which its ApplicationMaster finds in %s", api.EnvAttemptToken)
	case kind == auth.Master:
		return auth.UnknownToken()
	case kind == auth.Submitter:
		return s.authorizeSubmitter(caller, access, target)
	case kind == auth.Staging && access == UsersAndContainers:
		return s.checkStagingToken(caller)
	case kind == auth.Staging:
		return forbidden("the token is that of %v, and reaches only its staged files; "+
			"to let a job call the server as its owner, set submits_applications", caller.App)
	}
	if err := s.auth.Verify(caller); err != nil {
		return err
	}
	switch {
	case access == UsersAndAgents, kind == auth.Impersonator:
		return nil
	case access == Agents:
		return checkAgent(caller, target.Node)
	case kind == auth.Node:
		return forbidden("the token is that of node %s, and serves its agent only; send a user's token", caller.Node)
	case access == Users, access == UsersThemselves, access == UsersAndContainers, caller.Admin:
		return nil
	case access == Owners:
		return s.checkOwner(caller, target.App)
	}
	return forbidden("user %s is not an administrator of the cluster; ask one to do this, or send a token that was made with --admin",
		caller.User)
}

func checkAgent(caller *auth.Caller, node string) error {
	switch {
	case caller.Kind() != auth.Node:
		return forbidden("the token is that of user %s, and an agent needs its node's; make one with rmserver token create --node NAME",
			caller.User)
	case caller.Node != node:
		return forbidden("the token is that of node %s, not of %.255q; start the agent with --name %s, or give it a token of its own",
			caller.Node, node, caller.Node)
	}
	return nil
}

// checkOwner also refuses an unknown application, because somebody else could
// submit it between this check and the operation.
func (s *Service) checkOwner(caller *auth.Caller, id api.AppID) error {
	var owner, queue string
	var live bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { owner, queue, live = c.Owner(id) })
	if !live {
		app, err := s.finishedApp(id)
		if err != nil {
			return err
		}
		owner, queue = app.User, app.Queue
	}
	if !s.actor(caller).Manages(s.manager.AdmissionSnapshot().Conf, owner, queue) {
		return forbidden("%v belongs to user %s, and user %s does not administer its queue; ask its owner, or someone in %s%s.%s",
			id, owner, caller.User, api.ConfPrefix, queue, queueconf.KeyAdminACL)
	}
	return nil
}

// actor returns a user's rights in the core's terms. A caller who impersonates a user is held
// to the queues' ACLs as that user would be. Only the server's token under its own name is not.
func (s *Service) actor(caller *auth.Caller) cluster.Actor {
	if caller.Kind() == auth.Submitter {
		rights := s.submitterRights(caller)
		return cluster.Actor{User: caller.User, Groups: rights.Groups, AnyQueue: rights.AnyQueue}
	}
	actor := cluster.Actor{User: caller.User, Groups: caller.Groups, Admin: caller.Admin, AnyQueue: caller.Admin}
	if caller.MayImpersonate() {
		actor.AnyQueue = caller.Auth == api.AuthToken && caller.User == s.cfg.Auth.DefaultUser
		if s.manager.AdmissionSnapshot().NeedsGroups {
			actor.Groups = s.auth.Groups(caller)
		}
	}
	return actor
}

// groups returns a user's groups. They may be slow to look up.
func (s *Service) groups(caller *auth.Caller) []string {
	if caller.Kind() == auth.Submitter {
		return s.submitterRights(caller).Groups
	}
	return s.auth.Groups(caller)
}

// submitsAsAdmin reports whether the caller's applications are an administrator's. What the
// server's token submits under another name is that user's, and is isolated as theirs.
func (s *Service) submitsAsAdmin(caller *auth.Caller) bool {
	if caller.Kind() == auth.Submitter {
		parent := s.submitterSpec(caller)
		return parent != nil && parent.Admin
	}
	if caller.MayImpersonate() && caller.Auth == api.AuthToken {
		return caller.User == s.cfg.Auth.DefaultUser
	}
	return caller.Admin
}

// LogDenial logs err if it denies a request to an authenticated caller. request describes
// that in the front end's terms. So that nobody can fill the log, unauthenticated callers
// are left out, and the others get a number of lines a minute each.
func (s *Service) LogDenial(ctx context.Context, caller *auth.Caller, err error, request ...slog.Attr) {
	if api.CodeOf(err) != api.CodeForbidden || caller.Kind() == auth.Anonymous {
		return
	}
	if omitted, ok := s.denialLimit.Allow(s.accountOf(caller), time.Now()); ok {
		s.cfg.Log.LogAttrs(ctx, slog.LevelWarn, "request denied", append([]slog.Attr{slog.Any("who", caller), omitted}, request...)...)
	}
}

func forbidden(format string, args ...any) error {
	return api.Errorf(api.CodeForbidden, "Authorization", format, args...)
}
