package rpc

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
)

func (s *server) forceKillApplication(
	ctx context.Context, c *call, req *hadooppb.KillApplicationRequest,
) (*hadooppb.KillApplicationResponse, error) {
	status, err := s.service.Kill(ctx, c.caller, req.ApplicationID.API(), req.Diagnostics)
	return &hadooppb.KillApplicationResponse{IsKillCompleted: status.State.Ended()}, aboutApplication(err)
}

func (s *server) moveApplicationAcrossQueues(
	ctx context.Context, c *call, req *hadooppb.MoveApplicationAcrossQueuesRequest,
) (*hadooppb.Empty, error) {
	id := req.ApplicationID.API()
	status, err := s.service.Move(ctx, c.caller, id, req.TargetQueue)
	if err == nil && (status.State.Ended() || status.State == api.AppKilling) { // the response cannot say that nothing has moved
		return nil, api.Errorf(api.CodeConflict, "", "%v is %s, so it stays in queue %s", id, status.State, status.Queue)
	}
	return &hadooppb.Empty{}, aboutApplication(err)
}

func (s *server) updateApplicationPriority(
	ctx context.Context, c *call, req *hadooppb.UpdateApplicationPriorityRequest,
) (*hadooppb.UpdateApplicationPriorityResponse, error) {
	status, err := s.service.SetPriority(ctx, c.caller, req.ApplicationID.API(), req.ApplicationPriority.Priority)
	return &hadooppb.UpdateApplicationPriorityResponse{
		ApplicationPriority: hadooppb.Priority{Priority: status.Priority},
	}, aboutApplication(err)
}

// updateApplicationTimeouts answers with the request's own text. A deadline is set as given or refused, and
// Hadoop's CLI takes any other text, even the same time in another zone, for a deadline that the queue has cut.
func (s *server) updateApplicationTimeouts(
	ctx context.Context, c *call, req *hadooppb.UpdateApplicationTimeoutsRequest,
) (*hadooppb.UpdateApplicationTimeoutsResponse, error) {
	if len(req.ApplicationTimeouts) != 1 {
		return nil, api.Errorf(api.CodeInvalid, "", "the request has %d timeouts; give one, the %s", len(req.ApplicationTimeouts), api.Lifetime)
	}
	_, err := s.service.SetTimeout(ctx, c.caller, req.ApplicationID.API(), req.ApplicationTimeouts[0].API())
	return &hadooppb.UpdateApplicationTimeoutsResponse{ApplicationTimeouts: req.ApplicationTimeouts}, aboutApplication(err)
}
