package service

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// maxPollLaunchBytes bounds the launches in one reply to a poll. Small ones travel there, which saves
// the agent a request for each. It fetches the others.
const maxPollLaunchBytes = 256 << 10

// isAlwaysFetched reports whether a launch refers to content, or takes the agent a while to prepare for Hadoop's clients.
func isAlwaysFetched(order *cluster.Order) bool {
	return len(order.Launch.Contents()) > 0 || order.Launch.Hadoop || order.Submits
}

// containersByReference completes a node's orders for an agent that fetches launches. The agent
// has those of the work that it has confirmed, so they are not sent again while their containers wait to start.
func (s *Service) containersByReference(orders, confirmed []cluster.Order) []api.WantedContainer {
	known := make(map[api.ContainerID]bool, len(confirmed))
	for i := range confirmed {
		known[confirmed[i].ID] = true
	}
	now, left := time.Now().UnixMilli(), int64(maxPollLaunchBytes)
	wanted := make([]api.WantedContainer, len(orders))
	for i, order := range orders {
		wanted[i] = s.wantedContainer(&order, now)
		switch {
		case order.Launch == nil:
		case known[order.ID] || isAlwaysFetched(&order) || order.Launch.InlineBytes() > left:
			wanted[i].FetchLaunch = true
		default:
			left -= order.Launch.InlineBytes()
			wanted[i].Launch = s.inlineLaunch(&order, order.Launch)
		}
	}
	return wanted
}

// wantedContainer returns all of an order but its launch.
func (s *Service) wantedContainer(order *cluster.Order, now int64) api.WantedContainer {
	ctr := api.WantedContainer{
		ID: order.ID.String(), Size: order.Size, User: order.User, Admin: order.Admin,
		Master: order.Master, Stop: order.Stop, GraceMs: s.cfg.Grace.Milliseconds(),
	}
	ctr.Expand = order.Launch != nil && order.Launch.Expand
	if order.Submits && order.Launch != nil {
		ctr.SubmitsWith = new(s.auth.SubmitterHadoopToken(order.ID, order.User))
	}
	if order.GraceMs != nil {
		ctr.GraceMs = *order.GraceMs
	}
	if order.Deadline != 0 {
		ctr.RemainingMs = new(max(order.Deadline-now, 0))
	}
	return ctr
}

// inlineLaunch returns what is inline in stored. Its environment has the user's variables
// and secrets, with the server's own variables over them.
func (s *Service) inlineLaunch(order *cluster.Order, stored *record.Launch) *api.Launch {
	env := api.Entries{}
	maps.Copy(env, stored.Environment)
	maps.Copy(env, stored.Secrets)
	attempt := order.ID.Attempt
	env[api.EnvContainerID] = order.ID.String()
	env[api.EnvAppID] = attempt.App.String()
	if order.Instance > 0 {
		env[api.EnvShellID] = strconv.Itoa(order.Instance)
	}
	if order.Master && !stored.Hadoop {
		env[api.EnvAttemptID] = attempt.String()
		env[api.EnvAttemptToken] = s.auth.AttemptToken(attempt)
	}
	if order.Submits {
		env[api.EnvToken] = s.auth.SubmitterToken(order.ID, order.User)
	}
	launch := launchFromRecord(stored)
	launch.Environment = env
	if stored.Expand { // so that the node can tell them from the variables that it expands
		launch.Secrets = stored.Secrets
	}
	return &launch
}

// LaunchManifest returns the launch of a container that waits to start on the caller's node.
func (s *Service) LaunchManifest(_ context.Context, caller *auth.Caller, node string, id api.ContainerID) (api.LaunchManifest, error) {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return api.LaunchManifest{}, err
	}
	order, err := s.manager.PendingLaunch(node, id)
	if err != nil {
		return api.LaunchManifest{}, err
	}
	manifest := api.LaunchManifest{
		Launch: *s.inlineLaunch(&order, order.Launch), Files: map[string]api.Content{},
		Rest: api.Content(order.Launch.StoredRest), Secrets: api.Content(order.Launch.StoredSecrets),
	}
	if order.Launch.Hadoop {
		s.addHadoopLaunch(&manifest, &order)
	}
	for name, content := range order.Launch.StoredFiles {
		manifest.Files[name] = api.Content(content)
	}
	manifest.Staged = stagedForNode(order.Launch.Staged)
	return manifest, nil
}

// LaunchContent opens content that such a launch refers to. A node can read no other.
func (s *Service) LaunchContent(
	_ context.Context, caller *auth.Caller, node string, id api.ContainerID, digest string,
) (io.ReadCloser, error) {
	if err := s.Authorize(caller, Agents, Target{Node: node}); err != nil {
		return nil, err
	}
	order, err := s.manager.PendingLaunch(node, id)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(order.Launch.Contents(), func(c record.Content) bool { return c.Digest == digest }) {
		return nil, api.Errorf(api.CodeNotFound, "", "the launch of %v has no such content", id)
	}
	content, err := s.store.OpenContent(digest)
	if errors.Is(err, store.ErrNoContent) {
		return nil, api.Errorf(api.CodeNotFound, "", "the server no longer has it; submit the application again")
	}
	return content, err
}
