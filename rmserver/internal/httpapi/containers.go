package httpapi

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxLogBytes bounds one read of a log.
const maxLogBytes = 4 << 20

type containerShape struct {
	api.Container
	AssignedNodeID  string `json:"assignedNodeId"`
	ElapsedMs       int64  `json:"elapsedTime"`
	NodeHTTPAddress string `json:"nodeHttpAddress"`
	Allocated       object `json:"allocatedResources"`
	ExposedPorts    string `json:"exposedPorts"`
}

func wireContainer(r *http.Request, k *record.Container) containerShape {
	out := containerShape{
		Container: api.Container{
			ID: k.ID.String(), State: "NEW", NodeID: k.Node, AllocatedMB: k.Size.MemoryMB, AllocatedVCores: k.Size.VCores,
			Priority: k.Priority, StartedTime: k.Allocated, FinishedTime: k.Finished, ExitStatus: k.ExitStatus,
			Diagnostics: k.Diagnostics, LogURL: logLink(r, k.ID), Instance: k.Instance, LaunchTime: k.Started, PreemptTime: k.PreemptAt,
		},
		AssignedNodeID: k.Node, ElapsedMs: max(cmp.Or(k.Finished, time.Now().UnixMilli())-k.Allocated, 0),
		NodeHTTPAddress: origin(r), Allocated: amountEntries(k.Size.MemoryMB, k.Size.VCores),
	}
	if k.Finished != 0 {
		out.State = "COMPLETE"
	} else if k.Started != 0 {
		out.State = "RUNNING"
	}
	return out
}

func (s *server) listContainers(r *http.Request) (any, error) {
	_, id, err := s.lookUpAttempt(r)
	if err != nil {
		return nil, err
	}
	all, err := s.Store.Containers(id)
	list := make([]containerShape, len(all))
	for i := range all {
		list[i] = wireContainer(r, &all[i])
	}
	return object{"container": list}, err
}

func containerID(r *http.Request) (api.ContainerID, error) {
	id, err := api.ParseContainerID(r.PathValue("container"))
	if err != nil {
		return id, invalid("containerid", "%v", err)
	}
	return id, nil
}

func (s *server) container(r *http.Request) (*record.Container, error) {
	id, err := containerID(r)
	if err != nil {
		return nil, err
	}
	k, err := s.Store.Container(id)
	if k == nil && err == nil {
		err = api.Errorf(api.CodeNotFound, "containerid", "container %v is unknown, or has left the history; check the id", id)
	}
	return k, err
}

func (s *server) getContainer(r *http.Request) (any, error) {
	attempt, err := attemptID(r)
	if err != nil {
		return nil, err
	}
	k, err := s.container(r)
	if err != nil {
		return nil, err
	}
	if k.ID.Attempt != attempt {
		return nil, invalid("containerid", "%v is not a container of %v; name the same attempt in both", k.ID, attempt)
	}
	return object{"container": wireContainer(r, k)}, nil
}

func (s *server) getLog(r *http.Request) (any, error) {
	name, q := r.PathValue("name"), queryOf(r)
	if name != api.Stdout && name != api.Stderr {
		return nil, invalid("name", "%q is not a log; ask for %s or %s", name, api.Stdout, api.Stderr)
	}
	request := api.LogRequest{Name: name, Offset: q.number("offset", -math.MaxInt64, 0), Limit: min(q.number("limit", 1, maxLogBytes), maxLogBytes)}
	k, err := s.container(r)
	if err = cmp.Or(q.err, err); err != nil {
		return nil, err
	}
	var reply api.LogReply
	if k.Ordered {
		request.ContainerID = k.ID.String()
		if reply, err = s.Manager.FetchLog(r.Context(), k.Node, request); err != nil {
			return nil, err
		}
	}
	// A process that has not started has an empty log.
	if reply.Missing != "" && k.Started != 0 {
		return nil, api.Errorf(api.CodeNotFound, "containerid", "node %s has no log of %v: %s", k.Node, k.ID, reply.Missing)
	}
	return response(func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set(api.LogOffsetHeader, strconv.FormatInt(reply.Offset, 10))
		w.Header().Set(api.LogSizeHeader, strconv.FormatInt(reply.Size, 10))
		_, _ = w.Write(reply.Data)
	}), nil
}
