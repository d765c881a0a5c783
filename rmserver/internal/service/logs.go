package service

import (
	"context"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxLogBytes bounds one read of a log.
const maxLogBytes = 4 << 20

// LogRange names a part of one of a container's logs.
type LogRange struct {
	Name   string // of one of its [Service.LogFiles]
	Offset int64  // counts from the end if it is negative
	Limit  int64  // in bytes; 0 for as much as one read gives
}

// LogFiles lists a container's logs, by name. Those of a process that has not started are an empty stdout and stderr.
func (s *Service) LogFiles(ctx context.Context, caller *auth.Caller, id api.ContainerID) ([]api.LogFile, error) {
	if err := s.Authorize(caller, Owners, Target{App: id.Attempt.App}); err != nil {
		return nil, err
	}
	ctr, err := s.findContainer(id)
	if err != nil {
		return nil, err
	}
	reply, err := s.askForLog(ctx, caller, ctr, api.LogRequest{ContainerID: id.String()})
	if err != nil || len(reply.Files) > 0 {
		return reply.Files, err
	}
	// An agent of 0.1.0 cannot list, and has only these.
	files := []api.LogFile{{Name: api.Stderr}, {Name: api.Stdout}}
	for i, file := range files {
		chunk, err := s.Log(ctx, caller, id, LogRange{Name: file.Name, Offset: -1, Limit: 1})
		if err != nil {
			return nil, err
		}
		files[i].Size = chunk.Size
	}
	return files, nil
}

// Log fetches a part of a container's log from its node. The log of a process that
// has not started is empty.
func (s *Service) Log(ctx context.Context, caller *auth.Caller, id api.ContainerID, part LogRange) (api.LogChunk, error) {
	if err := s.Authorize(caller, Owners, Target{App: id.Attempt.App}); err != nil {
		return api.LogChunk{}, err
	}
	if err := api.ValidateLogName(part.Name); err != nil {
		return api.LogChunk{}, invalid(api.FieldLogName, "%v", err)
	}
	ctr, err := s.findContainer(id)
	if err != nil {
		return api.LogChunk{}, err
	}
	reply, err := s.askForLog(ctx, caller, ctr, api.LogRequest{
		ContainerID: id.String(), Name: part.Name, Offset: part.Offset, Limit: min(positiveOr(part.Limit, maxLogBytes), maxLogBytes),
	})
	switch {
	case err != nil || ctr.Started == 0:
		return reply.LogChunk, err
	case len(reply.Files) > 0:
		return api.LogChunk{}, api.Errorf(api.CodeNotFound, api.FieldLogName, "%v has no %s; its files are %s",
			id, part.Name, strings.Join(api.LogNames(reply.Files), ", "))
	case reply.Missing != "":
		return api.LogChunk{}, api.Errorf(api.CodeNotFound, "containerid", "node %s has no log of %v: %s", ctr.Node, id, reply.Missing)
	}
	return reply.LogChunk, nil
}

// askForLog returns an empty reply if the container's node has not been told of it.
func (s *Service) askForLog(ctx context.Context, caller *auth.Caller, ctr *record.Container, r api.LogRequest) (api.LogReply, error) {
	if !ctr.Ordered {
		return api.LogReply{}, nil
	}
	if err := ctx.Err(); err != nil {
		return api.LogReply{}, err
	}
	release, err := s.awaitNodeCall(ctx, caller, ctr.Node)
	if err != nil {
		return api.LogReply{}, err
	}
	defer release()
	// The node goes on reading if the caller hangs up, so the call must go on counting.
	return s.manager.FetchLog(context.WithoutCancel(ctx), ctr.Node, r)
}
