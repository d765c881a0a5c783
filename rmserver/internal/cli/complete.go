package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// completer asks the server for the candidates of a shell completion.
type completer func(ctx context.Context, c *client.Client) ([]cobra.Completion, error)

func (find completer) complete(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second) // somebody is waiting at a prompt
	defer cancel()
	c, err := connect(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	found, _ := find(ctx, c) // a shell has no place for an error
	var matching []cobra.Completion
	for _, candidate := range found {
		if strings.HasPrefix(candidate, typed) {
			matching = append(matching, candidate)
		}
	}
	return matching, cobra.ShellCompDirectiveNoFileComp
}

func completeFlag(cmd *cobra.Command, name string, find completer) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, find.complete)) // fails only for a flag that cmd lacks
}

var (
	liveApplications   = applicationsIn(liveStates)
	recentApplications = applicationsIn(nil)
)

func applicationsIn(states []api.AppState) completer {
	return func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		apps, err := c.Apps(ctx, api.AppFilter{States: states, Limit: 200})
		for _, app := range apps {
			ids = append(ids, cobra.CompletionWithDesc(escapeControls(app.ID), escapeControls(app.Name)))
		}
		return ids, err
	}
}

var queuePaths completer = func(ctx context.Context, c *client.Client) (paths []cobra.Completion, err error) {
	root, err := c.Queues(ctx)
	walkQueues(root, "", "", func(q api.Queue, _ string) { paths = append(paths, escapeControls(q.Path)) })
	return paths, err
}

var nodeNames completer = func(ctx context.Context, c *client.Client) (names []cobra.Completion, err error) {
	nodes, err := c.Nodes(ctx)
	for _, n := range nodes {
		names = append(names, escapeControls(n.ID))
	}
	return names, err
}
