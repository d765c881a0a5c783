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
	ctr, err := s.service.Container(ctx, c.caller, req.ContainerID.API())
	if err != nil {
		return nil, withClass(err, api.CodeNotFound, containerNotFound)
	}
	return &hadooppb.GetContainerReportResponse{ContainerReport: s.containerReport(c, &ctr)}, nil
}

func (s *server) signalToContainer(ctx context.Context, c *call, req *hadooppb.SignalContainerRequest) (*hadooppb.Empty, error) {
	err := s.service.Signal(ctx, c.caller, req.ContainerID.API(), req.Command.API())
	return &hadooppb.Empty{}, withClass(err, api.CodeNotFound, containerNotFound)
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
