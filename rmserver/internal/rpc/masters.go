package rpc

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

var errPlacementConstraints = api.Errorf(api.CodeUnsupported, "",
	"rmserver has no placement constraints; place containers by hosts, racks and node labels")

func (s *server) registerApplicationMaster(
	ctx context.Context, c *call, req *hadooppb.RegisterApplicationMasterRequest,
) (*hadooppb.RegisterApplicationMasterResponse, error) {
	if len(req.PlacementConstraints) > 0 {
		return nil, errPlacementConstraints
	}
	address := service.MasterAddress{Host: req.Host, Port: int(req.RPCPort), TrackingURL: req.TrackingURL}
	registration, err := s.service.RegisterHadoopMaster(ctx, c.caller, address)
	if err != nil {
		return nil, withClass(err, api.CodeConflict, invalidMasterRequest)
	}
	resp := &hadooppb.RegisterApplicationMasterResponse{
		MaximumCapability:      hadooppb.NewResource(registration.LargestContainer),
		Queue:                  registration.Queue,
		SchedulerResourceTypes: []hadooppb.SchedulerResourceTypes{hadooppb.ScheduledByMemory},
		ResourceTypes:          hadooppb.ScheduledResources(),
	}
	if !registration.MemoryOnly {
		resp.SchedulerResourceTypes = append(resp.SchedulerResourceTypes, hadooppb.ScheduledByCPU)
	}
	return resp, nil
}

func (s *server) allocate(ctx context.Context, c *call, req *hadooppb.AllocateRequest) (*hadooppb.AllocateResponse, error) {
	beat, err := hadoopHeartbeat(req)
	if err != nil {
		return nil, asAllocateError(err)
	}
	hold, endHold := context.WithCancel(ctx)
	defer endHold()
	if c.large {
		endHold() // the heartbeat is applied all the same
	}
	reply, err := s.service.HadoopAllocate(hold, c.caller, beat)
	if err != nil {
		return nil, asAllocateError(err)
	}
	resp := &hadooppb.AllocateResponse{
		ResponseID:          reply.ResponseID,
		Limit:               hadooppb.NewResource(reply.Headroom),
		NumClusterNodes:     int32(reply.Hosts),
		ApplicationPriority: hadooppb.Priority{Priority: reply.Priority},
	}
	s.addGrants(resp, c, reply.Granted)
	for i := range reply.Events {
		addEvent(resp, &reply.Events[i].Event)
	}
	for _, update := range req.UpdateRequests {
		resp.UpdateErrors = append(resp.UpdateErrors, hadooppb.UpdateContainerError{
			Reason: "rmserver does not change a container; ask for another, and release this one", UpdateRequest: update,
		})
	}
	return resp, nil
}

// asAllocateError gives a refused heartbeat the class that Hadoop does.
func asAllocateError(err error) error {
	switch code := api.CodeOf(err); code {
	case api.CodeStaleHeartbeat:
		return withClass(err, code, invalidMasterRequest)
	case api.CodeInvalid, api.CodeUnsupported, api.CodeOverQueueLimit, api.CodeOverBudget:
		return withClass(err, code, invalidResourceRequest)
	default:
		return err
	}
}

func hadoopHeartbeat(req *hadooppb.AllocateRequest) (service.HadoopHeartbeat, error) {
	beat := service.HadoopHeartbeat{
		ResponseID: req.ResponseID, Progress: float64(req.Progress), TrackingURL: req.TrackingURL,
		Blacklist: req.BlacklistRequest.BlacklistAdditions, Unblacklist: req.BlacklistRequest.BlacklistRemovals,
	}
	if len(req.SchedulingRequests) > 0 {
		return beat, errPlacementConstraints
	}
	for i := range req.Ask {
		row, err := askRow(&req.Ask[i])
		if err != nil {
			return beat, err
		}
		beat.Rows = append(beat.Rows, row)
	}
	for _, id := range req.Release {
		beat.Releases = append(beat.Releases, id.API())
	}
	return beat, nil
}

func askRow(r *hadooppb.ResourceRequest) (service.AskRow, error) {
	row := service.AskRow{
		Priority: r.Priority.Priority, RequestID: r.RequestID(), Count: int(r.NumContainers), Strict: !r.Relaxed(), Label: r.NodeLabelExpression,
	}
	if kind := r.ExecutionTypeRequest; kind != nil && kind.ExecutionType == hadooppb.Opportunistic && kind.EnforceExecutionType {
		return row, api.Errorf(api.CodeUnsupported, "", "rmserver has no opportunistic containers; ask for guaranteed ones")
	}
	if r.ResourceName != hadooppb.AnyLocation {
		row.Place = r.ResourceName
	}
	var err error
	row.Size, err = r.Capability.API()
	return row, err
}

// addGrants sends a node's token with every grant on it, so the server need not remember which tokens the AM has.
func (s *server) addGrants(resp *hadooppb.AllocateResponse, c *call, grants []service.Grant) {
	hasToken := map[hadooppb.NodeID]bool{}
	for _, grant := range grants {
		node := hadooppb.NewNodeID(grant.NodeAddress)
		resp.AllocatedContainers = append(resp.AllocatedContainers, hadooppb.Container{
			ID: hadooppb.NewContainerID(grant.ID), NodeID: node, NodeHTTPAddress: grant.NodeAddress,
			Resource: hadooppb.NewResource(grant.Size), Priority: hadooppb.Priority{Priority: grant.Priority},
			ContainerToken:      hadooppb.Token(s.service.ContainerToken(grant.ID, node.String())),
			AllocationRequestID: grant.RequestID,
		})
		if !hasToken[node] {
			hasToken[node] = true
			token := hadooppb.Token(s.service.NodeToken(c.caller, node.String()))
			resp.NMTokens = append(resp.NMTokens, hadooppb.NMToken{NodeID: node, Token: token})
		}
	}
}

func addEvent(resp *hadooppb.AllocateResponse, e *api.Event) {
	id, _ := api.ParseContainerID(e.ContainerID) // the server's own
	if e.Kind == api.EventCompleted {
		resp.CompletedContainerStatuses = append(resp.CompletedContainerStatuses, hadooppb.NewCompletedStatus(id, e))
		return
	}
	if resp.Preempt == nil {
		resp.Preempt = &hadooppb.PreemptionMessage{}
	}
	contract := &resp.Preempt.StrictContract
	contract.Container = append(contract.Container, hadooppb.PreemptionContainer{ID: hadooppb.NewContainerID(id)})
}

func (s *server) finishApplicationMaster(
	ctx context.Context, c *call, req *hadooppb.FinishApplicationMasterRequest,
) (*hadooppb.FinishApplicationMasterResponse, error) {
	outcome := api.Unregister{FinalStatus: req.FinalApplicationStatus.API(), Diagnostics: req.Diagnostics}
	if err := s.service.FinishHadoopMaster(ctx, c.caller, outcome, req.TrackingURL); err != nil {
		return nil, err
	}
	return &hadooppb.FinishApplicationMasterResponse{IsUnregistered: true}, nil
}
