package service

import (
	"context"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// RegisterNode joins a node to the cluster, or takes it back.
func (s *Service) RegisterNode(
	ctx context.Context, caller *auth.Caller, node string, reg api.NodeRegistration,
) (api.NodeReply, error) {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return api.NodeReply{}, err
	}
	if err := api.ValidateNodeName(node); err != nil {
		return api.NodeReply{}, invalid("nodeId", "%v", err)
	}
	if err := reg.Validate(); err != nil {
		return api.NodeReply{}, err
	}
	if reg.HadoopRPC != nil && *reg.HadoopRPC != s.cfg.HadoopRPC {
		// The agent opens or closes its port first, so that the node is never listed with the wrong address.
		return api.NodeReply{Epoch: s.manager.Epoch(), HadoopRPC: s.cfg.HadoopRPC}, nil
	}
	target := nodeTarget(node)
	readFields := func() (fields auditFields) {
		s.manager.Read(func(c *cluster.Cluster, _ int64) { fields = target.fields(target.snapshot(c)) })
		return fields
	}
	before := readFields()
	reply, err := s.manager.RegisterNode(node, reg)
	if err != nil {
		return api.NodeReply{}, err
	}
	// The session always differs, so an agent that replaces an identical one leaves a line too.
	after := auditFields{"session": reply.Session}
	maps.Copy(after, readFields())
	s.audit(ctx, caller, "node.register", node, before, after)
	reply.HadoopRPC, reply.PageSecret = s.cfg.HadoopRPC, s.pageSecret(node)
	return reply, nil
}

// NodeHeartbeat applies a node's report, unless it comes too early.
func (s *Service) NodeHeartbeat(
	_ context.Context, caller *auth.Caller, node string, heartbeat api.NodeHeartbeat,
) (api.NodeReply, error) {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return api.NodeReply{}, err
	}
	if err := heartbeat.Validate(); err != nil {
		return api.NodeReply{}, err
	}
	reply, err := s.manager.NodeHeartbeat(node, heartbeat)
	if err != nil {
		return api.NodeReply{}, err
	}
	reply.HadoopRPC, reply.EndedApps = s.cfg.HadoopRPC, s.endedApps(heartbeat.IdleApps)
	return reply, nil
}

// endedApps returns those of the applications that are not live.
func (s *Service) endedApps(ids []string) (ended []string) {
	if len(ids) == 0 {
		return nil
	}
	s.manager.Read(func(c *cluster.Cluster, _ int64) {
		for _, text := range ids {
			id, _ := api.ParseAppID(text)
			if _, _, live := c.Owner(id); !live {
				ended = append(ended, text)
			}
		}
	})
	return ended
}

// WorkPoll is an agent's request for work.
type WorkPoll struct {
	Identity string
	Version  string // of the work that it has
}

// AwaitWork is the long poll of an agent that fetches launches. It returns when the
// node's work differs from the poll's version, when ctx ends, or after a while.
func (s *Service) AwaitWork(ctx context.Context, caller *auth.Caller, node string, poll WorkPoll) (api.Work, error) {
	delivery, err := s.awaitDelivery(ctx, caller, node, poll)
	if err != nil {
		return api.Work{}, err
	}
	work := s.workWithoutContainers(delivery)
	work.Containers = s.containersByReference(delivery.Containers, delivery.Confirmed)
	return work, nil
}

func (s *Service) awaitDelivery(ctx context.Context, caller *auth.Caller, node string, poll WorkPoll) (manager.NodeWork, error) {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return manager.NodeWork{}, err
	}
	delivery, err := s.manager.AwaitWork(ctx, node, poll.Identity, poll.Version)
	if err != nil {
		return manager.NodeWork{}, err
	}
	// Work holds secrets, and the token may have expired or been revoked while the poll waited.
	if err := s.auth.Verify(caller); err != nil {
		return manager.NodeWork{}, err
	}
	return delivery, nil
}

func (s *Service) workWithoutContainers(delivery manager.NodeWork) api.Work {
	return api.Work{Epoch: s.manager.Epoch(), Version: delivery.Version, LogRequests: delivery.LogRequests, Signals: delivery.Signals}
}

// DeliverLogReply passes a node's reply to the [Service.Log] that waits for it, if one still does.
func (s *Service) DeliverLogReply(_ context.Context, caller *auth.Caller, node, requestID string, reply api.LogReply) error {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return err
	}
	s.manager.DeliverLogReply(node, requestID, reply)
	return nil
}
