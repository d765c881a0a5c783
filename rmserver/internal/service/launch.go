package service

import (
	"maps"
	"strconv"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// wantedContainer completes one of the core's orders for a node's agent.
func (s *Service) wantedContainer(order *cluster.Order, now int64) api.WantedContainer {
	ctr := api.WantedContainer{
		ID: order.ID.String(), User: order.User, Admin: order.Admin,
		Size: order.Size, Master: order.Master, Stop: order.Stop, GraceMs: s.cfg.Grace.Milliseconds(),
	}
	if order.GraceMs != nil {
		ctr.GraceMs = *order.GraceMs
	}
	if order.Deadline != 0 {
		ctr.RemainingMs = new(max(order.Deadline-now, 0))
	}
	if order.Launch != nil {
		ctr.Launch = new(launchFromRecord(order.Launch))
		ctr.Launch.Environment = s.launchEnvironment(order, ctr.ID)
	}
	return ctr
}

// launchEnvironment returns the user's variables and secrets, with the server's own
// variables over them.
func (s *Service) launchEnvironment(order *cluster.Order, containerID string) api.Entries {
	env := api.Entries{}
	maps.Copy(env, order.Launch.Environment)
	maps.Copy(env, order.Launch.Secrets)
	attempt := order.ID.Attempt
	env[api.EnvContainerID] = containerID
	env[api.EnvAppID] = attempt.App.String()
	if order.Instance > 0 {
		env[api.EnvShellID] = strconv.Itoa(order.Instance)
	}
	if order.Master {
		env[api.EnvAttemptID] = attempt.String()
		env[api.EnvAttemptToken] = s.auth.AttemptToken(attempt)
	}
	return env
}
