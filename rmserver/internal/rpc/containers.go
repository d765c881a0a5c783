package rpc

import (
	"context"
	"encoding/binary"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
)

// An ApplicationMaster sends these calls to a container's node, whose agent relays them to the server.

// maxContainersInCall bounds the time that one call takes. Hadoop's own clients name one container in each.
const maxContainersInCall = 1000

// outcomes is what became of each container in a call.
type outcomes struct {
	succeeded []hadooppb.ContainerID
	failed    []hadooppb.ContainerExceptionMap
}

// forEachContainer runs an operation for each container of a call. A refusal fails only that container.
// A fault of the server fails the call, as does a refusal that the client should retry: every operation can be repeated.
func forEachContainer(ids []hadooppb.ContainerID, operation func(i int, id api.ContainerID) error) (outcomes, error) {
	var out outcomes
	if len(ids) > maxContainersInCall {
		return out, api.Errorf(api.CodeInvalid, "", "the call names %d containers; send at most %d at a time", len(ids), maxContainersInCall)
	}
	for i, id := range ids {
		err := operation(i, id.API())
		if err == nil {
			out.succeeded = append(out.succeeded, id)
			continue
		}
		exception := toException(err)
		if exception == nil || exception.Class == ipc.TryAgain {
			return out, err
		}
		out.failed = append(out.failed, hadooppb.ContainerExceptionMap{
			ContainerID: id, Exception: hadooppb.SerializedException{ClassName: yarnException, Message: exception.Message},
		})
	}
	return out, nil
}

func (s *server) startContainers(ctx context.Context, c *call, req *hadooppb.StartContainersRequest) (*hadooppb.StartContainersResponse, error) {
	starts := req.StartContainerRequest
	ids := make([]hadooppb.ContainerID, len(starts))
	for i := range starts {
		id, err := s.service.ContainerOfToken(api.HadoopToken(starts[i].ContainerToken))
		if err != nil {
			return nil, err
		}
		ids[i] = hadooppb.NewContainerID(id)
	}
	var node hadooppb.NodeID
	out, err := forEachContainer(ids, func(i int, id api.ContainerID) error {
		launch, err := starts[i].ContainerLaunchContext.API()
		if err != nil {
			return err
		}
		address, err := s.service.StartWorker(ctx, c.caller, id, launch)
		if err == nil {
			node = hadooppb.NewNodeID(address)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// MapReduce needs the shuffle's port even for a job without reducers. A node has one port for everything.
	shuffle := hadooppb.StringBytesMap{Key: hadooppb.ShuffleService, Value: binary.BigEndian.AppendUint32(nil, uint32(node.Port))}
	return &hadooppb.StartContainersResponse{
		ServicesMetaData: []hadooppb.StringBytesMap{shuffle}, SucceededRequests: out.succeeded, FailedRequests: out.failed,
	}, nil
}

func (s *server) stopContainers(ctx context.Context, c *call, req *hadooppb.StopContainersRequest) (*hadooppb.StopContainersResponse, error) {
	out, err := forEachContainer(req.ContainerID, func(_ int, id api.ContainerID) error {
		return s.service.StopWorker(ctx, c.caller, id)
	})
	if err != nil {
		return nil, err
	}
	return &hadooppb.StopContainersResponse{SucceededRequests: out.succeeded, FailedRequests: out.failed}, nil
}

func (s *server) getContainerStatuses(
	ctx context.Context, c *call, req *hadooppb.GetContainerStatusesRequest,
) (*hadooppb.GetContainerStatusesResponse, error) {
	var statuses []hadooppb.ContainerStatus
	out, err := forEachContainer(req.ContainerID, func(_ int, id api.ContainerID) error {
		ctr, err := s.service.Worker(ctx, c.caller, id)
		if err == nil {
			statuses = append(statuses, hadooppb.NewContainerStatus(id, &ctr))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &hadooppb.GetContainerStatusesResponse{Status: statuses, FailedRequests: out.failed}, nil
}
