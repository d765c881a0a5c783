package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// withNodeCommands adds the subcommands that list and administer nodes to cmd, which runs the agent.
func withNodeCommands(cmd *cobra.Command) *cobra.Command {
	var wait bool
	drain := nodeStateCommand("drain", "Give a node no new containers, and let those that it has finish", api.NodeDraining, &wait)
	drain.Flags().BoolVar(&wait, "wait", false, "return when its last container has ended")
	cmd.AddCommand(
		clientCommand(&cobra.Command{Use: "list", Short: "List the nodes and what they hold", Args: cobra.NoArgs}, listNodes),
		drain,
		nodeStateCommand("resume", "Return a drained node to service", api.NodeRunning, new(false)),
	)
	return cmd
}

func listNodes(ctx context.Context, s *session, _ []string) error {
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(nodes, func(a, b api.Node) int { return strings.Compare(a.ID, b.ID) })
	s.out.result(orEmpty(nodes), func() {
		if len(nodes) == 0 {
			s.out.printf("No node has joined. To add this machine: rmserver node --server URL --data-dir DIR\n")
			return
		}
		var rows [][]any
		for _, n := range nodes {
			rows = append(rows, []any{
				orDash(n.ID), styledNodeState(n.State), n.Containers, fmt.Sprintf("%d of %d", n.Used.MemoryMB, n.Total.MemoryMB),
				fmt.Sprintf("%d of %d", n.Used.VCores, n.Total.VCores), n.Rack, orDash(join(n.Labels, ",")), styledIsolation(n),
			})
		}
		s.out.table([]string{"NODE", "STATE", "CONTAINERS", "MB", "VCORES", "RACK", "LABEL", "ISOLATION"}, rows)
		for _, n := range nodes {
			if n.HealthReport != "" {
				s.out.printf("%s: %s.\n", n.ID, n.HealthReport)
			}
			if n.IsolationProblem != "" {
				s.out.printf("%s takes only administrators' applications: %s.\n", n.ID, n.IsolationProblem)
			}
			if n.AddressProblem != "" {
				s.out.printf("%s takes no Spark, Flink or MapReduce job: %s.\n", n.ID, n.AddressProblem)
			}
		}
	})
	return nil
}

func styledIsolation(n api.Node) any {
	if n.IsolationProblem != "" {
		return styledText{yellow, "NONE"}
	}
	return orDash(string(n.Isolation))
}

func styledNodeState(state api.NodeState) styledText {
	switch state {
	case api.NodeRunning:
		return styledText{green, string(state)}
	case api.NodeDraining, api.NodeDrained:
		return styledText{yellow, string(state)}
	}
	return styledText{red, string(state)}
}

func nodeStateCommand(verb, short string, wanted api.NodeState, wait *bool) *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: verb + " NODE", Short: short, Args: cobra.ExactArgs(1),

		ValidArgsFunction: nodeNames.complete,
		Annotations:       map[string]string{notFoundHint: "rmserver node list"},
	}, func(ctx context.Context, s *session, args []string) error {
		name := args[0]
		if err := s.require(ctx, api.FeatureNodeDrain, verb+" a node"); err != nil {
			return err
		}
		state, err := s.SetNodeState(ctx, name, wanted)
		if err == nil && *wait && state == api.NodeDraining {
			s.log.printf("rmserver: waiting for the containers of %s to end\n", name)
			state, err = waitForDrain(ctx, s, name)
		}
		if err == nil {
			s.out.result(map[string]any{"id": name, "state": state}, func() { s.out.printf("%s is %s.\n", name, styledNodeState(state)) })
		}
		return err
	})
}

func waitForDrain(ctx context.Context, s *session, name string) (state api.NodeState, err error) {
	err = pollBackoff.Until(ctx, func() (bool, error) {
		nodes, err := s.Nodes(ctx)
		if err != nil {
			return false, err
		}
		i := slices.IndexFunc(nodes, func(n api.Node) bool { return n.ID == name })
		if i < 0 {
			return false, api.Errorf(api.CodeNotFound, "", "node %s has left the cluster", name)
		}
		state = nodes[i].State
		if state == api.NodeRunning {
			return false, api.Errorf(api.CodeConflict, "", "somebody has returned %s to service; drain it again if that was a mistake",
				name)
		}
		return nodes[i].Containers == 0, nil
	})
	return state, err
}
