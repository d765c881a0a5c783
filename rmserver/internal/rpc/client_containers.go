package rpc

import (
	"cmp"
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// getContainers leaves out those that have ended, as Hadoop does.
func (s *server) getContainers(ctx context.Context, c *call, req *hadooppb.AttemptRequest) (*hadooppb.GetContainersResponse, error) {
	containers, err := s.service.Containers(ctx, c.caller, req.ApplicationAttemptID.API())
	if err != nil {
		return nil, aboutAttempt(err)
	}
	response := &hadooppb.GetContainersResponse{}
	for ctr, err := range containers {
		if err != nil {
			return nil, err
		}
		if ctr.FinishedTime == 0 {
			response.Containers = append(response.Containers, s.containerReport(c, &ctr))
		}
	}
	return response, nil
}

func (s *server) getContainerReport(
	ctx context.Context, c *call, req *hadooppb.GetContainerReportRequest,
) (*hadooppb.GetContainerReportResponse, error) {
	id := req.ContainerID.API()
	ctr, err := s.service.Container(ctx, c.caller, id)
	if err != nil {
		return nil, s.aboutContainer(ctx, c, id, err)
	}
	return &hadooppb.GetContainerReportResponse{ContainerReport: s.containerReport(c, &ctr)}, nil
}

func (s *server) signalToContainer(ctx context.Context, c *call, req *hadooppb.SignalContainerRequest) (*hadooppb.Empty, error) {
	id := req.ContainerID.API()
	err := s.service.Signal(ctx, c.caller, id, req.Command.API())
	return &hadooppb.Empty{}, s.aboutContainer(ctx, c, id, err)
}

// aboutContainer is [aboutAttempt] for a request that names a container.
func (s *server) aboutContainer(ctx context.Context, c *call, id api.ContainerID, err error) error {
	if api.CodeOf(err) != api.CodeNotFound {
		return err
	}
	if _, err := s.service.Attempt(ctx, c.caller, id.Attempt); err != nil {
		return aboutAttempt(err)
	}
	return withClass(err, api.CodeNotFound, containerNotFound)
}

// containerReport gives the server where Hadoop gives the node's web address, since logs come through the server.
func (s *server) containerReport(c *call, ctr *service.Container) hadooppb.ContainerReport {
	id, _ := api.ParseContainerID(ctr.ID) // the service wrote it
	report := hadooppb.ContainerReport{
		ContainerID:         hadooppb.NewContainerID(id),
		ContainerState:      hadooppb.NewContainerState(ctr.State),
		Resource:            hadooppb.NewResource(api.Size{MemoryMB: ctr.AllocatedMB, VCores: ctr.AllocatedVCores}),
		Priority:            hadooppb.Priority{Priority: ctr.Priority},
		NodeID:              hadooppb.NewNodeID(cmp.Or(s.service.NodeAddress(ctr.NodeID), ctr.NodeID)),
		NodeHTTPAddress:     c.origin,
		LogURL:              c.origin + api.BasePath + "/containers/" + ctr.ID + "/logs/" + api.Stdout,
		CreationTime:        ctr.StartedTime,
		FinishTime:          ctr.FinishedTime,
		ContainerExitStatus: int32(ctr.ExitStatus),
	}
	if ctr.FinishedTime != 0 {
		report.DiagnosticsInfo = &ctr.Diagnostics
	}
	return report
}
