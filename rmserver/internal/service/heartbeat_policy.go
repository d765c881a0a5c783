package service

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// HeartbeatStatus shows the heartbeat policy at work.
func (s *Service) HeartbeatStatus(_ context.Context, caller *auth.Caller) (api.HeartbeatStatus, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.HeartbeatStatus{}, err
	}
	return s.manager.HeartbeatStatus(), nil
}

// HeartbeatPolicy returns the heartbeat policy.
func (s *Service) HeartbeatPolicy(_ context.Context, caller *auth.Caller) (api.HeartbeatPolicy, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.HeartbeatPolicy{}, err
	}
	var policy api.HeartbeatPolicy
	s.manager.Read(func(c *cluster.Cluster, _ int64) { policy = c.Policy() })
	return policy, nil
}

// SetHeartbeatPolicy replaces the whole heartbeat policy.
func (s *Service) SetHeartbeatPolicy(ctx context.Context, caller *auth.Caller, policy api.HeartbeatPolicy) error {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return err
	}
	if err := policy.Validate(); err != nil {
		return err
	}
	_, err := runAudited(ctx, s, caller, "policy.set", policyTarget(), cluster.SetPolicy(policy))
	return err
}
