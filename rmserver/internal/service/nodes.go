package service

import (
	"context"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// Nodes returns the nodes in any of the given states, by name. No states select all.
func (s *Service) Nodes(_ context.Context, caller *auth.Caller, states []api.NodeState) ([]api.Node, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	var nodes []api.Node
	s.longRead(caller, func(c *cluster.Cluster, _ int64) { nodes = c.Nodes() })
	if len(states) > 0 {
		nodes = slices.DeleteFunc(nodes, func(node api.Node) bool { return !slices.Contains(states, node.State) })
	}
	return nodes, nil
}

// Node returns one node.
func (s *Service) Node(_ context.Context, caller *auth.Caller, name string) (api.Node, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Node{}, err
	}
	var node api.Node
	var found bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { node, found = c.Node(name) })
	if !found {
		return api.Node{}, cluster.NoSuchNode(name)
	}
	return node, nil
}

// NodeAddress returns the HOST:PORT by which Hadoop's RPC names a node, or "" if it has none.
// It is for a front end that has been given the node's name in a reply.
func (s *Service) NodeAddress(name string) string {
	var node api.Node
	s.manager.Read(func(c *cluster.Cluster, _ int64) { node, _ = c.Node(name) })
	return node.Address
}

// SetNodeState drains a node or puts it back to work, and returns the state that it then has.
func (s *Service) SetNodeState(ctx context.Context, caller *auth.Caller, name string, state api.NodeState) (api.NodeState, error) {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return "", err
	}
	if state != api.NodeDraining && state != api.NodeRunning {
		return "", invalid("state", "%q cannot be asked for; give %s to drain the node, or %s", state, api.NodeDraining, api.NodeRunning)
	}
	return runAudited(ctx, s, caller, "node.state", nodeTarget(name), cluster.SetNodeDraining(name, state == api.NodeDraining))
}

// ResizeNode changes what a node offers, until its agent registers again.
//
// overcommitTimeout is the seconds after which Hadoop kills what no longer fits; nil or a
// negative number means never. rmserver kills nothing, so with a timeout everything must fit already.
func (s *Service) ResizeNode(ctx context.Context, caller *auth.Caller, name string, size api.Size, overcommitTimeout *int64) error {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return err
	}
	// A size is valid if an agent could register with it.
	if err := (api.NodeRegistration{Identity: "any", Size: size}).Validate(); err != nil {
		return err
	}
	mustFit := overcommitTimeout != nil && *overcommitTimeout >= 0
	_, err := runAudited(ctx, s, caller, "node.resize", nodeTarget(name), cluster.ResizeNode(name, size, mustFit))
	return err
}
