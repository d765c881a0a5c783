package service

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// Flow returns the controller that a front end takes its requests through.
func (s *Service) Flow() *flowcontrol.Controller { return s.cfg.Flow }

// Principal returns who pays for a caller's request. It takes no lock that a slow request can hold.
func (s *Service) Principal(caller *auth.Caller, access Access, target Target) flowcontrol.Principal {
	var p flowcontrol.Principal
	switch kind := caller.Kind(); {
	case kind == auth.Anonymous:
	case kind == auth.Master:
		// An attempt's token outlives it, so a user could collect any number. Those stay anonymous.
		if user, live := s.manager.MasterUser(caller.Attempt); live {
			p.Kind, p.Name, p.Attempt = flowcontrol.User, user, caller.Attempt
		}
	case kind == auth.Node:
		p.Kind, p.Name = flowcontrol.Node, caller.Node
	case kind == auth.Impersonator && access == Agents:
		p.Kind, p.Name = flowcontrol.Node, target.Node
	case caller.Admin:
		p.Kind, p.Name = flowcontrol.Admin, caller.User
	default:
		p.Kind, p.Name = flowcontrol.User, caller.User
	}
	if p.Kind == flowcontrol.User {
		p.Masters = s.manager.LiveMasters(p.Name)
	}
	return p
}

// accountOf is [Service.Principal] for a request of a user, and gives only the account.
func (s *Service) accountOf(caller *auth.Caller) flowcontrol.Account {
	return s.Principal(caller, Users, Target{}).Account
}

// AuditBytesPerRun is how much a user may add to the audit log in a second, for each run a second of the user's
// budget. It holds a submission and two changes. auditBurst is how much of that may come at once.
const (
	AuditBytesPerRun = 1 << 10
	auditBurst       = time.Minute
)

// paceAudit charges the caller for an audit line with these values.
func (s *Service) paceAudit(caller *auth.Caller, values []slog.Attr) {
	size := 256 // the time, the caller, the action and the target
	for _, value := range values {
		text, _ := json.Marshal(value.Value.Any())
		size += len(value.Key) + len(text)
	}
	s.auditPacer.Pay(s.accountOf(caller), time.Duration(size)*time.Second/AuditBytesPerRun/time.Duration(s.cfg.RunsPerSecond))
}

// One user's long reads may run for a tenth of the time, and for half a second at once.
const (
	longReadCostFactor = 10
	longReadBurst      = longReadCostFactor * time.Second / 2
)

// longRead is for a read that visits all applications, containers, queues or nodes. Meanwhile the manager's
// replica cannot take a change, and so all other reads wait. It therefore delays a user who reads too much.
func (s *Service) longRead(caller *auth.Caller, read func(c *cluster.Cluster, now int64)) {
	var took time.Duration
	s.manager.Read(func(c *cluster.Cluster, now int64) {
		began := time.Now()
		read(c, now)
		took = time.Since(began)
	})
	s.readPacer.Pay(s.accountOf(caller), longReadCostFactor*took)
}

// NodeCalls is how many of one user's log requests and signals a node is given at a time.
// That is fewer than it serves at once, so another user's need not wait.
const NodeCalls = 2

type nodeCaller struct{ user, node string }

// awaitNodeCall waits until the caller may send a node a log request or a signal.
func (s *Service) awaitNodeCall(ctx context.Context, caller *auth.Caller, node string) (release func(), err error) {
	const timeout = 10 * time.Second
	waitCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	release, err = s.nodeCalls.Acquire(waitCtx, nodeCaller{caller.User, node}, 1)
	if err != nil && ctx.Err() == nil {
		err = api.Errorf(api.CodeNodeUnreachable, "",
			"node %s is still to answer earlier requests of user %s; check that its agent runs, or send fewer at a time", node, caller.User)
	}
	return release, err
}
